import { countShared, FILLER_WORDS } from '../../../notes/same-subject';
import { categoryOf } from '../../../text/known-tools';
import { standardWord } from '../../../text/synonyms';
import { termsOfWord, words } from '../../../text/words';
import { claimOf } from '../reading/claim';
import { memoised } from '../reading/memo';
import { every, has } from '../reading/phrases';
import { asDigits, termSet } from '../reading/vocabulary';

/** What a rule is about, apart from what it says about it. */
export interface ParsedRule {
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
  /** Whether it is against its subject, as "never" and "avoid" are. */
  forbids: boolean;
  /** The terms of the topic that say where or when it holds, leaving out those that come to "always". */
  scope: Set<string>;
  /** The other terms of the topic: the thing itself. */
  core: Set<string>;
  /** What a choice is for: "error tracking". */
  purpose?: string;
}

const ALTERNATIVE =
  /(?:,? (?:and |but )?\b(?:instead of|rather than|in place of)|(?:,| and| but) (?:not|never)| over(?<=\b(?:prefer|favou?r|chose|picked)\b.{1,65})| (?:away )?from(?<=\b(?:moved|switched|migrated|upgraded|switch|migrate|switching|moving|changed)\b.{1,50})) (.{1,60}?)(?= to | for | in |[,;]|\.?$)/i;
const FORBIDS =
  has(`^(?:we |i )?(?:always )?(?:never|don't|do not|avoid|stop(?:ped)?|no|no longer|dropped|refrain|disregard),
  (?:must|should) (?:not|never), (?:is|are) (?:not allowed|forbidden|banned)`);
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
const STEM = /^(.{6,80} (?:is|are|to|on|in|at|under|by|through|via|from)) \S+$/;
const QUOTE_STYLE = /\b(?:single|double)(?= quotes)/i;
/** A scope that takes in everything, and so sets no rule apart from another. */
const EVERYWHERE =
  / (?:in|into|for|on) (?:all )?(?:your|our) (?:(?:daily|development|coding) )?(?:projects?|code|work|workflow|process|tasks)\b/i;
