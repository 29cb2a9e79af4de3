/** Judges from their words whether a later note contradicts an earlier one. A wrong yes only recalls both together. */

import { categoryOf, TOOL_GROUPS } from '../text/known-tools';
import { standardTerm } from '../text/synonyms';
import { terms, words } from '../text/words';
import { changesValue, countAgreed, phrasesOf, statementOf, type Phrase, type Statement } from './statement';

/** The share of a denied phrase that the other note must affirm, and of two notes' subjects that must be the same. */
const MIN_SHARE = 0.6;
const ANNOUNCES_CHANGE = /\b(?:now|instead|going forward|no longer|(?:mov|switch|migrat|chang|upgrad)(?:ed|ing))\b/i;

/** A text, read once for any number of comparisons. */
export interface Position {
  statement: Statement;
  denials: Phrase[];
  /** The well-known tools that it affirms, as terms, by the choice that each is an option of. */
  choices: Map<string, string[]>;
  announcesChange: boolean;
}

export function positionOf(text: string): Position {
  const phrases = phrasesOf(text);
  const statement = statementOf(text, phrases);
  const choices = new Map<string, string[]>();
  for (const word of words(text)) {
    const choice = categoryOf(word);
    const tool = choice && standardTerm(terms(word).at(-1) ?? '');
    if (tool && statement.get(tool)?.denied === false) choices.set(choice, [...(choices.get(choice) ?? []), tool]);
  }
  const denials = phrases.filter(({ stance, claims }) => stance !== 'affirmed' && claims.length > 0);
  return { statement, denials, choices, announcesChange: ANNOUNCES_CHANGE.test(text) };
}

/** The tools that compete with those that a position affirms. */
export function rivalsOf({ choices }: Position): string[] {
  return TOOL_GROUPS.flatMap(({ choice, names }) => (choice && choices.has(choice) ? names.split(' ') : []));
}

export function contradicts(later: Position, earlier: Position): boolean {
  return (
    rulesOut(later, earlier) ||
    rulesOut(earlier, later) ||
    choosesRival(later, earlier) ||
    changesDetail(later, earlier)
  );
}

/** "Not pnpm" rules out "run pnpm install". One ordinary word counts only if the notes have more in common. */
function rulesOut({ denials, statement: own }: Position, { statement }: Position): boolean {
  return denials.some(({ stance, claims }) => {
    const affirmed = claims.filter(([term]) => own.get(term)?.denied && statement.get(term)?.denied === false);
    if (stance === 'replaced' && affirmed.some(([, { value }]) => value)) return true;
    if (affirmed.length < claims.length * MIN_SHARE) return false;
    return stance === 'replaced' || affirmed.length > 1 || affirmed[0]?.[1].value || countAgreed(own, statement) > 0;
  });
}

/** Two rival tools may serve two purposes, so the notes must share a subject, or one must name none. */
function choosesRival(later: Position, earlier: Position): boolean {
  const hasRival = [...earlier.choices].some(([choice, tools]) =>
    later.choices.get(choice)?.every((tool) => !tools.includes(tool)),
  );
  if (!hasRival) return false;
  const namesNoSubject = ({ statement }: Position) => [...statement.values()].every(({ value }) => value);
  return (
    later.announcesChange ||
    countAgreed(later.statement, earlier.statement) > 0 ||
    [later, earlier].some(namesNoSubject)
  );
}

/** The same subject with another value, or the same sentence with one other word. */
function changesDetail({ statement: a, announcesChange }: Position, { statement: b }: Position): boolean {
  const agreed = countAgreed(a, b);
  if (agreed === 0) return false;
  if (!changesValue(a, b)) {
    // In a plain sentence the last word says what is so, and the others say what it is about.
    const endsDiffer = !b.has([...a.keys()].at(-1) ?? '') && !a.has([...b.keys()].at(-1) ?? '');
    return a.size === agreed + 1 && b.size === agreed + 1 && (announcesChange || (endsDiffer && agreed > 1));
  }
  const otherWords = (own: Statement, other: Statement) =>
    [...own].filter(([term, { value }]) => !value && !other.has(term)).length;
  const unshared = [otherWords(a, b), otherWords(b, a)];
  // Notes that each have a word of their own, as "staging" and "production", are about two things.
  if (Math.min(...unshared) > 0 && !announcesChange) return false;
  return agreed >= (agreed + (announcesChange ? Math.min(...unshared) : Math.max(...unshared) / 2)) * MIN_SHARE;
}
