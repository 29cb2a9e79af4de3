import { filesWritten, textOf, type Exchange } from '../reading/exchange';
import { anyOf, has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { gist, isConcrete, isTechnical } from '../reading/vocabulary';
import { asSentence, HEDGED, isQuestion, NARRATION, standsAlone, unquoted, withoutOpeners } from '../reading/wording';
import { succeededAt } from './commands';
import type { Finding } from './finding';

const MOST_FILES = 5;
const MOST_REPAIRS = 3;
const LONGEST_PART_CHARS = 360;

const SYMPTOM =
  has(`bugs?, broken?, breaks, fail(?:s|ed|ing|ures?)?, errors?, crash(?:es|ed|ing)?, wrong, flaky, hangs?,
  (?:doesn't|don't|isn't|not|won't|can't|never) \\w+, regression, leak(?:s|ing)?, slow, tim(?:es|ing) out, missing, twice,
  duplicated?s?, off by, throws?, stuck, lost, fix, why, [45]\\d\\ds?, exception, mismatch, incorrect(?:ly)?, instead of`);
const NAMES_CAUSE = new RegExp(
  `^${anyOf(`(?:found it|found the \\w+)(?::| [-—–]), (?:the )?(?:root |real |actual |underlying )?cause(?::| is| was| turned out to be),
    the (?:real |actual |underlying )?(?:issue|problem|bug|culprit) (?:is|was)(?: caused by)?,
    (?:this|it) (?:happens|happened|is|was|fails|failed) because`)}(?: that|:)? `,
  'i',
);
const HERALDS_CAUSE =
  /(?:(?:see|found) (?:it|the (?:issue|problem|bug|cause))(?: now)?[.!:]|^(?:the )?(?:root cause|cause|problem):)$/i;
const HERALDS_FIX = /^(?:the )?(?:fix|solution):$/i;
const EXPLAINS = has(
  '(?:failed|failing|broke|crashed|happened|hung|leaked|was \\w+|were \\w+) because, (?:was|were) caused by',
);
const NAMES_FIX = /^(?:(?:the )?(?:fix|solution)(?::| is| was)(?: to)?|(?:i )?fixed (?:it |this )?by) /i;
/** A fault and its repair in one sentence. */
const FIXED_BY = /^.{25,}(?: [-—–]|[,;]) (?:now )?fixed by /i;
const TELLS_CHANGE = /^i(?:'ve| have)? (?=(?:changed|switched|replaced|moved|added|removed|made|wrapped|set) )/i;
const NEW_BEHAVIOUR = /^(?:\S+ ){1,5}now (?!pass|work|succeed)\w+s\b/i;
/** A slip in the assistant's own work in progress teaches nothing about the project. */
const OWN_SLIP = has(
  `the test (?:is|was) (?:looking|expecting|checking), typo, the mock, we, in the \\w+ function\\.$`,
);
const CONFIRMS =
  has(`(?:that|it|this) (?:works|worked|fixed it|did it|did the trick), works now, working now, fixed now,
  (?:is|are|'s) (?:fixed|gone|solved), all green, no more \\w+`);
const DENIES = has("still, not, doesn't, didn't, but");
const PLACES_ONLY = opens('in, with, how, how the, still');

/** A cause that was found and fixed in this exchange, if checks passed after the last edit. */
export function findCheckedResult(exchange: Exchange, reported: Exchange[]): Finding | undefined {
  const { steps } = exchange;
  const lastEdit = steps.findLastIndex(({ call }) => call?.wrote);
  const lastRun = steps.findLastIndex(({ call }) => call?.command !== undefined && call.ok === false);
  if (lastEdit < 0) return undefined;
  const from = Math.max(lastEdit, lastRun);
  const passed = steps.flatMap((_, index) => (index > from ? succeededAt(steps, index) : []));
  const check = passed.findLast(({ job }) => job === 'test') ?? passed.findLast(({ job }) => job === 'build');
  const evidence = `Verified with \`${check?.command.replace(/(?: --)? <target>$/, '') ?? ''}\`.`;
  return check && resultOf(exchange, reported, evidence, [exchange.number]);
}

/** A cause that was found and fixed in the exchange before, if the person now says that it worked. */
export function findConfirmedResult(exchange: Exchange, previous: Exchange, reported: Exchange[]): Finding | undefined {
  const verdict = exchange.said.slice(0, 2).find(({ text }) => CONFIRMS.test(text))?.text;
  if (verdict === undefined || DENIES.test(verdict) || isQuestion(verdict)) return undefined;
  if (findCheckedResult(previous, reported)) return undefined;
  return resultOf(previous, reported, 'Confirmed working.', [previous.number, exchange.number]);
}

function resultOf(exchange: Exchange, reported: Exchange[], evidence: string, turns: number[]): Finding | undefined {
  if (!reported.some(({ said }) => SYMPTOM.test(textOf(said)))) return undefined;
  // The cause may have been named in the turn before the person said "go ahead".
  const before = exchange.stance === 'assent' ? reported[reported.indexOf(exchange) - 1] : undefined;
  const sentences = [...(before?.replies ?? []), ...exchange.replies].flatMap(withHeadingsJoined);
  const repairs = sentences
    .map(({ text }) => text)
    .filter((text) => FIXED_BY.test(text) && isStatement(text) && standsAlone(text));
  const cause = repairs[0] ?? sentences.map(causeIn).findLast((text) => text !== undefined);
  if (cause === undefined) return undefined;
  const fix = sentences.map(fixIn).findLast((text) => text !== undefined && !cause.includes(text));
  const account =
    repairs.length > 0
      ? repairs.slice(0, MOST_REPAIRS).map(asSentence)
      : [`Cause: ${asSentence(cause)}`, ...(fix ? [`Fix: ${asSentence(fix)}`] : [])];
  const body = [...account, evidence].join(' ');
  const files = filesWritten(exchange.steps).slice(0, MOST_FILES);
  return {
    form: 'result',
    kind: 'result',
    body,
    title: cause,
    files,
    turns: before ? [before.number, ...turns] : turns,
  };
}

/** Reads "I see the issue. X" and a "Root cause" heading over X as "Cause: X", and likewise for the fix. */
function withHeadingsJoined(reply: Sentence[]): Sentence[] {
  return reply.map((sentence, index) => {
    const before = reply[index - 1]?.text ?? '';
    const label = HERALDS_CAUSE.test(before) ? 'Cause: ' : HERALDS_FIX.test(before) ? 'Fix: ' : '';
    const labelled = [NAMES_CAUSE, NAMES_FIX].some((pattern) => pattern.test(sentence.text));
    return labelled ? sentence : { ...sentence, text: `${label}${sentence.text}` };
  });
}

function causeIn({ text }: Sentence): string | undefined {
  const sentence = withoutOpeners(text);
  const cause = sentence.replace(NAMES_CAUSE, '');
  if (cause === sentence && !EXPLAINS.test(sentence)) return undefined;
  const usable = isStatement(cause) && standsAlone(cause) && !OWN_SLIP.test(cause) && !PLACES_ONLY.test(cause);
  return usable && gist(cause).size >= 5 && (isConcrete(cause) || isTechnical(cause)) ? cause : undefined;
}

function fixIn({ text }: Sentence): string | undefined {
  const sentence = withoutOpeners(text);
  const fix = sentence.replace(NAMES_FIX, '').replace(TELLS_CHANGE, '');
  if (fix === sentence && !NEW_BEHAVIOUR.test(sentence)) return undefined;
  return isStatement(fix) && gist(fix).size >= 3 ? fix : undefined;
}

function isStatement(sentence: string): boolean {
  const text = unquoted(sentence);
  if (text.length > LONGEST_PART_CHARS || text.endsWith(':')) return false;
  return !isQuestion(text) && !HEDGED.test(text) && !NARRATION.test(text);
}
