import { textOf, type ParsedTurn } from '../reading/exchange';
import { anyOf, has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { gist, isConcrete, isTechnical } from '../reading/vocabulary';
import { asSentence, asserts, standsAlone, withoutOpeners } from '../reading/wording';
import type { WorkSummary } from './finding';

const MOST_REPAIRS = 3;
const LONGEST_PART_CHARS = 360;
const LONGEST_SYMPTOM_CHARS = 160;

const SYMPTOM =
  has(`bugs?, broken?, breaks, fail(?:s|ed|ing|ures?)?, errors?, crash(?:es|ed|ing)?, wrong, flaky, hangs?,
  (?:doesn't|don't|isn't|not|won't|can't|never) \\w+, regression, leak(?:s|ing)?, slow, tim(?:es|ing) out, missing, twice,
  duplicated?s?, off by, throws?, stuck, lost, fix, why, [45]\\d\\ds?, exception, mismatch, incorrect(?:ly)?, instead of`);
const NAMES_CAUSE = new RegExp(
  `^${anyOf(`(?:i )?(?:found it|(?:found|see) the \\w+(?: now)?)(?::| [-—–]), (?:the )?(?:root |real |actual |underlying )?cause(?::| is| was| turned out to be),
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
const TELLS_CHANGE =
  /^i(?:'ve| have)? (?=(?:changed|switched|replaced|moved|added|removed|made|wrapped|set|raised|lowered|increased|pinned|disabled|enabled|updated|configured) )/i;
const NEW_BEHAVIOUR = /^(?:\S+ ){1,5}now (?!pass|work|succeed)\w+s\b/i;
/** A slip in the assistant's own work in progress teaches nothing about the project. */
const OWN_SLIP = has(
  `the test (?:is|was) (?:looking|expecting|checking), typo, mock\\w*, line \\d+, we, in the \\w+ function\\.$`,
);
const REPORT_LABEL = /^(?:\w+ )?(?:bug|issue|problem|report|ticket)(?: \S+){0,3}: /i;
const ONLY_PRODS = has('still, same (?:error|problem|thing), no luck, ^fix, ^try');
const PLACES_ONLY = opens('in, with, how, how the, still');

/** The cause and repair of a fault that the person reported in an exchange, or in those leading up to it. */
export function resultIn(exchange: ParsedTurn, recent: ParsedTurn[]): WorkSummary | undefined {
  const upToIt = recent.slice(0, recent.indexOf(exchange) + 1);
  if (!upToIt.some(({ said }) => SYMPTOM.test(textOf(said)))) return undefined;
  // The cause may have been named a turn before the repair, when the person only said "go ahead" or "try it".
  const before = exchange.stance === 'assent' ? upToIt.at(-2) : undefined;
  const sentences = [...(before?.replies ?? []), ...exchange.replies].flatMap(withHeadingsJoined);
  const repairs = sentences
    .map(({ text }) => text)
    .filter((text) => FIXED_BY.test(text) && isStatement(text) && standsAlone(text));
  const cause = repairs[0] ?? sentences.map(causeIn).findLast((text) => text !== undefined);
  if (cause === undefined) return undefined;
  const fix = sentences.map(fixIn).findLast((text) => text !== undefined && !cause.includes(text));
  // A cause with neither a repair nor a name in it is a remark in passing.
  if (repairs.length === 0 && fix === undefined && !isConcrete(cause)) return undefined;
  const parts =
    repairs.length > 0
      ? repairs.slice(0, MOST_REPAIRS).map(asSentence)
      : [`Cause: ${asSentence(cause)}`, ...(fix ? [`Fix: ${asSentence(fix)}`] : [])];
  const symptom = repairs.length > 0 ? undefined : symptomIn(upToIt);
  return {
    form: 'result',
    body: [...(symptom ? [`Problem: ${asSentence(symptom)}`] : []), ...parts].join(' '),
    title: symptom ?? cause,
    turns: before ? [before.number] : [],
  };
}

/** The fault in the person's words, by which they will know it again. */
function symptomIn(exchanges: ParsedTurn[]): string | undefined {
  const reports = exchanges.map(({ said }) =>
    said
      .map(
        ({ text }) =>
          withoutOpeners(text)
            .replace(REPORT_LABEL, '')
            .split(/[,;] (?:can|could|please|any)\b| [-—–] /)[0] ?? '',
      )
      .find((text) => SYMPTOM.test(text) && isStatement(text) && standsAlone(text) && !ONLY_PRODS.test(text)),
  );
  // An earlier report is of the same fault only if every turn since has gone on about it.
  const from = exchanges.findLastIndex(({ said, stance }) => stance === 'request' && !ONLY_PRODS.test(textOf(said)));
  return reports.slice(Math.max(from, 0)).find((text) => text !== undefined && text.length <= LONGEST_SYMPTOM_CHARS);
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

const isStatement = (sentence: string) => asserts(sentence, LONGEST_PART_CHARS);
