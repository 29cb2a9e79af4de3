import { terms } from '../text/words';

const DENIAL = /\b(?:not|no|never|without|avoid|instead of|rather than)\b|n['’]t\b/i;
const CLAUSE_END = /[,;:!?()\n]|\.(?=\s|$)|\s(?:but|and use)\s/i;
/** Words that give a rule its force and say nothing of its subject. */
const EMPTY = new Set(terms('always never must should please use prefer avoid instead rather project repo repository'));
const SAID_SHARE = 0.8;

/** A text's terms, each with whether its clause denies it: "pnpm, not npm" is then unlike "npm, not pnpm". */
export type Claims = ReadonlyMap<string, boolean>;

export function claimsOf(text: string): Claims {
  const claims = new Map<string, boolean>();
  for (const clause of text.split(CLAUSE_END)) {
    const denial = DENIAL.exec(clause)?.index ?? clause.length;
    for (const term of terms(clause.slice(denial))) if (!claims.has(term)) claims.set(term, true);
    for (const term of terms(clause.slice(0, denial))) claims.set(term, false);
  }
  for (const term of EMPTY) claims.delete(term);
  return claims;
}

/** Whether one text says nearly all that another does, with every number the same and nothing turned round. */
export function says(text: Claims, other: Claims, share = SAID_SHARE): boolean {
  let shared = 0;
  for (const [term, denied] of other) {
    if (text.get(term) === denied) shared++;
    else if (text.has(term) || /\d/.test(term)) return false;
  }
  return shared > 0 && shared >= other.size * share;
}
