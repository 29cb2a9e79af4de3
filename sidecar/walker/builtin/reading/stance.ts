import { has, interjection, opens } from './phrases';
import type { Sentence } from './prose';
import { isQuestion, unquoted, withoutOpeners } from './wording';

/** How a person's message bears on the reply before it. */
export type Stance = 'withdrawal' | 'correction' | 'assent' | 'answer' | 'request';

const WITHDRAWS = has(`scratch that, never ?mind, forget (?:that|it|what i (?:just )?said), i take (?:that|it) back,
  (?:ignore|disregard) (?:that|what i (?:just )?said|my last)`);
const OBJECTS = interjection(`no, nope, nah, not quite, not exactly, not really, almost, close, careful, wrong, stop,
  too \\w+, wait, hold on, actually, correction, hm+,? no`);
const CONTRADICTS =
  has(`(?:that|this|it)(?:'s| is) (?:not|wrong|incorrect|too|a bad|bad), (?:is|are)n't (?:right|enough|it),
  we (?:already |have |'ve )?tried, won't (?:work|fix|do|fly|help|match), still (?:too|not|wrong), (?:is|are) (?:not enough|wrong|too \\w+),
  not what (?:i|we), we can't, we actually, i said, i told you, doesn't (?:cut|match|fly)`);
const OPENS_IN_DENIAL = opens(`no(?! problem| worries| rush| idea| need| doubt| kidding), not, don't, do not, never`);
const AGREES = opens(`yes, yeah, yep, yup, ok(?:ay)?, sure, right, exactly, correct, agreed, perfect, great, good, fine,
  sounds (?:good|right|great), (?:looks|all) good, lgtm, go ahead, go for it, do it, do that, ship it, approved, confirmed,
  that(?:'s| is) (?:it|right|correct|fine|the \\w+), that works, works for me, let's do (?:it|that), make it so`);
const PROPOSES = has("i'll, i'd, i (?:will|would|could|can|suggest|propose), we could");
const RESERVATION = has(`but, however, except, though, instead, not, no, don't, later, first, think about`);
const LONGEST_ASSENT_CHARS = 140;
const CLOSING_SENTENCES = 3;

export function stanceOf(said: Sentence[], lastReply: Sentence[]): Stance {
  const opening = unquoted(said[0]?.text ?? '');
  if (opening === '' || lastReply.length === 0) return 'request';
  if (WITHDRAWS.test(opening)) return 'withdrawal';
  if (isQuestion(opening)) return 'request';
  if (OBJECTS.test(opening) || CONTRADICTS.test(opening) || OPENS_IN_DENIAL.test(withoutOpeners(opening))) {
    return 'correction';
  }
  const whole = said.map(({ text }) => text).join(' ');
  const plainly = whole.length <= LONGEST_ASSENT_CHARS && !RESERVATION.test(opening) && !whole.includes('?');
  if (AGREES.test(opening) && plainly) return 'assent';
  return asks(lastReply) || PROPOSES.test(lastReply.at(-1)?.text ?? '') ? 'answer' : 'request';
}

/** Whether a reply ends by asking the person something. */
export function asks(reply: Sentence[]): boolean {
  return reply.slice(-CLOSING_SENTENCES).some(({ text }) => text.endsWith('?'));
}
