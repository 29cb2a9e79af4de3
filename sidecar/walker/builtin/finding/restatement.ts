import { words } from '../../../text/words';
import { has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { countShared, gist, isConcrete } from '../reading/vocabulary';
import { asSentence, HEDGED, isQuestion, NARRATION, standsAlone, unquoted, withoutOpeners } from '../reading/wording';

const LONGEST_RECAP_CHARS = 1100;
const FEWEST_TERMS = 6;

/** The words before a colon with which an assistant announces what has been settled. */
const SETTLES = has(`settled, decided, decision, locked in, recap, recapping, amend(?:ed|ing|ment), supersed\\w+,
  ^final(?: \\w+)?$, rules?, policy, contract, convention, to (?:confirm|restate), ^confirmed, ^agreed on, going forward`);
const UNSETTLED = has(`propos\\w+, suggest\\w+, options?, draft, questions?, current(?:ly)?, existing, old, possible,
  recommend\\w+, alternative, example, if, whether, needed, next, open, step, check, result, summary, status, changes`);
const LABEL = /^([^:]{3,110}):(?: |$)/;
export const CHANGES_A_RULE = has(`amend\\w*, supersed\\w+, revis(?:e|ed|ing|ion), overrul\\w+, no longer,
  (?:updates?|changes?|tweaks?|correction) to (?:the|our), we (?:settled|agreed|decided)(?: on)? (?:earlier|before|last|a while)`);

/** Words that make a sentence a rule, and not an observation. */
export const NORMATIVE = has(`only, never, always, must, exactly, unless, except, at (?:most|least), no more than,
  unconditional(?:ly)?, regardless, whenever, every, should be, cap(?:s|ped)?, instead of, rather than`);
const ACKNOWLEDGES = opens(`understood, got it, noted, agreed, makes sense, right, ok(?:ay)?, so, will do, confirmed,
  (?:that's )?clear, (?:you're )?(?:absolutely )?right, then, done`);
const REPORTS_WORK = has(`tests? (?:now )?pass\\w*, passed, passing, green, (?:has|have) been, was, were, apolog\\w+,
  previous(?:ly)?, currently, today, the (?:issue|problem|bug), should (?:now )?(?:resolve|fix|work), here's, here is,
  confirms?, for example, would`);
const INTENT =
  /^(?:i'll|i will|we'll) (?!(?:now |first |just |quickly |then |also )?(?:start|look|check|read|run|update|fix|add|make|edit|take|begin|try|need|go|get|implement|create|do|revert|investigate|keep (?:that|this|it))\b)/i;

/** What an assistant announces as settled, with the sentences that complete it. */
export function recapIn(reply: Sentence[]): string | undefined {
  const start = reply.findLastIndex(({ text }) => announces(text));
  const first = reply[start];
  if (!first) return undefined;
  const opening = withoutOpeners(first.text);
  const label = LABEL.exec(opening)?.[0] ?? '';
  const parts = [opening.slice(label.length)].filter((text) => text !== '');
  if (parts.some((text) => !isPlain(text))) return undefined;
  let length = opening.length;
  for (const { text, paragraph } of reply.slice(start + 1, start + 30)) {
    length += text.length;
    if (paragraph !== first.paragraph || length > LONGEST_RECAP_CHARS) break;
    if (!isPlain(text) || REPORTS_WORK.test(text) || /^that(?:'s| is)\b/i.test(text)) break;
    parts.push(text);
  }
  const recap = parts.map(asSentence).join(' ');
  return gist(recap).size >= FEWEST_TERMS - 2 && standsAlone(parts[0] ?? '') ? recap : undefined;
}

function announces(sentence: string): boolean {
  const label = LABEL.exec(unquoted(withoutOpeners(sentence)))?.[1];
  return (
    label !== undefined &&
    SETTLES.test(label) &&
    !UNSETTLED.test(label.split(/supersed/i)[0] ?? '') &&
    !NARRATION.test(label)
  );
}

/** Whether a sentence asserts something, and does not ask, guess or tell of the assistant's own doings. */
function isPlain(sentence: string): boolean {
  const text = unquoted(sentence);
  return !isQuestion(text) && !text.endsWith(':') && !HEDGED.test(text) && !NARRATION.test(text);
}

/** The sentence of a reply that best says back, as a rule, what the person has just laid down. */
export function restatementIn(replies: Sentence[][], personSaid: string): string | undefined {
  const heard = gist(personSaid);
  let best: { text: string; score: number } | undefined;
  for (const reply of replies) {
    for (const [index, sentence] of reply.entries()) {
      const text = withoutOpeners(sentence.text)
        .replace(/^this is the [\w ]{3,30}: /i, '')
        .replace(INTENT, '');
      if (!isPlain(text) || REPORTS_WORK.test(unquoted(text)) || !standsAlone(text)) continue;
      const acknowledged = reply === replies[0] && acknowledges(reply, index);
      const score = scoreOf(text, heard, acknowledged);
      if (score > 0 && score >= (best?.score ?? 0)) best = { text, score };
    }
  }
  return best && asSentence(best.text);
}

/** Whether a sentence is the first thing said after "understood" or the like. */
function acknowledges(reply: Sentence[], index: number): boolean {
  if (index > 2) return false;
  const upToIt = reply.slice(0, index + 1).map(({ text }) => text);
  const opensWithIt = ACKNOWLEDGES.test(upToIt.at(-1) ?? '');
  return opensWithIt || (index === 1 && ACKNOWLEDGES.test(upToIt[0] ?? '') && words(upToIt[0] ?? '').length <= 3);
}

function scoreOf(text: string, heard: Set<string>, acknowledged: boolean): number {
  const own = gist(text);
  const echoed = countShared(own, heard);
  const echoesValue = [...own].some((term) => /^\d/.test(term) && heard.has(term));
  const normative = NORMATIVE.test(text);
  if (own.size < FEWEST_TERMS - (echoesValue ? 2 : 0)) return 0;
  const settled = acknowledged
    ? (echoed >= 3 || echoesValue) && (normative || isConcrete(text))
    : normative && isConcrete(text) && (echoesValue || echoed >= Math.max(3, heard.size / 3));
  return settled ? echoed + (acknowledged ? 3 : 0) + (normative ? 2 : 0) + Math.min(own.size, 12) / 2 : 0;
}
