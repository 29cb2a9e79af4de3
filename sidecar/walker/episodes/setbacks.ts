import { revertsCommit } from './changed-files';
import { sentencesOf } from './prose';
import type { WorkTurn } from './work-turn';

/** Why a piece of work is a dead end. */
export interface Setback {
  outcome: 'reverted' | 'reported broken';
  reason: string;
  /** Whether it says "that" or "it", and so can only mean the work just before. */
  pointsBack: boolean;
}

const WORK = '(?:change|commit|edit|fix|patch|refactor|attempt|workaround)(?:e?s)?';
const UNDO = '(?:revert|undo|roll ?back|back out)';
const REVERTED = new RegExp(
  [
    // "Revert that." "Let's roll back the retry change."
    `(?:^|[,:;—-] |\\b(?:please|let'?s|so|just|and|you|to|ok|okay) )${UNDO}(?: (?:that|this|it|those|these|everything|all|what you)\\b| (?:\\S+ ){0,5}${WORK}\\b|[.!]?$)`,
    // "I reverted it." "Roll it back."
    `\\b(?:I|we)(?:'ve| have)? (?:reverted|undid|rolled back|backed out)\\b|\\b${WORK} (?:was|got|has been) (?:reverted|rolled back)|\\b(?:roll|put|change) (?:it|that) back\\b`,
  ].join('|'),
  'i',
);
const BROKEN = new RegExp(
  [
    // "It still fails."
    `\\bstill (?:fail|broken|crash|hang|happen|leak|flak|wrong|error|throw|tim(?:es|ing) out|not work|(?:does|do|is|ca)(?:n'?t| not)|(?:get|see)\\w* (?:the|an?|this|that) (?:same|error))`,
    // "That didn't help." "Your fix broke the upload."
    `(?:^|\\b(?:that|this|it|${WORK}) )(?:(?:did|does)(?:n'?t| not) (?:work|help|fix)|broke\\b|made (?:it|things) worse|was wrong)|\\b${WORK} (?:\\S+ ){1,4}broke\\b`,
    // "Same error."
    `(?:^|\\b(?:get|getting|got|have|with|for) (?:the )?)(?:exact )?same (?:error|problem|issue|failure|reason)`,
  ].join('|'),
  'i',
);
const POINTING = new RegExp(
  `(?:${UNDO}(?:ed)?|undid|roll|put) (?:that|this|it|those|these)\\b(?! \\w+ ${WORK})|^(?:it|that|this) (?:still|did|does|broke|made)`,
  'i',
);
const SUPPOSED =
  /\b(?:if|unless|in case|whether|don'?t|do not|never|no need|how (?:do|to|can|would)|should (?:we|I)|able to)\b/i;
/** A report comes early in a message. */
const SENTENCES_READ = 3;

/** Whether a turn takes earlier work back or reports it broken. Only English words are recognised; a model reads any. */
export function setbackIn({ said, calls }: WorkTurn): Setback | undefined {
  const sentences = sentencesOf(said.slice(0, 1000).replaceAll('’', "'")).slice(0, SENTENCES_READ);
  const states = (form: RegExp) =>
    sentences.some((sentence) => {
      const match = form.exec(sentence);
      return match !== null && !SUPPOSED.test(sentence.slice(0, match.index + 4));
    });
  const report = { reason: sentences.join(' '), pointsBack: states(POINTING) };
  if (states(REVERTED) || calls.some(revertsCommit)) return { outcome: 'reverted', ...report };
  return states(BROKEN) ? { outcome: 'reported broken', ...report } : undefined;
}
