import { countShared } from '../../../notes/same-subject';
import { words } from '../../../text/words';
import { has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { gist, isConcrete } from '../reading/vocabulary';
import { asSentence, asserts, isQuestion, NARRATION, standsAlone, unquoted, withoutOpeners } from '../reading/wording';

import { IMPERATIVE } from './rule-forms';

const LONGEST_RECAP_CHARS = 1100;
const FEWEST_TERMS = 6;
const SUMMARY_TERMS = 6;

/** The words before a colon with which an assistant announces what has been settled. */
const SETTLES = has(`settled, decided, decision, locked in, recap, recapping, amend(?:ed|ing|ment), supersed\\w+,
  ^final(?: \\w+)?$, rules?, policy, contract, convention, to (?:confirm|restate), ^confirmed, ^agreed on, going forward,
  to (?:sum up|summari[sz]e|be explicit), (?:final|full|complete) (?:\\w+ )?(?:spec|behaviou?r|logic|semantics|design|shape)`);
const UNSETTLED = has(`propos\\w+, suggest\\w+, options?, draft, questions?, current(?:ly)?, existing, old, possible,
  recommend\\w+, alternative, example, if, whether, needed, next, open, step, check, result, summary, status, changes`);
/** Under such a label, only an opening that tells, guesses or points elsewhere shows that no rule follows. */
const UNDECIDED = opens(
  "i(?! will)(?:'ve|'m|'d)?, let me, you, maybe, perhaps, we (?:could|might), it, this, that, they",
);
const LABEL = /^([^:]{3,110}):(?: |$)/;
export const CHANGES_A_RULE = has(`amend\\w*, supersed\\w+, revis(?:e|ed|ing|ion), overrul\\w+, no longer,
  (?:updates?|changes?|tweaks?|correction) to (?:the|our), we (?:settled|agreed|decided)(?: on)? (?:earlier|before|last|a while)`);

/** Words that make a sentence a rule, and not an observation. */
export const NORMATIVE = has(`only, never, always, must, exactly, unless, except, at (?:most|least), no more than,
  unconditional(?:ly)?, regardless, whenever, every, should be, cap(?:s|ped)?`);
const ACKNOWLEDGES = opens(`understood, got it, noted, agreed, makes sense, right, ok(?:ay)?, so, will do, confirmed,
  (?:that's )?clear, ah, i see, fair, good (?:point|catch), (?:you're )?(?:absolutely )?right, then, done`);
const REPORTS_WORK = has(`tests? (?:now )?pass\\w*, passed, passing, green, (?:has|have) been, was, were, apolog\\w+,
  previous(?:ly)?, currently, right now, today, the (?:issue|problem|bug), should (?:now )?(?:resolve|fix|work), here's, here is,
  confirms?, for example, would, terrible, bad, cleaner, nice`);
const WRAPS_UP = has(
  "tests? (?:now )?pass\\w*, previous, should (?:now )?(?:resolve|fix|work), for example, ^that(?:'s| is)",
);
const INTENT =
  /^(?:i'll|i will|we'll) (?!(?:now |first |just |quickly |then |also )?(?:start|look|check|read|run|update|fix|add|make (?:sure|the|that|this|a)|edit|take|begin|try|need|go|get|implement|create|do|revert|investigate|keep (?:that|this|it))\b)/i;

/** What an assistant announces as settled, with the sentences that complete it. */
export function recapIn(reply: Sentence[]): string | undefined {
  const start = reply.findLastIndex(({ text }) => announces(text));
  const first = reply[start];
  if (!first) return undefined;
  const opening = withoutOpeners(first.text);
  const label = LABEL.exec(opening)?.[0] ?? '';
  const parts = [opening.slice(label.length).replace(/^(?:i'll|i will|we'll) /i, '')].filter((text) => text !== '');
  if (parts.some((text) => isQuestion(text) || UNDECIDED.test(text))) return undefined;
  const recap = [...parts, ...continuation(reply, start)].map(asSentence).join(' ');
  return gist(recap).size >= FEWEST_TERMS - 2 ? recap : undefined;
}

/** A recap with no label: a reply that asks nothing, and opens by stating much of what the person has said. */
export function summaryIn(reply: Sentence[], heard: () => ReadonlySet<string>): string | undefined {
  const opening = withoutOpeners(reply[0]?.text ?? '');
  if (reply.some(({ text }) => isQuestion(text)) || !asserts(opening) || !standsAlone(opening)) return undefined;
  if (REPORTS_WORK.test(unquoted(opening)) || (!isConcrete(opening) && !opening.includes(';'))) return undefined;
  const summary = [opening, ...continuation(reply, 0)].map(asSentence).join(' ');
  const lawlike = NORMATIVE.test(summary) || opening.includes(';');
  return lawlike && countShared(gist(summary), heard()) >= SUMMARY_TERMS ? summary : undefined;
}

/** The sentences that carry on from one, as far as its paragraph goes on stating things. */
function continuation(reply: Sentence[], start: number): string[] {
  const parts: string[] = [];
  let length = reply[start]?.text.length ?? 0;
  for (const { text, paragraph } of reply.slice(start + 1, start + 30)) {
    length += text.length;
    if (paragraph !== reply[start]?.paragraph || length > LONGEST_RECAP_CHARS) break;
    if (isQuestion(text) || NARRATION.test(unquoted(text)) || WRAPS_UP.test(text)) break;
    parts.push(text);
  }
  return parts;
}

function announces(sentence: string): boolean {
  if (!sentence.includes(':')) return false;
  const label = LABEL.exec(unquoted(withoutOpeners(sentence)))?.[1];
  return (
    label !== undefined &&
    SETTLES.test(label) &&
    !UNSETTLED.test(label.split(/supersed/i)[0] ?? '') &&
    !/\b(?:i|my)\b/i.test(label)
  );
}

/**
 * The sentence of a reply that best says back, as a rule, what the person has just laid down. Less is asked of it
 * when the person has since endorsed the reply.
 */
export function restatementIn(replies: Sentence[][], personSaid: string, endorsed = false): string | undefined {
  const heard = gist(personSaid);
  let best: { text: string; score: number } | undefined;
  for (const reply of replies) {
    for (const [index, sentence] of reply.entries()) {
      const answers = reply === replies[0] && acknowledges(reply, index);
      if (!answers && !NORMATIVE.test(sentence.text)) continue;
      const text = withoutOpeners(sentence.text)
        .replace(/^this is the [\w ]{3,30}: /i, '')
        .replace(INTENT, '');
      if (!asserts(text) || REPORTS_WORK.test(unquoted(text)) || !standsAlone(text)) continue;
      const acknowledged = answers || (endorsed && NORMATIVE.test(text));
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

function scoreOf(text: string, heard: ReadonlySet<string>, acknowledged: boolean): number {
  const own = gist(text);
  const echoed = countShared(own, heard);
  const echoesValue = [...own].some((term) => /^\d/.test(term) && heard.has(term));
  const normative = NORMATIVE.test(text);
  if (own.size < FEWEST_TERMS - (echoesValue ? 2 : 0)) return 0;
  const exact = IMPERATIVE.test(text) || /(?:^| )['"]/.test(text);
  const settled = acknowledged
    ? (echoed >= (exact ? 2 : 3) || echoesValue) && (normative || isConcrete(text) || IMPERATIVE.test(text))
    : normative && isConcrete(text) && (echoesValue || echoed >= Math.max(3, heard.size / 3));
  return settled ? echoed + (acknowledged ? 3 : 0) + (normative ? 2 : 0) + Math.min(own.size, 12) / 2 : 0;
}
