/**
 * Decides which sentences of a message may make a rule, from the sentences before them. The readers set aside every
 * paste that shows itself to be one. This is for prose with no such sign, and for orders that last one answer.
 */

import { startingWith } from './phrases';
import { isQuestion, withoutPleasantries, type OwnSentence } from './sentences';

/** This much description is an issue or an article as likely as it is the person's own account. */
const PROSE_CHARS = 80;
const WRITTEN_SENTENCE = /^\p{Lu}.*[.!]$/u;
/** How people go on in their own voice. */
const SPOKEN = /^(?:\p{Ll}|(?:Also|And|But|Btw|BTW|By the way|Oh|Ok|OK|Okay|So|No|Yes)\b)/u;
const FIRST_PERSON = /^(?:i|we|let's)\b/i;
const REQUEST =
  startingWith(`please, let's, i(?: want|'d like| would like| need), add, fix, make, create, write, update, change, remove,
  rename, refactor, implement, build, move, keep, use, don't, do not`);

/** What follows one of these holds only for one answer, or is someone else's text. */
const SETS_A_SCENE = startingWith(`pretend, imagine, suppose, act as, you are (?:an?|the) (?!\\w+\\W*$)\\w+, let's play,
  (?:just |only )?for this (?:task|one|conversation|session|chat), (?:write|draft) (?:me )?an? (?:\\w+ )?(?:prompt|poem|story|e-?mail|post),
  translate, proofread, summari[sz]e, rephrase, (?!i |we |you ).{1,40} (?:replied|wrote|said|says|answered|commented)\\W*$, https?://\\S+$, \\+ \\S+`);

/** Returns a function to call on each sentence in turn, which says whether a statement in it can be trusted. */
export function trustJudge(): (sentence: OwnSentence, isStatement: boolean) => boolean {
  let [isScene, proseChars, seen] = [false, 0, 0];
  return ({ text, line }, isStatement) => {
    isScene ||= SETS_A_SCENE.test(withoutPleasantries(text));
    // One sentence of complaint and then the rule, or a typed paragraph in the first person, is how people correct.
    const isOpening = line === 0 && (seen <= 1 || FIRST_PERSON.test(text));
    const isTrusted = !isScene && (proseChars < PROSE_CHARS || isOpening || SPOKEN.test(text));
    if (!isStatement && !isQuestion(text) && WRITTEN_SENTENCE.test(text) && !REQUEST.test(text))
      proseChars += text.length;
    seen++;
    return isTrusted;
  };
}
