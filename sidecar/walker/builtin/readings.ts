/** Reduces a sentence to sets of terms, by which it is compared with another. */

import { claimsOf, countShared } from '../../notes/same-subject';
import { categoryOf } from '../../text/known-tools';
import { standardTerm } from '../../text/synonyms';
import { terms, termsOfWord, words } from '../../text/words';
import { anyOf } from './phrases';
import { maskQuotations } from './sentences';

/** What a text is about, and what it says of that. All sets hold standard terms. */
export interface Reading {
  text: string;
  isStatement: boolean;
  isBan: boolean;
  /** It has one clause, so nothing else is lost when it ends. */
  isSingle: boolean;
  all: Set<string>;
  denied: Set<string>;
  /** The terms before any "for", "in" or "when". */
  main: Set<string>;
  /** The terms after that. */
  scope: Set<string>;
  /** Its numbers, and the tools with known rivals that it asks for. */
  values: Set<string>;
  /** Its terms without the values. A tool leaves the choice that it is an option of, such as "package manager". */
  topic: Set<string>;
  /** The tools, products and code that it names, and the object of "use". */
  names: Set<string>;
  /** What it says is being given up. */
  dropped: Set<string>;
}

/** Verbs of choosing and changing, which say nothing of what is chosen. */
const CHANGE_TERMS = new Set(
  terms(`move switch upgrade downgrade decide go stick want like forward rule longer anymore stop drop ever
    forget actually still make sure thing need let honestly i'd ensure`).map(standardTerm),
);
/** Removed as a word, since its stem is also that of "migrations". */
const MIGRATE = /\bmigrat(?:e|ed|ing)\b/gi;
const REASON = / because | since |, (?:it|they|that)(?:'s|s|'re| is| are) |, too | [-—–] /i;
const SCOPE_START = / (?:for|in|on|when|whenever|before|after|inside|under) (?!now on)/i;
export const GIVEN_UP = new RegExp(
  `\\b${anyOf(`(?:forget|drop|scrap|ignore|remove|delete|disregard)(?: about)? (?:the|that|my|our)(?= .{2,40} (?:rule|convention|policy|note)\\b),
    (?:forget|drop|scrap|ignore|disregard) (?:the rule|what i said) (?:about|on), we(?:'re| are|'ve| have)? dropp(?:ing|ed), stop(?:ped)? using,
    no longer (?:use|using), (?:don't|do not) use(?= \\S+ any ?more), (?:moved|moving|switched|switching|migrated|migrating) (?:away from|from|off(?: of)?),
    instead of, (?<=use \\S+,? )not`)} ((?:(?!to |for |in |on |any ?more)[^\\s,;]+ ?){1,4})`,
  'i',
);

export const termsOf = (text: string) =>
  new Set(
    [...claimsOf(text.replaceAll(MIGRATE, '')).keys()].map(standardTerm).filter((term) => !CHANGE_TERMS.has(term)),
  );
export const within = (part: Set<string>, whole: Set<string>) => countShared(part, whole) === part.size;
export const equal = (a: Set<string>, b: Set<string>) => a.size === b.size && within(a, b);
export const without = (set: Set<string>, other: Set<string>) => new Set([...set].filter((term) => !other.has(term)));

export function read(text: string, isStatement: boolean): Reading {
  const claim = text.split(REASON)[0] ?? '';
  const scopeStart = SCOPE_START.exec(claim)?.index ?? claim.length;
  const dropped = termsOf(GIVEN_UP.exec(text)?.[1] ?? '');
  const denied = new Set([...claimsOf(claim)].flatMap(([term, isDenied]) => (isDenied ? standardTerm(term) : [])));
  const [values, names, topic] = [
    new Set<string>(),
    termsOf(/\bus(?:e|es|ing) (\S+)/i.exec(claim)?.[1] ?? ''),
    termsOf(claim),
  ];
  for (const [index, word] of words(claim).entries()) {
    const [own, choice] = [termsOfWord(word).map(standardTerm), categoryOf(word)];
    const whole = own.at(-1) ?? word;
    if (choice !== undefined || (index > 0 && /\p{Lu}\p{L}|\p{L}[_/.]\p{L}/u.test(word) && own.length > 0))
      names.add(whole);
    if (choice === undefined && !/^\d/.test(word)) continue;
    for (const term of own) topic.delete(term);
    if (choice !== undefined) topic.add(`(${choice})`);
    if (!denied.has(whole) && !dropped.has(whole)) values.add(choice === undefined ? word : whole);
  }
  return {
    text,
    isStatement,
    isBan:
      /^(?:[^,]{0,40},? )??(?:never|don't|do not|avoid|no|stop|must not|shouldn't|should not|i(?: want|'d like) to avoid|(?:i|we) (?:don't|do not|never|shouldn't))\b/i.test(
        claim,
      ) && !/^[^,]*, (?:not|never) /.test(claim),
    isSingle: !/[;:] |\. \S|,? and \w+ \w+ \w/.test(maskQuotations(claim)),
    all: termsOf(claim),
    denied,
    main: termsOf(claim.slice(0, scopeStart)),
    scope: termsOf(claim.slice(scopeStart).split(/[,.;] /)[0] ?? ''),
    values,
    topic,
    names,
    dropped,
  };
}
