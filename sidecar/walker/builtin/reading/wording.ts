import { categoryOf } from '../../../text/known-tools';
import { memoised } from './memo';
import { anyOf, every, has, interjection, opens } from './phrases';
import { isIdentifier } from './vocabulary';

const FILLER = interjection(`ok(?:ay)?, oh, ah, hm+, well, so, now, right, alright, all right, yes, yeah, yep, sure, no,
  nope, nah, wait, hey, hi, great, good, fine, cool, nice, perfect, excellent, thanks, thank you, sorry, exactly, agreed,
  understood, got it, noted, makes sense, will do, correct, almost, not quite, careful, actually, also, and, but, plus,
  additionally, furthermore, moreover, anyway, btw, by the way, fyi, ps, note, nb, important, crucially, heads[- ]up,
  in that case, first(?:ly)?, second(?:ly)?, third(?:ly)?, next, lastly, finally, again, please, remember, reminder, for the record,
  to be clear, for context, for (?:future )?reference, in general, as a rule, of course, absolutely, correction, update,
  change of plans?, on second thoughts?, scratch that, you're (?:absolutely )?right, good (?:catch|point|call),
  (?:(?:just )?(?:one|a|another) )?(?:more |other |last |quick |new |house |team |general |small )?(?:thing|note|rule|reminder),
  (?:just )?so you know, the rule is, here's the (?:deal|thing), in (?:summary|short), i see, i (?:already )?(?:said|told you)(?: already| before)?, however, in addition, specifically, unrelated, separately`);
const CONNECTIVE = new RegExp(
  `^${anyOf(`and, but, also, so, oh, ok(?:ay)?, btw, fyi, actually, please, pls, just, then, in that case, note that,
    remember that, keep in mind(?: that|:)?, bear in mind that, be aware that`)} `,
  'i',
);