const LEAD_IN = /^(?:chosen approach|decided to|rule for(?= `)|(?:in addition to|besides|apart from) [^,]{3,40},)/i;
/** Where the thing that a rule is about ends, and the place or occasion for it begins. */
const SCOPE =
  / (?:in|into|for|on|with|when(?:ever)?|while|before|after|during|as|at|to|of|is|are|no more than|only) (?<=\w{3}.{3,})/i;
/** Occasions that come to "always". */
const ANY_OCCASION = termSet(`start begin exist develop development daily task time part colleague local single possible
  mandatory required forbidden banned allowed python javascript typescript java rust ruby manage dependency isolate`);
const PURPOSE = / for (.+)/i;

const NOT_SUBJECT = termSet(`${FILLER_WORDS} ever using used preferred like want need go going went stick switch
  switched move moved migrate upgrade upgraded downgrade decided decide chose choose chosen picked agreed make ensure
  sure keep stop stopped longer anymore still new old every everywhere consistently add include
  included incorporate apply follow set change changed update updated raise lower bump will shall get got put
  codebase team code convention rule policy standard practice approach thing things way
  one let's really also default actually anywhere work working writing write define defining creating letter
  ms second seconds sec minute minutes hour hours day days week weeks character characters chars string dropped
  refrain disregard utilize adopt standard specific entirely workflow process future focus remember settled`);

export const subjectOf = memoised(parse);

function parse(rule: string): ParsedRule {
  const plain = rule
    .replace(LEAD_IN, '')
    .replace(EVERYWHERE, '')
    .replace(/\b(?:venv|virtualenv)s?\b/i, 'virtual environment');
  const claim = claimOf(plain.trim());
  const alternative = ALTERNATIVE.exec(claim);
  const asked = alternative ? claim.replace(alternative[0], '') : claim;
  const forbids = FORBIDS.test(asked);
  const affix = affixOf(asked);
  const subject: ParsedRule = {
    topic: new Map(),
    values: new Set(),
    rejected: contentTerms(forbids ? asked : (alternative?.[1] ?? '')),
    wanted: contentTerms(forbids ? '' : asked),
    choice: CHOOSES.test(asked) && affix === undefined,
    change: CHANGES.test(claim),
    stem: forbids ? undefined : STEM.exec(asked.replace(/ (?:now|instead)\b/gi, ''))?.[1]?.toLowerCase(),
    forbids,
    ...coreAndScope(asked),
    purpose: [...contentTerms(PURPOSE.exec(asked)?.[1] ?? '')].join(' ') || undefined,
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
  const otherTabs = !subject.choice && !/indent|\d spaces/i.test(asked);
  const named = affix ? rest.replace(AFFIX, '').replace(/\bnam(?:es?|ing)\b/gi, '') : rest;
  for (const word of words(
    named
      .replace(OF_FUNCTIONS, '')
      .replace(/ one\.?$/, '')
      .replace(QUOTE_STYLE, ''),
  ))
    addWord(subject, word, !forbids && !(otherTabs && /^(?:tabs|spaces)$/i.test(word)));
  if (affix) subject.topic.set(affix, `name ${affix}`);
  return subject;
}

function coreAndScope(claim: string): Pick<ParsedRule, 'core' | 'scope'> {
  const text = claim.replace(/\b(?:the )?use of\b|\bto use\b/gi, 'use');
  const at = SCOPE.exec(text)?.index ?? text.length;
  const scope = [...contentTerms(text.slice(at))].filter((term) => !ANY_OCCASION.has(term));
  return { core: contentTerms(text.slice(0, at)), scope: new Set(scope) };
}

/** "Start names with…" and "use … as a prefix" are one subject, and "end names with…" is another. */
function affixOf(claim: string): 'prefix' | 'suffix' | undefined {
  const word = Array.from(claim.matchAll(AFFIX)).at(-1)?.[0];
  if (word === undefined) return undefined;
  return /^(?:end|suffix)/i.test(word) ? 'suffix' : 'prefix';
}

function addWord(subject: ParsedRule, written: string, mayBeChoice: boolean): void {
  const word = canonical(written);
  const category = mayBeChoice ? categoryOf(word) : undefined;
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
  return standardWord(word) ?? (categoryOf(lower) ? lower : word);
}

function contentTerms(text: string): Set<string> {
  const found = words(text).flatMap((word) => termsOfWord(canonical(word)).slice(-1));
  return new Set(found.filter((term) => !NOT_SUBJECT.has(term)));
}

/** Whether a later rule is on the subject of an earlier one, so that the two should not both stand. */
export function supersedes(earlier: ParsedRule, later: ParsedRule): boolean {
  const shared = countShared(earlier.topic.keys(), later.topic);
  const [fewer, more] = [
    Math.min(earlier.topic.size, later.topic.size),
    Math.max(earlier.topic.size, later.topic.size),
  ];
  if (shared > 0 && shared === more) return true;
  if (later.stem !== undefined && later.stem === earlier.stem && (later.change || later.stem.endsWith(' is')))
    return true;
  if (overturns(later, earlier) || overturns(earlier, later) || coversSameThing(earlier, later)) return true;
  if (later.change && earlier.choice && later.choice && later.purpose && later.purpose === earlier.purpose) return true;
  if (shared === 0 || shared < fewer || isAffix(earlier) || isAffix(later)) return false;
  // From here on, one topic lies within the other.
  if (fewer / more >= 0.75) return true;
  if (!later.change || later.topic.size > earlier.topic.size) return false;
  if (earlier.choice && later.choice && countShared(earlier.values, later.values) > 0) return true;
  return hasNumber(earlier) && hasNumber(later) && fewer / more >= 0.5;
}

/** Whether two rules speak for or against one thing, and the later holds wherever the earlier did. */
function coversSameThing(earlier: ParsedRule, later: ParsedRule): boolean {
  const { core, scope } = later;
  if (core.size === 0 || core.size !== earlier.core.size || countShared(core, earlier.core) < core.size) return false;
  const reversed = earlier.forbids !== later.forbids;
  if (isAffix(earlier) || isAffix(later) || later.values.size > 0 || (earlier.values.size > 0 && !reversed))
    return false;
  return countShared(scope, earlier.scope) === scope.size && (reversed || scope.size === earlier.scope.size);
}

/** Whether one rule turns down the very thing that the other asks for, in the same place or everywhere. */
function overturns(rule: ParsedRule, other: ParsedRule): boolean {
  if (rule.rejected.size === 0 || countShared(rule.rejected, other.wanted) < rule.rejected.size) return false;
  const rest = [...other.wanted].filter((term) => !rule.rejected.has(term) && !/^\d/.test(term));
  if (rest.length === 0) return rule.wanted.size <= 2;
  return rest.every((term) => rule.wanted.has(term)) || (other.choice && rule.choice && rule.wanted.size <= 1);
}

function isAffix({ topic }: ParsedRule): boolean {
  return topic.has('prefix') || topic.has('suffix');
}

function hasNumber({ values }: ParsedRule): boolean {
  return [...values].some((value) => /^\d/.test(value));
}
