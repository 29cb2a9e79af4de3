import { filesWritten, textOf, type ParsedTurn } from '../reading/exchange';
import { has } from '../reading/phrases';
import { coverage, gist, isConcrete } from '../reading/vocabulary';
import { asSentence, HEDGED, isQuestion, standsAlone, withoutOpeners } from '../reading/wording';
import type { NoteCandidate } from './finding';
import { NORMATIVE } from './restatement';
import { IMPERATIVE } from './rule-forms';

const TERSE_CHARS = 80;
/** A text with this share of its terms in another says nothing of its own. */
export const TAKEN_IN = 0.55;
/** A remark on what went wrong, or on the people in the talk, and no ruling. */
const COMMENT = has(
  "i, i'\\w+, you, your, was, were, won't, would, tried, actually, caused, ago, last (?:week|month|quarter|year), good, however, sometimes, still, that \\w+ \\w+s",
);

/** A change that was asked for, made at once, and backed by no rule or reason. The code is its record. */
export function isTweak({ said, steps }: ParsedTurn): boolean {
  const text = textOf(said);
  return (
    filesWritten(steps).length > 0 &&
    /\b(?:make|move|change) (?:it|that|them|the)\b/i.test(text) &&
    !NORMATIVE.test(text)
  );
}

export function isOnlyTalk(exchanges: ParsedTurn[]): boolean {
  return exchanges.every(({ steps }) => steps.every(({ role }) => role !== 'tool'));
}

/** Whether the person lays something down, and does not only chat, muse or ask. */
export function steers({ stance, said }: ParsedTurn): boolean {
  const firm = said.map(({ text }) => text).filter((text) => !isQuestion(text) && !HEDGED.test(text));
  if (stance === 'request' || firm.length === 0) return false;
  if (stance === 'correction' || textOf(said).length <= TERSE_CHARS) return true;
  return (
    !textOf(said).includes('?') &&
    firm.map(withoutOpeners).some((text) => NORMATIVE.test(text) || IMPERATIVE.test(text))
  );
}

/** The sentences of a correction or an answer that lay down exact behaviour, and are not rules in their own right. */
export function rulingsIn({ said, stance }: ParsedTurn, rules: NoteCandidate[], exchanges: ParsedTurn[]): string[] {
  if (stance !== 'correction' && stance !== 'answer') return [];
  // While work is under way most corrections are about that work, so more is asked of them than in a talk on design.
  const onlyTalk = isOnlyTalk(exchanges);
  const exact = (text: string) =>
    onlyTalk && stance === 'correction'
      ? NORMATIVE.test(text) || (/\d/.test(text) && gist(text).size >= 6)
      : NORMATIVE.test(text) && isConcrete(text);
  return said
    .map(({ text }) => withoutOpeners(text))
    .filter((text) => exact(text) && gist(text).size >= 5 && standsAlone(text))
    .filter((text) => !isQuestion(text) && !HEDGED.test(text) && !COMMENT.test(text))
    .filter((text) => !rules.some((rule) => coverage(rule.body, text) >= TAKEN_IN))
    .slice(0, 3)
    .map(asSentence);
}
