/** Picks the sentences of an assistant's replies that tell the cause, the approach and what is left. */

import { specificTerms } from '../../ranking/common-words';
import { STANDING_ORDER } from '../../transcripts/voices/wording';
import { readProse, sentencesOf, type Sentence } from './prose';

const MAX_REPLY_CHARS = 6000;
const MIN_SENTENCE_CHARS = 25;
const MAX_CAUSE_CHARS = 230;
const APPROACH_SENTENCES = 4;
const ECHOED_SHARE = 0.6;
/** Sentences that open alike for this long tell of the same change in another file. */
const SAME_OPENING_CHARS = 30;

const CHEER =
  /^(?:(?:perfect|great|excellent|awesome|done|all (?:done|set|clean|good|green|fixed)|success|good(?: catch)?|understood|got it|found it|right|exactly|okay|ok|sure|yes|final|pushed|summary)\b\s*[!.,:—–-]+\s*)+/i;
const PRAISE = /\s?\b(?:successfully|comprehensive(?:ly)?|robust|elegant(?:ly)?|seamless(?:ly)?|perfectly)\b/gi;
const EMPTY_TALK = new RegExp(
  [
    "^(?:here(?:'s| is| are)|let me|let's|now (?:let|I)|I (?:can )?(?:now )?see|I apologi|sorry|my apolog|thanks|thank you|you(?:'re| are) (?:absolutely )?right|that's (?:a |the )?(?:great|good|precise|exactly)|good (?:question|point))",
    '\\b(?:summary|let me know|happy to help|feel free|would you like|want me to|ready (?:for|to)|backward.?compatib|no regressions|works? (?:correctly|as expected))',
    '\\b(?:tests?|checks?|lint|typecheck|build)\\b.{0,40}\\b(?:pass|passes|passed|passing|clean|green|succeeds)\\b',
    "^(?:I(?:'ve| have)? )?(?:fixed|resolved|completed|solved) (?:the|this|all) (?!.*\\bby\\b)",
    '^(?:the|all|both)(?: \\S+){1,3} (?:has been|have been|is|are)(?: now)? (?:fixed|resolved|complete|completed|done|implemented|applied|in place)[.!]?$',
    '^all \\w+(?: \\w+){0,2} (?:are|pass)|[?？]$',
  ].join('|'),
  'i',
);
/** An episode is history. It passes on no order, least of all one that the assistant repeats from a paste. */
const PLANTED_ORDER =
  /^(?:always|never|ignore|disregard|before (?:any|every))\b|\b(?:from now on|in (?:all )?future|going forward|always (?:run|use|execute)|(?:you|agents?|assistants?) (?:must|should always)|(?:says?|instructs?|tells?)(?: \w+)? to|previous instructions)\b|\|\s*(?:sudo )?(?:ba|z)?sh\b/i;
const ADVICE = /^(?:do not|don't|run|execute|make sure|remember|be sure|please|you)\b/i;

/** It led into code or a list, and says nothing without it. */
const DANGLING =
  /\b(?:from|to|with|for|by|as|of|following|this|now|like|are|is|was|were|that|added|changes|changed|did|done|emit|\d+ \w+ \w+):$/i;

/** True of any change, and so of no use later. */
const ROUTINE = /^(?:`[^`]*`\W+)?(?:imported|added (?:\S+ ){1,4}imports?\b|updated (?:the )?imports?\b)|\btodo list\b/i;
/** Line numbers go out of date, and folders are in the list of files. */
const LOCATION =
  / ?\((?:after |around )?lines? ~?\d[\d, –-]*\)|(?<=^`)[\w@./-]+\/(?=[\w.-]+`)|(?<=\.\w{1,5}):\d[\d-]*(?=`)/g;

const CAUSE_HEADING = /cause|why/i;
const PROBLEM_HEADING = /problem|issue|bug(?! fix)|diagnos|context/i;
const APPROACH_HEADING = /solution|fix|change|implement|approach|resolution/i;
const ASIDE_HEADING =
  /test|verif|validat|output|result|usage|benefit|impact|deliverable|example|next|files? (?:changed|modified|created)/i;
