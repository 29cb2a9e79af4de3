import { asSentence, standsAlone, unquoted } from '../reading/wording';
import { IMPERATIVE } from './rule-forms';

const AND = /,? and (?:also )?/;
const VERB = /^(?:always |never )?\w+/i;
const PREPOSITION = / (with|for|in|as|at|to) /;
const FEWEST_WORDS = 4;

/**
 * Parts two orders that share a sentence, so that each can change later without the other. The second may have a verb
 * of its own, or borrow the first's: "use tabs in Go and spaces in Python".
 */
export function coordinated(rule: string): string[] {
  const text = unquoted(rule);
  const and = AND.exec(text);
  if (!and || !IMPERATIVE.test(text) || /^(?:never|don't|do not)\b|[,;:(]| - |\. /i.test(text.replace(AND, ' ')))
    return [rule];
  const first = rule.slice(0, and.index);
  const second = rule.slice(and.index + and[0].length);
  if (first.split(' ').length < FEWEST_WORDS || !standsAlone(second) || AND.test(second)) return [rule];
  if (/^(?:always|never) /i.test(second)) return [first, second].map(asSentence);
  const preposition = PREPOSITION.exec(first)?.[1];
  if (preposition === undefined || PREPOSITION.exec(second)?.[1] !== preposition) return [rule];
  const verb = VERB.exec(first)?.[0] ?? '';
  return [first, IMPERATIVE.test(second) ? second : `${verb} ${second}`].map(asSentence);
}
