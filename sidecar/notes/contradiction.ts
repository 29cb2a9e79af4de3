/** Judges from their words whether a later note contradicts an earlier one. A wrong yes only recalls both together. */

import { categoryOf, SUBCOMMANDS, TOOL_GROUPS } from '../text/known-tools';
import { standardTerm } from '../text/synonyms';
import { terms, words } from '../text/words';
import { changesValue, countAgreed, phrasesOf, statementOf, type Phrase, type Statement } from './statement';

/** The share of a denied phrase that the other note must affirm. */
const MIN_AFFIRMED_SHARE = 0.6;
/** The share of the shorter note that two notes on one subject agree on. */
const MIN_SUBJECT_SHARE = 0.5;
/** A statement of this many claims makes one point. A longer one may deny or name a thing in passing. */
const MAX_TERSE_CLAIMS = 5;
const ANNOUNCES_CHANGE =
  /\b(?:now|instead(?! of)|going forward|no longer|(?:mov|switch|migrat|chang|upgrad)(?:ed|ing) (?:to|from|off|away))\b/i;

/** A text, read once for any number of comparisons. */
export interface Position {
  statement: Statement;
  denials: Phrase[];
  /** The well-known tools that it affirms, as terms, by the choice that each is an option of. */
  choices: Map<string, string[]>;
  /** The terms of its subcommands, if it names tools only with one, as in "use npm publish". */
  onlyFor: string[];
  announcesChange: boolean;
}

export function positionOf(text: string): Position {
  const phrases = phrasesOf(text);
  const statement = statementOf(text, phrases);
  const choices = new Map<string, string[]>();
  const all = words(text);
  for (const word of all) {
    const choice = categoryOf(word);
    const tool = choice && standardTerm(terms(word).at(-1) ?? '');
    if (tool && statement.get(tool)?.denied === false) choices.set(choice, [...(choices.get(choice) ?? []), tool]);
  }
  const denials = phrases.filter(({ stance, claims }) => stance !== 'affirmed' && claims.length > 0);
  const afterTools = all.flatMap((word, at) => (categoryOf(word) ? (all[at + 1] ?? '') : []));
  const onlyFor = afterTools.every((word) => SUBCOMMANDS.includes(word))
    ? terms(afterTools.join(' ')).map(standardTerm)
    : [];
  return { statement, denials, choices, onlyFor, announcesChange: ANNOUNCES_CHANGE.test(text) };
}

/** The tools that compete with those that a position affirms. */
export function rivalsOf({ choices }: Position): string[] {
  return TOOL_GROUPS.flatMap(({ choice, names }) => (choice && choices.has(choice) ? names.split(' ') : []));
}

export function contradicts(later: Position, earlier: Position): boolean {
  const liftsBan = (isTerse(later) || later.announcesChange) && rulesOut(earlier, later);
  const overrules = !isForOtherCommand(later, earlier) && (rulesOut(later, earlier) || choosesRival(later, earlier));
  return liftsBan || overrules || changesDetail(later, earlier);
}

const isTerse = ({ statement }: Position) => statement.size <= MAX_TERSE_CLAIMS;
const namesNoSubject = ({ statement }: Position) => [...statement.values()].every(({ value }) => value);

/** "Use npm publish, not bun publish" says nothing of "run `bun verify`". */
function isForOtherCommand({ onlyFor }: Position, earlier: Position): boolean {
  return onlyFor.length > 0 && !namesNoSubject(earlier) && !onlyFor.some((term) => earlier.statement.has(term));
}

function shareSubject({ statement: a }: Position, { statement: b }: Position): boolean {
  return countAgreed(a, b) >= Math.max(1, Math.min(a.size, b.size) * MIN_SUBJECT_SHARE);
}

/** "Not pnpm" rules out "run pnpm install". */
function rulesOut(own: Position, other: Position): boolean {
  const tools = new Set([...other.choices.values()].flat());
  return own.denials.some(({ stance, claims: all }) => {
    // In "date-fns instead of date-utils", "date" is not denied.
    const claims = all.filter(([term]) => own.statement.get(term)?.denied);
    const affirmed = claims.filter(([term]) => other.statement.get(term)?.denied === false);
    if (stance === 'replaced' && tools.has(affirmed[0]?.[0] ?? '') && affirmed[0] === claims[0]) return true;
    if (affirmed.length < Math.max(1, claims.length * MIN_AFFIRMED_SHARE)) return false;
    const isName = affirmed.some(([, { value }]) => value);
    if (stance === 'replaced' && (isName || isTerse(own) || own.announcesChange)) return true;
    const isMainPoint = claims.length >= own.statement.size * MIN_SUBJECT_SHARE;
    return (isMainPoint && (isName || affirmed.length > 1)) || shareSubject(own, other);
  });
}

/** Two rival tools may serve two purposes, so the notes must share a subject, or one must name none. */
function choosesRival(later: Position, earlier: Position): boolean {
  const hasRival = [...earlier.choices].some(([choice, tools]) =>
    later.choices.get(choice)?.every((tool) => !tools.includes(tool)),
  );
  if (!hasRival) return false;
  const sharesWord = isTerse(later) && countAgreed(later.statement, earlier.statement) > 0;
  return later.announcesChange || sharesWord || shareSubject(later, earlier) || [later, earlier].some(namesNoSubject);
}

/** The same subject with another value, or the same sentence with one other word. */
function changesDetail(later: Position, earlier: Position): boolean {
  const [{ statement: a, announcesChange }, { statement: b }] = [later, earlier];
  if (!shareSubject(later, earlier)) return false;
  // An ordinary word of its own, as in "the admin server", makes it a note about another thing.
  if (changesValue(a, b)) return announcesChange || [...a].every(([term, { value }]) => value || b.has(term));
  // In a plain sentence the last word says what is so, and the others say what it is about.
  const endsDiffer = !b.has([...a.keys()].at(-1) ?? '') && !a.has([...b.keys()].at(-1) ?? '');
  const agreed = countAgreed(a, b);
  return a.size === agreed + 1 && b.size === agreed + 1 && (announcesChange || (endsDiffer && agreed > 1));
}
