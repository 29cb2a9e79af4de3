/**
 * Reads what a text states, and compares two statements. Tombstones store hashes of these claims, so a change to how a
 * text is read makes the notes that were forgotten before it harder to recognise.
 */

import { TOOL_GROUPS } from '../text/known-tools';
import { standardTerm } from '../text/synonyms';
import { termsOfWord, words } from '../text/words';
import { FILLER_WORDS } from './same-subject';

export interface Claim {
  denied: boolean;
  /** A number, a proper name, an identifier or a well-known tool: with another one, it is another statement. */
  value: boolean;
}

/** A text's claims, by term. */
export type Statement = ReadonlyMap<string, Claim>;

/** A run of words that is affirmed, ruled out ("never X"), or passed over for something else ("instead of X"). */
export interface Phrase {
  stance: 'affirmed' | 'denied' | 'replaced';
  claims: [term: string, claim: Claim][];
}

const MIN_SAME_SHARE = 0.8;

const termsOf = (word: string) => termsOfWord(word).map(standardTerm);
const EMPHASIS_WORDS = 'still currently really actually definitely indeed anymore';
const FILLER_TERMS = new Set(words(`${FILLER_WORDS} ${EMPHASIS_WORDS}`).flatMap(termsOf));
const ROLE_TERMS = new Map(
  TOOL_GROUPS.flatMap(({ names, role = '' }) => names.split(' ').map((name) => [name, words(role).flatMap(termsOf)])),
);

/** Words that lead up to a statement, and are no part of it. */
const FRAMING =
  /\b(?:from now on|going forward|(?:remember|note) that|the (?:user|person|team) (?:prefers|wants|decided|asked|said)|we(?:['’]ve| have)? (?:decided|agreed|chose)|(?:moved|switched|migrated)(?= to\b))\b/gi;
const CLAUSE_END = /[,;:!?()\n—]|\.(?=\s|$)|\s(?:but|and use|so)\s/i;
const REPLACED =
  /\b(?:instead of|rather than|in place of|(?:mov|switch|migrat|chang|upgrad)\w+ (?:away )?(?:from|off)|(?:dropp|replac|ditch)(?:ed|ing)|(?:stop(?:ped)?|no longer|never|not|\w+n['’]t) us(?:e|es|ing)|no more|(?<!\b(?:do|does|did|is|are|was|were|must|should|will|can|may|has|have) )not)\b/;
const DENIED = /\b(?:not|no longer|no|never|without|avoid|cannot|\w+n['’]t)\b/;
const STANCE = new RegExp(`(${REPLACED.source})|${DENIED.source}`, 'i');
const REPLACED_END = /\b(?:to|with|by|for|in|on|when|because)\b/i;
/** Follows the thing that it rules out. */
const GIVEN_UP =
  /\b(?:is|are|was|were|has been|have been) (?:now )?(?:deprecated|banned|forbidden|replaced|dropped|(?:no longer|not|never) (?:used|allowed))\b/i;
/** Stop words that decide what a statement means. Each is joined to the term after it. */
const QUALIFIER = /^(?:before|after|only|above|below|under|until)$/i;

export const sentencesOf = (text: string) => text.split(/(?<=\n|[.!?]\s|。)/);

export function phrasesOf(text: string): Phrase[] {
  return sentencesOf(text).flatMap((sentence) => {
    const [opening] = words(sentence);
    return sentence
      .replace(FRAMING, ' ')
      .split(CLAUSE_END)
      .flatMap(splitByStance)
      .map(([stance, part]) => ({ stance, claims: claimsIn(part, stance !== 'affirmed', opening) }));
  });
}

function splitByStance(clause: string): [Phrase['stance'], string][] {
  const givenUp = GIVEN_UP.exec(clause);
  const found = givenUp ?? STANCE.exec(clause);
  if (!found) return [['affirmed', clause]];
  const [before, after] = [clause.slice(0, found.index), clause.slice(found.index + found[0].length)];
  const end = found[1] === undefined ? after.length : (REPLACED_END.exec(after)?.index ?? after.length);
  return [
    [givenUp ? 'replaced' : 'affirmed', before],
    [givenUp ? 'affirmed' : found[1] === undefined ? 'denied' : 'replaced', after.slice(0, end)],
    ['affirmed', after.slice(end)],
  ];
}

/** `opening` is the first word of the sentence, whose capital letter does not make it a name. */
function claimsIn(part: string, denied: boolean, opening?: string): Phrase['claims'] {
  const claims: Phrase['claims'] = [];
  let qualifier = '';
  for (const word of words(part)) {
    if (QUALIFIER.test(word)) qualifier = word.toLowerCase();
    const value = /[\d_./\\]|.\p{Lu}/u.test(word) || (word !== opening && /^\p{Lu}/u.test(word)) || isKnownTool(word);
    for (const term of termsOf(word).filter((one) => !FILLER_TERMS.has(one))) {
      claims.push([term, { denied, value }]);
      if (qualifier) claims.push([`${qualifier} ${term}`, { denied, value: true }]);
      qualifier = '';
    }
  }
  return claims;
}

const isKnownTool = (word: string) => ROLE_TERMS.has(word.toLowerCase());

/** A tool's role is left out, so "the database is Postgres" states what "we use Postgres" does. */
export function statementOf(text: string, phrases = phrasesOf(text)): Statement {
  const statement = new Map<string, Claim>();
  for (const [term, claim] of phrases.flatMap(({ claims }) => claims)) {
    const { denied, value } = statement.get(term) ?? claim;
    statement.set(term, { denied: denied && claim.denied, value: value || claim.value });
  }
  for (const word of words(text)) for (const role of ROLE_TERMS.get(word.toLowerCase()) ?? []) statement.delete(role);
  return statement;
}

/** How many claims two statements both make. */
export function countAgreed(a: Statement, b: Statement): number {
  let count = 0;
  for (const [term, { denied }] of a) if (b.get(term)?.denied === denied) count++;
  return count;
}

/** True when one statement denies a term that the other affirms. */
export function reverses(a: Statement, b: Statement): boolean {
  return [...a].some(([term, { denied }]) => b.get(term)?.denied === !denied);
}

function addsValue(a: Statement, b: Statement): boolean {
  return [...a].some(([term, { value, denied }]) => value && !denied && b.get(term)?.denied !== false);
}

/** True when each statement affirms a value that the other does not, as "port 8000" and "port 9000" do. */
export function changesValue(a: Statement, b: Statement): boolean {
  return addsValue(a, b) && addsValue(b, a);
}

/** True when `whole` makes every claim of `part`. */
export function includes(whole: Statement, part: Statement): boolean {
  return part.size > 0 && countAgreed(part, whole) === part.size;
}

/** True when two statements say the same. One may have a few more words, but no other value. */
export function sameStatement(a: Statement, b: Statement): boolean {
  const [shorter, longer] = a.size <= b.size ? [a, b] : [b, a];
  return includes(longer, shorter) && shorter.size >= longer.size * MIN_SAME_SHARE && !addsValue(longer, shorter);
}
