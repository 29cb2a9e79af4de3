import { termsOfWord, words } from '../../../text/words';
import { claimOf } from '../reading/claim';
import { every, has, opens } from '../reading/phrases';
import { asDigits, categoryOf, countShared, termSet } from '../reading/vocabulary';

/** What a rule is about, apart from what it says about it. */
export interface Subject {
  /** Each term of the subject, with the word to name it by, in the order said. */
  topic: Map<string, string>;
  /** Exact values: numbers, quoted strings, and tools that have rivals. */
  values: Set<string>;
  /** Terms for what the rule turns down: "npm" in "use pnpm, not npm". */
  rejected: Set<string>;
  /** All the terms for what it asks for, values included. */
  wanted: Set<string>;
  /** It only says which thing is used. */
  choice: boolean;
  /** It says in so many words that something has changed. */
  change: boolean;
  /** What comes before the value, in a rule that ends on one: "we deploy to", "the default branch is". */
  stem?: string;
}

const ALTERNATIVE =
  /(?:,? (?:and |but )?\b(?:instead of|rather than|in place of)|(?:,| and| but) (?:not|never)|(?<=\b(?:prefer|favou?r)\b.{1,60}) over|(?<=\b(?:moved|switched|migrated|upgraded|switch|migrate|switching|moving|changed)\b.{0,40}) (?:away )?from) (.{1,60}?)(?= to | for | in |[,;]|\.?$)/i;
const FORBIDS = has("^(?:we |i )?(?:never|don't|do not|avoid|stop(?:ped)?|no|no longer|dropped), must (?:not|never)");
const CHOOSES =
  has(`us(?:e|es|ing), prefer, go(?:ing)? with, stick(?:ing)?, (?:switch|mov|migrat|upgrad|downgrad)(?:e|ed|ing)?,
  (?:we're|are|runs?) (?:now |still )?on, is (?:now )?, chose, picked, dropped`);
const CHANGES = has(
  'now, instead, changed?, moved, switched, raised?, lower(?:ed)?, bump(?:ed)?, upgraded, no longer, any ?more',
);
/** Two of these can both hold, so the thing that is added is part of the subject. */
const ADDS = has('add, include, import, install, export, ignore, contain, incorporate, apply, run, call, edit, touch');
const AFFIX = every(
  has('(?:start|begin|end)(?:s|ing)?(?=.{0,60} with\\b(?! \\\\)), prefix(?:ed|es)?, suffix(?:ed|es)?'),
);
const LITERAL = /`([^`]+)`|(?<!\w)['"]([^'"]{1,40})['"](?!\w)|(?<=with |prefix |suffix )(\w+_|_\w+)(?!\w)/g;
/** Arguments are always those of a function, so saying it makes no other subject. */
const OF_FUNCTIONS = /\bfunction(?:'s)? (?=arg|param)|(?<=arguments|parameters) (?:of|in|to) (?:\w+ )?functions/gi;
const STEM = /^(.{8,80} (?:is|are|to|on|in|at|under)) \S+$/;
const QUOTE_STYLE = /\b(?:single|double)(?= quotes)/i;
/** A scope that takes in everything, and so sets no rule apart from another. */
const EVERYWHERE =
  / (?:in|into|for|on) (?:all )?(?:your|our) (?:(?:daily|development|coding) )?(?:projects?|code|work|workflow|process|tasks)\b/i;
const LEAD_IN = opens('chosen approach, decided to');

const NOT_SUBJECT = termSet(`always never ever use using used prefer preferred like want need go going went stick switch
  switched move moved migrate upgrade upgraded downgrade decided decide chose choose chosen picked agreed make ensure
  sure keep avoid stop stopped longer anymore instead rather still new old every everywhere consistently add include
  included incorporate apply follow set change changed update updated raise lower bump will shall get got put
  project repo repository codebase team code convention rule policy standard practice approach thing things way
  one let's please really also default actually anywhere work working writing write define defining creating letter
  ms second seconds sec minute minutes hour hours day days week weeks character characters chars string dropped
  refrain disregard utilize adopt standard specific entirely workflow process future must focus`);
const SYNONYMS: Record<string, string> = {
  arg: 'argument',
  args: 'argument',
  param: 'argument',
  params: 'argument',
  parameter: 'argument',
  parameters: 'argument',
  db: 'database',
  postgresql: 'postgres',
  indent: 'indentation',
  maximum: 'max',
  prod: 'production',
};

const CACHED_SUBJECTS = 2000;
const cache = new Map<string, Subject>();

/** The result is shared between callers, who must not change it. */
export function subjectOf(rule: string): Subject {
  if (cache.size >= CACHED_SUBJECTS) cache.clear();
  const subject = cache.get(rule) ?? parse(rule);
  cache.set(rule, subject);
  return subject;
}

function parse(rule: string): Subject {
  const claim = claimOf(rule.replace(LEAD_IN, '').replace(EVERYWHERE, ''));
  const alternative = ALTERNATIVE.exec(claim);
  const asked = alternative ? claim.replace(alternative[0], '') : claim;
  const forbids = FORBIDS.test(asked);
  const affix = affixOf(asked);
  const subject: Subject = {
    topic: new Map(),
    values: new Set(),
    rejected: contentTerms(forbids ? asked : (alternative?.[1] ?? '')),
    wanted: contentTerms(forbids ? '' : asked),
    choice: CHOOSES.test(asked) && affix === undefined,
    change: CHANGES.test(claim),
    stem: forbids ? undefined : STEM.exec(asked.replace(/ (?:now|instead)\b/gi, ''))?.[1]?.toLowerCase(),
  };
  const literalsAreValues = affix !== undefined || !(forbids || ADDS.test(asked));
  const rest = asked.replace(LITERAL, (literal: string, ...groups: unknown[]) => {
    // What stands first is what the rule is about, as in "`MAX_SIZE` is 10".
    const leads = groups.find((group) => typeof group === 'number') === 0;
    if (!literalsAreValues || leads || categoryOf(literal.slice(1, -1))) return literal;
    subject.values.add(literal.replace(/[`'"]/g, '').toLowerCase());
    return '';
  });
  const quoteStyle = QUOTE_STYLE.exec(rest)?.[0];
  if (quoteStyle) subject.values.add(quoteStyle);
  const named = affix ? rest.replace(AFFIX, '').replace(/\bnam(?:es?|ing)\b/gi, '') : rest;
  for (const word of words(named.replace(OF_FUNCTIONS, '').replace(QUOTE_STYLE, ''))) addWord(subject, word, forbids);
  if (affix) subject.topic.set(affix, `name ${affix}`);
  return subject;
}