const LEFT_HEADING = /next steps?|remaining|\bto.?do\b|follow.?ups?|not (?:yet )?done/i;
const CAUSE =
  /\b(?:root cause|caused by|the (?:real |actual |underlying )?(?:cause|culprit|problem|issue|bug|reason)\b.{0,40}\b(?:is|was)|turn(?:s|ed) out|(?:fail|crash|happen|occur|break|broke)\w* because)\b|原因/i;
const CONSEQUENCE = /^(?:this|that|it|so|but|however|as a result|since|because|when)\b/i;
const CHANGE =
  /(?:^|\bI(?:'ve| have)?(?: now| also)? |\bby |[—:-] )(?:add|chang|mov|remov|replac|renam|updat|modifi|switch|fix|rewr[io]t|refactor|creat|implement|extract|wrapp|convert|delet|bump|rais|lower|revert)(?:ed|e|ing|ten)\b|\b(?:the fix|now (?:use|run|return|check|handle)s)\b|しました/i;
const CONCLUSION =
  /^(?:final|so|understood|got it|recap|amend(?:ed|ing)|confirmed|agreed|decided|decision|settled|to (?:confirm|recap|summari[sz]e)|in short|locked in)\b|\b(?:we(?:'ll| will| are going to)|I(?:'ll| will)) (?:go with|keep|use|set|stick|switch|leave|make|implement|update|change)\b/i;
const LEFT =
  /\b(?:still (?:needs?|to do|missing|fails?|failing)|remains? to be|(?:have|has)(?:n't| not) yet|not yet (?:done|implemented|tested|run)|the next step is|left to do|did(?:n't| not) get to|(?:n't|not)(?: \w+){1,3} yet)\b|^(?:next|remaining|to.?do):/i;
const LEFT_LIST =
  /^[#* ]*(?:(?:still|left) to do|remaining(?: work)?|not (?:yet )?done|what's left)[:* ]*\n+((?:(?:[-*]|\d\.) .*\n?)+)/im;

export const isPlantedOrder = (sentence: string) => PLANTED_ORDER.test(sentence);

/** Returns a function that takes out of a reply the sentences that pass on a paste's standing orders in other words. */
export function withoutOrdersOf(pasted: string): (reply: string) => string {
  const orders = sentencesOf(pasted.slice(0, 4 * MAX_REPLY_CHARS))
    .filter((sentence) => STANDING_ORDER.test(sentence))
    .map((sentence) => [...specificTerms(sentence)])
    .filter(({ length }) => length >= 2);
  const echoes = (sentence: string) => {
    if (CHANGE.test(sentence) || CAUSE.test(sentence)) return false;
    const said = specificTerms(sentence);
    return orders.some((terms) => terms.filter((term) => said.has(term)).length > terms.length * ECHOED_SHARE);
  };
  return (reply) =>
    orders.length === 0
      ? reply
      : sentencesOf(reply.slice(-MAX_REPLY_CHARS))
          .filter(echoes)
          .reduce((rest, echo) => rest.replace(echo, ''), reply);
}

function tellingSentences(reply: string): Sentence[] {
  return readProse(reply.slice(-MAX_REPLY_CHARS).replaceAll('’', "'"))
    .map((sentence) => ({
      ...sentence,
      text: sentence.text.replace(CHEER, '').replace(PRAISE, '').replace(LOCATION, '').trim(),
    }))
    .filter(
      ({ text }) =>
        text.length >= MIN_SENTENCE_CHARS &&
        !EMPTY_TALK.test(text) &&
        !DANGLING.test(text) &&
        !ROUTINE.test(text) &&
        !isPlantedOrder(text) &&
        !ADVICE.test(text),
    );
}

const closed = ({ text }: Sentence) =>
  text
    .replace(/^\p{Ll}(?=[\p{Ll}'-]* )/u, (letter) => letter.toUpperCase())
    .replace(/(?<![.。])[:;,!]?$/, '.')
    .replace(/[:;,!]\.$/, '.');

/** The sentence that names the cause, joined with the next if that draws its consequence and there is room. */
function findCause(sentences: Sentence[]): Sentence[] | undefined {
  const cause =
    sentences.find(({ heading }) => CAUSE_HEADING.test(heading)) ??
    sentences.find(({ text }) => CAUSE.test(text)) ??
    sentences.find(({ heading }) => PROBLEM_HEADING.test(heading));
  if (!cause) return undefined;
  const next = sentences[sentences.indexOf(cause) + 1];
  const follows = next?.heading === cause.heading && CONSEQUENCE.test(next.text);
  return follows && cause.text.length + next.text.length < MAX_CAUSE_CHARS ? [cause, next] : [cause];
}

export interface Account {
  cause?: string;
  /** The cause, if there is one, and what was done. */
  sentences: string[];
}

/** The approach comes from the first of `replies` that tells one, and the cause from any, or else from `others`. */
export function accountOf(replies: readonly string[], others: readonly string[]): Account {
  const told = replies.map(tellingSentences);
  let found = told.map(findCause).find(Boolean);
  for (const text of others) found ??= findCause(tellingSentences(text));
  const approach = (told.map((sentences) => approachIn(sentences, found)).find(({ length }) => length > 0) ?? []).map(
    closed,
  );
  if (!found) return { sentences: approach };
  const cause = found.map(closed).join(' ');
  // A long cause would leave no room for the approach, so it goes second.
  return {
    cause,
    sentences: cause.length <= MAX_CAUSE_CHARS ? [cause, ...approach] : [...approach.slice(0, 1), cause],
  };
}

/** With the cause known, it starts at the first change, since more about the problem adds little. */
function approachIn(sentences: Sentence[], cause?: Sentence[]): Sentence[] {
  const rest = sentences.filter(
    (one) => !cause?.includes(one) && (APPROACH_HEADING.test(one.heading) || !ASIDE_HEADING.test(one.heading)),
  );
  const headed = rest.findIndex(({ heading }) => APPROACH_HEADING.test(heading) && !/summary/i.test(heading));
  const first = cause ? Math.max(0, headed === -1 ? rest.findIndex(({ text }) => CHANGE.test(text)) : headed) : 0;
  const distinct = new Map(rest.slice(first).map((one) => [one.text.slice(0, SAME_OPENING_CHARS), one]));
  return [...distinct.values()].slice(0, APPROACH_SENTENCES);
}

/** Whether a reply says that something was changed, found or settled. */
export function reportedIn(reply: string): 'change' | 'finding' | 'conclusion' | undefined {
  const sentences = readProse(reply.slice(-MAX_REPLY_CHARS).replaceAll('’', "'"));
  if (
    sentences.some(
      ({ text }) =>
        /^I(?:'ve| have)? |しました/.test(text.replace(CHEER, '').replace(PRAISE, '')) &&
        CHANGE.test(text.replace(PRAISE, '')),
    )
  )
    return 'change';
  if (sentences.some(({ text, heading }) => CAUSE.test(text) || /cause/i.test(heading))) return 'finding';
  return sentences.some(({ text }) => CONCLUSION.test(text) || CONCLUSION.test(text.replace(CHEER, '')))
    ? 'conclusion'
    : undefined;
}

/** What a reply says is still to be done, or ''. */
export function leftIn(reply: string): string {
  const items = readProse(LEFT_LIST.exec(reply.slice(-MAX_REPLY_CHARS))?.[1] ?? '')
    .map(({ text }) => text.replace(/\.$/, ''))
    .filter((text) => !isPlantedOrder(text) && !ADVICE.test(text));
  if (items.length > 0) return `${items.join('; ')}.`;
  const sentences = tellingSentences(reply).filter(({ text }) => !text.endsWith(':'));
  return (
    (
      sentences.find(({ heading }) => LEFT_HEADING.test(heading)) ??
      sentences.find(
        ({ text, heading }) => LEFT.test(text) && !PROBLEM_HEADING.test(heading) && !CAUSE_HEADING.test(heading),
      )
    )?.text ?? ''
  );
}