/** Whoever is being addressed: "Claude, always…". */
const VOCATIVE =
  /^(?:(?:[Hh]ey|[Hh]i) )?[A-Z][a-zà-ÿ]{2,12}, (?=I |I'|we |please |always |never |from now|going forward|can you)/;

/** A sentence without the words that only tie it to the talk around it. */
export const withoutOpeners = memoised((sentence) => {
  let text = sentence;
  for (let before = ''; before !== text;) {
    before = text;
    text = text.replace(VOCATIVE, '').replace(FILLER, '').replace(CONNECTIVE, '');
  }
  return text;
});

/** Gives a fragment its capital and full stop, without changing the case of a name. */
export function asSentence(fragment: string): string {
  const text = fragment.replace(/,? (?:please|thanks|thank you)[.!]?$/i, '').replace(/[\s,;:!?—–-]+$/, '');
  const first = /^[a-z]+(?=[ ,']|-[a-z]+ )/.exec(text)?.[0];
  const isName = first === undefined || isIdentifier(first) || categoryOf(first) !== undefined;
  const capitalised = isName ? text : `${text.charAt(0).toUpperCase()}${text.slice(1)}`;
  return /[.。！]$/.test(capitalised) ? capitalised : `${capitalised}.`;
}

const QUOTED = /`[^`]*`|"[^"]*"|“[^“”]*”|(?<!\w)'[^']{1,200}'(?!\w)/g;

/** A sentence with its quotations and code blanked, so that their words are not taken for the speaker's. */
export function unquoted(text: string): string {
  if (!/[`"“']/.test(text)) return text;
  return text.replace(QUOTED, (quoted) => 'X'.repeat(quoted.length));
}

const ASKS = opens(`(?:what|why|how|where|which|who)(?:'s| is| are| do| does| did| should| would| about| if| can),
  (?:is|are|was|does|did|should|would|could|can|will|shall|do) (?:we|you|i|it|there|this|that|the|they)`);

export function isQuestion(text: string): boolean {
  return /[?？]['")]?$/.test(text) || ASKS.test(text);
}

export const HEDGED = has(`maybe, perhaps, might, probably, possibly, likely, seems?, appears? to, looks like,
  sounds like, i (?:think|guess|wonder|suspect|believe|feel|hope|assume|suppose), not sure, wondering, what if, could,
  ideally, someday, eventually, considering, thinking (?:of|about), would be, suggests?, pretend, imagine, suppose,
  hypothetically, in theory, wonder, feels?, for instance, some\\w+ like, or some\\w+, i (?:always )?assumed, kind of, sort of`);

export const TEMPORARY = has(`for now, right now, for the moment, at the moment, (?:just )?this (?:time|once), today,
  tonight, tomorrow, yesterday, this (?:morning|afternoon|week), yet, temporar(?:y|ily), until (?:i|we|you),
  (?:for|in) this (?:one|task|pr|change|commit|case|run|test|demo|step|conversation|chat|session|fix)`);

/** The speaker is telling what they did or will do. */
export const NARRATION = has(
  `i, i'(?:ll|ve|m|d), my, me, let's, we'll, we can, we need, you, you'(?:re|ll|ve|d), your`,
);

/** Whether a sentence asserts something, and does not ask, guess or tell of the speaker's own doings. */
export function asserts(sentence: string, limitChars = Infinity): boolean {
  const text = unquoted(sentence);
  if (text.length > limitChars || text.endsWith(':')) return false;
  return !isQuestion(text) && !HEDGED.test(text) && !NARRATION.test(text);
}

const POINTS_BACK = has(`option (?:\\d|[a-d]|one|two|three), (?:phase|step|point|item) \\d, the (?:former|latter|above),
  (?:the|that) (?:first|second|third|last|other|same) (?:one|option|way|approach|idea), the rest, as above, the others,
  (?:do|did|doing|like) (?:this|that|so)(?=[.,]|$| again), (?:this|that) (?:way|one|approach|idea|part|stuff), image #\\d`);
const PRONOUN = every(
  has(`it, it's, its, them, they, they're, their, this, these, those, that's, both, there(?! is| are)`),
);
const OWN_PLACE = every(
  has(`(?:this|the) (?:repo|repository|project|codebase|app|service|team|package|monorepo|machine|company)`),
);
const BARE_THAT = /^(?:\S+ ){0,2}(?<!(?:agreed|decided|ensure|sure|require) )that\b|\b(?:in|on|to|of|for|with) that\b/i;
const NO_SUBJECT = opens(
  `which, because, otherwise, same, either, neither, (?:everything|anything) else, instead, not`,
);
const NOT_A_THING = every(
  has(`always, never, only, ever, don't, do, not, must, should, we, i, you, use, keep, make, sure, to, please, be, is,
    are, want, need, for, with, on, in, of, all, just, the, a, an, and, when, if, from now on, going forward, again, avoid, using, stop, start, then, know, but`),
);
/** Fewer words than this before a pronoun cannot hold both a verb and the thing that the pronoun stands for. */
const WORDS_BEFORE_PRONOUN = 2;

/** Whether a reader who never saw the conversation knows what the sentence is about. */
export function standsAlone(sentence: string): boolean {
  const text = unquoted(sentence)
    .replace(OWN_PLACE, 'project')
    .replace(/, even if [^,;]*$/, '');
  if (POINTS_BACK.test(text) || BARE_THAT.test(text) || NO_SUBJECT.test(text)) return false;
  const [pronoun] = text.matchAll(PRONOUN);
  if (!pronoun) return true;
  const before =
    text
      .slice(0, pronoun.index)
      .replace(NOT_A_THING, '')
      .match(/[\p{L}\d]\S*/gu) ?? [];
  const demonstrative = /^th(?:is|ese|ose)$/i.test(pronoun[0]);
  return before.length >= (demonstrative ? WORDS_BEFORE_PRONOUN * 2 : WORDS_BEFORE_PRONOUN);
}

/** Cuts a text to a length at a word boundary. */
export function shortened(text: string, limitChars: number): string {
  if (text.length <= limitChars) return text;
  const cut = text.slice(0, limitChars - 1).toWellFormed();
  const space = cut.lastIndexOf(' ');
  return `${(space > limitChars / 2 ? cut.slice(0, space) : cut).replace(/[\s,;:—–-]+$/, '')}…`;
}

/** Says which function or setting a rule governs, when the rule itself does not. */
export function ruleFor(owner: string, rule: string): string {
  return `Rule for \`${owner}\`: ${rule}`;
}