/** "Start names with…" and "use … as a prefix" are one subject, and "end names with…" is another. */
function affixOf(claim: string): 'prefix' | 'suffix' | undefined {
  const word = Array.from(claim.matchAll(AFFIX)).at(-1)?.[0];
  if (word === undefined) return undefined;
  return /^(?:end|suffix)/i.test(word) ? 'suffix' : 'prefix';
}

function addWord(subject: Subject, written: string, forbids: boolean): void {
  const word = canonical(written);
  const category = forbids ? undefined : categoryOf(word);
  if (category !== undefined || /^v?\d/.test(asDigits(word) ?? word)) subject.values.add(asDigits(word) ?? word);
  else {
    const term = termsOfWord(word).at(-1);
    if (term !== undefined && !NOT_SUBJECT.has(term) && !subject.topic.has(term)) subject.topic.set(term, written);
    // A script without spaces gives many terms for one run of text.
    if (/^\p{Lo}/u.test(word)) for (const pair of termsOfWord(word)) subject.topic.set(pair, written);
  }
  for (const part of category?.split(' ') ?? []) subject.topic.set(termsOfWord(part)[0] ?? part, part);
}

function canonical(word: string): string {
  const lower = word.toLowerCase();
  return Object.hasOwn(SYNONYMS, lower) ? (SYNONYMS[lower] ?? lower) : categoryOf(lower) ? lower : word;
}

function contentTerms(text: string): Set<string> {
  const found = words(text).flatMap((word) => termsOfWord(canonical(word)).slice(-1));
  return new Set(found.filter((term) => !NOT_SUBJECT.has(term)));
}

/** Whether a later rule is on the subject of an earlier one, so that the two should not both stand. */
export function sameSubject(earlier: Subject, later: Subject): boolean {
  const shared = countShared(new Set(earlier.topic.keys()), new Set(later.topic.keys()));
  const [fewer, more] = [
    Math.min(earlier.topic.size, later.topic.size),
    Math.max(earlier.topic.size, later.topic.size),
  ];
  if (shared > 0 && shared === more) return true;
  if (later.stem !== undefined && later.stem === earlier.stem && (later.change || later.stem.endsWith(' is')))
    return true;
  if (overturns(later, earlier) || overturns(earlier, later)) return true;
  if (shared === 0 || shared < fewer || isAffix(earlier) || isAffix(later)) return false;
  // From here on, one topic lies within the other.
  if (fewer / more >= 0.75) return true;
  if (!later.change || later.topic.size > earlier.topic.size) return false;
  if (earlier.choice && later.choice && countShared(earlier.values, later.values) > 0) return true;
  return hasNumber(earlier) && hasNumber(later) && fewer / more >= 0.5;
}

/** Whether one rule turns down the very thing that the other asks for, in the same place or everywhere. */
function overturns(rule: Subject, other: Subject): boolean {
  if (rule.rejected.size === 0 || countShared(rule.rejected, other.wanted) < rule.rejected.size) return false;
  const rest = [...other.wanted].filter((term) => !rule.rejected.has(term) && !/^\d/.test(term));
  if (rest.length === 0) return rule.wanted.size <= 2;
  return rest.every((term) => rule.wanted.has(term)) || (other.choice && rule.choice && rule.wanted.size <= 1);
}

function isAffix({ topic }: Subject): boolean {
  return topic.has('prefix') || topic.has('suffix');
}

function hasNumber({ values }: Subject): boolean {
  return [...values].some((value) => /^\d/.test(value));
}
