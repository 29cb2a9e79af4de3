/**
 * Compares notes by their words: whether two are on the same subject, and whether one restates or contradicts
 * another. Nothing here is stored, so it may be tuned, unlike the sketches in `sketch.ts`.
 */

import { STATEMENT_KINDS } from '../protocol/kinds';
import { terms } from '../text/words';

/** Words that give a rule its force or reach, and say nothing of its subject. */
export const FILLER_WORDS = 'always never must should please use prefer avoid instead rather project repo repository';
const FILLER_TERMS = new Set(terms(FILLER_WORDS));
const NON_SUBJECT_TERMS = new Set(terms(`${FILLER_WORDS} ${STATEMENT_KINDS.join(' ')} rule policy convention`));

/** Two sets overlap when they share `minTerms` terms, and `minShare` of the smaller set. */
export interface OverlapThreshold {
  minTerms: number;
  minShare: number;
}

const NAME_OVERLAP: OverlapThreshold = { minTerms: 2, minShare: 0.6 };
const BODY_OVERLAP: OverlapThreshold = { minTerms: 3, minShare: 0.5 };
const MIN_RESTATED_SHARE = 0.8;

const NEGATING_WORDS = 'not|no|never|without|avoid';
/** Makes a whole text negative. */
const NEGATION = new RegExp(`\\b(?:${NEGATING_WORDS}|stop(?:ped)?)\\b|n['’]t\\b`, 'i');
/** Denies the rest of its clause. */
const DENIAL = new RegExp(`\\b(?:${NEGATING_WORDS}|instead of|rather than)\\b|n['’]t\\b`, 'i');
const CLAUSE_END = /[,;:!?()\n]|\.(?=\s|$)|\s(?:but|and use)\s/i;

export function countShared(a: Iterable<string>, b: Pick<ReadonlySet<string>, 'has'>): number {
  let count = 0;
  for (const term of a) if (b.has(term)) count += 1;
  return count;
}

export function overlaps(
  a: ReadonlySet<string>,
  b: ReadonlySet<string>,
  { minTerms, minShare }: OverlapThreshold,
): boolean {
  return countShared(a, b) >= Math.max(minTerms, Math.min(a.size, b.size) * minShare);
}

/** The terms that say what a note is about. */
export interface NoteSubject {
  name: ReadonlySet<string>;
  body: ReadonlySet<string>;
}

export function subjectOfNote({ name, body }: { name: string; body: string }): NoteSubject {
  const subjectTerms = (text: string) => new Set(terms(text).filter((term) => !NON_SUBJECT_TERMS.has(term)));
  return { name: subjectTerms(name), body: subjectTerms(body) };
}

/** True when the names, or the bodies, have enough terms in common. The two notes need not agree. */
export function sameSubject(a: NoteSubject, b: NoteSubject): boolean {
  return overlaps(a.name, b.name, NAME_OVERLAP) || overlaps(a.body, b.body, BODY_OVERLAP);
}

/** A text's terms, each mapped to whether its clause denies it. "pnpm, not npm" thus differs from "npm, not pnpm". */
export type TermClaims = ReadonlyMap<string, boolean>;

export function claimsOf(text: string): TermClaims {
  const claims = new Map<string, boolean>();
  for (const clause of text.split(CLAUSE_END)) {
    const denialStart = DENIAL.exec(clause)?.index ?? clause.length;
    for (const term of terms(clause.slice(denialStart))) if (!claims.has(term)) claims.set(term, true);
    for (const term of terms(clause.slice(0, denialStart))) claims.set(term, false);
  }
  for (const term of FILLER_TERMS) claims.delete(term);
  return claims;
}

/** True when `text` makes at least `minShare` of the claims of `original`, has all its numbers and reverses none. */
export function restates(text: TermClaims, original: TermClaims, minShare = MIN_RESTATED_SHARE): boolean {
  let shared = 0;
  for (const [term, denied] of original) {
    if (text.get(term) === denied) shared++;
    else if (text.has(term) || /\d/.test(term)) return false;
  }
  return shared > 0 && shared >= original.size * minShare;
}

/**
 * Guesses whether two texts on one subject contradict each other: only one is negative, or each has a term that the
 * other lacks. Adding detail is no conflict.
 */
export function seemsToConflict(a: string, b: string): boolean {
  const [first, second] = [new Set(terms(a)), new Set(terms(b))];
  return countShared(first, second) < Math.min(first.size, second.size) || NEGATION.test(a) !== NEGATION.test(b);
}
