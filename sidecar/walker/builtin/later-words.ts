/** Decides what something that the person says does to an earlier note. A test runs each change's example. */

import { claimsOf, countShared, overlaps, restates, type OverlapThreshold } from '../../notes/same-subject';
import { categoryOf, SUBCOMMANDS } from '../../text/known-tools';
import { standardTerm } from '../../text/synonyms';
import { terms, termsOfWord, words } from '../../text/words';
import {
  CHANGE_WORDS,
  CLEARS_AWAY,
  DIRECTS,
  DISPENSES,
  givesUp,
  NOT_DONE,
  PERMITS,
  REVISES,
  TAKES_BACK,
  TELLS_FATE,
} from './change-words';
import { programOf } from './commands';
import { HEDGED, REPORTED, REPORTS_FAULT, TEMPORARY } from './doubts';
import { equal, GIVEN_UP, read, termsOf, within, without, type Reading } from './readings';
import { isQuestion, maskQuotations, withoutPleasantries } from './sentences';
import { FROM_NOW_ON } from './statement-forms';
import type { Remark } from './statements';

/** `ends`: the note surely no longer holds. `questions`: it may not, so it is given with the later words. */
export type ChangeEffect = 'ends' | 'questions';

interface Change {
  name: string;
  example: [earlier: string, later: string];
  effect: ChangeEffect;
  applies(earlier: Reading, later: Reading): boolean;
}

/** Two remarks that share only one of these share nothing. */
const COMMON_VERBS = new Set(terms('add run keep write put create call check update get set work').map(standardTerm));
const COMMAND = new RegExp(`\`[^\`\\s]+ [^\`]+\`|\\b\\w+ (?:${SUBCOMMANDS.join('|')})\\b`, 'g');
const FEW_TERMS = 3;
const MOSTLY_SHARED: OverlapThreshold = { minTerms: 2, minShare: 0.6 };

const choicesIn = ({ topic }: Reading) => [...topic].filter((term) => term.startsWith('('));
const signalsChange = ({ text }: Reading) => givesUp(text) || REVISES.test(text) || FROM_NOW_ON.test(text);

function sharesSubject(earlier: Reading, later: Reading): boolean {
  return overlaps(earlier.all, later.all, MOSTLY_SHARED) || (earlier.all.size > 0 && within(earlier.all, later.all));
}

/** Both have a value of the same sort, and the later one lacks the earlier one's. */
function hasOtherValue(earlier: Reading, later: Reading): boolean {
  const [gone, added] = [[...without(earlier.values, later.values)], [...without(later.values, earlier.values)]];
  const isNumber = (value: string) => /^\d/.test(value);
  return !earlier.isBan && !later.isBan && gone.some((old) => added.some((value) => isNumber(old) === isNumber(value)));
}

/** Two statements, each for a case of its own: "for function names" and "for variable names". */
function hasOtherScope(earlier: Reading, later: Reading): boolean {
  const [first, second] = [earlier, later].map(({ text }) =>
    termsOf(/ (?:for|to|in) (?!now)(.*)/i.exec(text)?.[1] ?? ''),
  );
  return (
    later.isStatement && !givesUp(later.text) && !!first && !!second && !within(first, second) && !within(second, first)
  );
}

/** Another sort of the same thing: "single quotes", and later "double quotes". */
function hasOtherSort(earlier: Reading, later: Reading): boolean {
  const [, sort = '', thing] = /\b(?:use|prefer) ([\w-]+) (\w+)/i.exec(earlier.text) ?? [];
  if (earlier.isBan || thing === undefined || termsOf(thing).size === 0 || countShared(termsOf(sort), later.all) > 0)
    return false;
  const opening = later.isStatement ? '\\b(?:use|prefer) ' : '^(?:use )?(?!fix|add|the|check|run|update)';
  return new RegExp(`${opening}[\\w-]+ ${thing}\\b`, 'i').test(later.text);
}

/** The same words with another name at their end: "we deploy to Heroku", and later "we deploy to Render". */
function hasOtherPlace(earlier: Reading, later: Reading): boolean {
  const [first, second] = [earlier, later].map(({ text }) =>
    /^(we .+ (?:to|on)) (\S+?)(?: now)?\.?$/.exec(text.toLowerCase()),
  );
  return !earlier.isBan && !!first && first[1] === second?.[1] && first[2] !== second?.[2];
}

/** "Switch the last package to pnpm" agrees with "Use pnpm, not npm", for all its words of change. */
function agreesOnNames(earlier: Reading, later: Reading): boolean {
  const target = termsOf(/\b(?:to|use|using) (\S+)/i.exec(later.text)?.[1] ?? '');
  const isAskedFor = (term: string) => target.has(term) && !later.denied.has(term) && !later.dropped.has(term);
  return (
    !earlier.isBan &&
    earlier.values.size > 0 &&
    [...earlier.values].every(isAskedFor) &&
    /\b(?:switch|mov|migrat|port|back|instead)/i.test(later.text)
  );
}

/** "Use npm publish, not bun publish" shares only a program with "always run `bun verify`", and says nothing of it. */
function isAboutOtherCommands(earlier: Reading, later: Reading): boolean {
  const namesOnlyCommands = ({ text }: Reading) => {
    const rest = text.replaceAll(COMMAND, ' ');
    return rest !== text && !words(rest).some((word) => categoryOf(word) !== undefined);
  };
  const shared = [...without(earlier.all, COMMON_VERBS)].filter((term) => later.all.has(term));
  return (
    namesOnlyCommands(earlier) &&
    namesOnlyCommands(later) &&
    !givesUp(later.text) &&
    !REVISES.test(later.text) &&
    shared.length > 0 &&
    shared.every((term) => earlier.values.has(term) || later.values.has(term))
  );
}

/** The first change that applies decides the effect. */
export const CHANGES: readonly Change[] = [
  {
    name: 'given up by name',
    example: ['Always use zod for request validation.', 'forget the zod rule, thats outdated'],
    effect: 'ends',
    applies: (earlier, later) =>
      later.dropped.size > 0 &&
      within(later.scope, earlier.all) &&
      (/\b(?:rule|convention|policy|note|what i said)\b/i.test(later.text)
        ? within(without(later.dropped, termsOf('convention policy note')), earlier.all)
        : (later.isStatement || !/instead of|not /i.test(GIVEN_UP.exec(later.text)?.[0] ?? '')) &&
          within(later.dropped, earlier.main) &&
          countShared(later.dropped, earlier.names) > 0 &&
          countShared(later.dropped, earlier.denied) + countShared(later.dropped, earlier.dropped) === 0),
  },
  {
    name: 'another value for the same thing',
    example: ['We use Postgres 15.', 'We moved to Postgres 16.'],
    effect: 'ends',
    applies: (earlier, later) =>
      later.isStatement &&
      hasOtherValue(earlier, later) &&
      later.topic.size > 0 &&
      (equal(earlier.topic, later.topic) ||
        (signalsChange(later) && within(later.topic, earlier.topic) && countShared(later.main, earlier.scope) === 0) ||
        (earlier.topic.size > 0 &&
          later.scope.size === 0 &&
          equal(without(later.topic, later.dropped), earlier.topic))),
  },
  {
    name: 'the opposite',
    example: ['Always write docstrings.', 'Never write docstrings.'],
    effect: 'ends',
    applies: (earlier, later) =>
      later.isStatement &&
      earlier.isBan !== later.isBan &&
      earlier.all.size > 0 &&
      // "Use tabs, not spaces" is the opposite of "never use tabs", whatever it rules out besides.
      (equal(earlier.all, later.all) || (earlier.isBan && equal(earlier.all, without(later.all, later.denied)))),
  },
  {
    name: 'its subject, with a word of change',
    example: ['Always use zod for request validation.', 'honestly zod was a mistake'],
    effect: 'questions',
    applies: (earlier, later) => {
      // "From now on" opens any new rule, so it counts only if one of the two says little that the other does not.
      const differences = Math.min(without(earlier.all, later.all).size, without(later.all, earlier.all).size);
      if (FROM_NOW_ON.test(later.text) && differences <= 1 && sharesSubject(earlier, later)) return true;
      // A rule is undone by leave to skip it, and a ban by leave to do it. "Fine" also answers a rule's "not npm".
      const goesAgainst = earlier.isBan ? PERMITS.test(later.text) : DISPENSES.test(later.text);
      const permitsDenied = PERMITS.test(later.text) && countShared(earlier.denied, later.all) > 0;
      const isRevised =
        givesUp(later.text) ||
        (REVISES.test(later.text) && !within(later.all, earlier.all)) ||
        /ignore/i.test(later.text);
      if (!(goesAgainst || permitsDenied || isRevised) || agreesOnNames(earlier, later)) return false;
      // In "drop the table in Postgres", Postgres is only the place.
      const subject = without(
        termsOf(later.text.replaceAll(/ in \S+/gi, '').replaceAll(CHANGE_WORDS, ' ')),
        COMMON_VERBS,
      );
      if (earlier.isBan && CLEARS_AWAY.test(later.text)) return false;
      const isNamed = countShared(earlier.names, subject) > 0;
      if (sharesSubject(earlier, later) || (isNamed && (givesUp(later.text) || subject.size <= FEW_TERMS))) return true;
      // A short remark is about its few words: "mocks are fine now".
      const shared = countShared(earlier.all, subject);
      return (
        shared >= earlier.all.size / (2 * FEW_TERMS) &&
        shared > 0 &&
        subject.size <= 2 * FEW_TERMS &&
        shared >= subject.size / (givesUp(later.text) ? 4 : 2)
      );
    },
  },
  {
    name: 'news of its tool',
    example: ['We deploy to Heroku.', 'we left Heroku in May'],
    effect: 'questions',
    applies: (earlier, later) => {
      const [, object, subject] = TELLS_FATE.exec(later.text) ?? [];
      const named = without(termsOf(object ?? subject ?? ''), earlier.denied);
      return !earlier.isBan && !later.isStatement && countShared(earlier.names, named) > 0;
    },
  },
  {
    name: 'its subject, the other way round',
    example: ['Never push to main.', 'push the docs straight to main'],
    effect: 'questions',
    applies: (earlier, later) => {
      if (!DIRECTS.test(later.text) || REPORTS_FAULT.test(later.text) || hasOtherScope(earlier, later)) return false;
      if (earlier.isBan && DISPENSES.test(later.text)) return false;
      const shared = [...earlier.all].filter((term) => later.all.has(term));
      const reversed = shared.filter((term) => earlier.denied.has(term) !== later.denied.has(term));
      // A short refusal is about its few words: "no squashing please".
      const refused = reversed.filter((term) => later.denied.has(term));
      if ((later.all.size <= FEW_TERMS || later.denied.size === 1) && refused.some((term) => earlier.names.has(term)))
        return true;
      if (later.all.size === 1 && refused.length === 1) return true;
      return (
        sharesSubject(earlier, later) &&
        reversed.length > shared.length / 2 &&
        countShared(later.all, earlier.dropped) === 0
      );
    },
  },
  {
    name: 'its subject, with something else in its place',
    example: ['Always use zod for request validation.', 'validate requests with valibot'],
    effect: 'questions',
    applies: (earlier, later) => {
      if (hasOtherPlace(earlier, later)) return true;
      if (hasOtherScope(earlier, later)) return false;
      if (hasOtherSort(earlier, later)) return true;
      if (hasOtherValue(earlier, later) && overlaps(earlier.topic, later.topic, MOSTLY_SHARED)) return true;
      const isRival = hasOtherValue(earlier, later) && choicesIn(earlier).some((choice) => later.topic.has(choice));
      const namesChoice = choicesIn(earlier).some((choice) => within(termsOf(choice), later.all));
      if (
        isRival &&
        (signalsChange(later) || later.isStatement || namesChoice) &&
        (later.scope.size === 0 || earlier.scope.size === 0)
      )
        return true;
      const role = without(earlier.all, earlier.names);
      const namesOther =
        later.isStatement ||
        /\b(?:use|using|with|via|through|by|be|in(?! (?:the|an?|this|that|my|our) )) \S/i.test(later.text);
      return (
        !earlier.isBan &&
        namesOther &&
        role.size >= 2 &&
        within(role, later.all) &&
        !within(earlier.names, later.all) &&
        !within(later.all, earlier.all)
      );
    },
  },
];

/** Returns a function that names the change that a remark makes to a note with some body, if it makes one. */
export function changeMadeBy({
  text,
  statement,
}: Remark): (body: string) => Pick<Change, 'name' | 'effect'> | undefined {
  const said = statement?.body ?? withoutPleasantries(text);
  const masked = maskQuotations(said);
  if ((isQuestion(said) && !/^(?:can|could) (?:we|you) /i.test(said)) || /^(?:don't|do not|never) forget/i.test(said))
    return () => undefined;
  const isSure = !isQuestion(said) && ![HEDGED, TEMPORARY, REPORTED, NOT_DONE].some((pattern) => pattern.test(masked));
  // The note's wording leaves out "from now on", which is a sign of change.
  const later = { ...read(said, statement !== undefined), text: statement ? text : said };
  return (body) => {
    const earlier = read(body, true);
    if (isAboutOtherCommands(earlier, later)) return undefined;
    const change = CHANGES.find((one) => one.applies(earlier, later));
    if (!change || (TEMPORARY.test(masked) && !signalsChange(later))) return undefined;
    return { name: change.name, effect: isSure && earlier.isSingle ? change.effect : 'questions' };
  };
}

/** Whether a statement says nothing that a note does not say already. */
export function repeats(statement: string, body: string): boolean {
  return statement === body || (restates(claimsOf(body), claimsOf(statement), 1) && !givesUp(statement));
}

/** What a remark that names no subject does to the statement just before it: "scratch that". */
export function changeToLast({ text, statement }: Remark): ChangeEffect | undefined {
  const said = withoutPleasantries(text);
  if (TAKES_BACK.test(said)) return 'ends';
  const isBare =
    !statement && termsOf(said.replaceAll(CHANGE_WORDS, ' ')).size <= 2 && /\b(?:that|this|it|my mind)\b/i.test(said);
  return isBare && (givesUp(said) || /\b(?:don't|do not|undo|wrong)\b/i.test(said)) ? 'questions' : undefined;
}

/** What a remark does to a note of a command that worked. Only giving up its program, or the command itself, counts. */
export function changeToCommand({ text, statement }: Remark, command: string): ChangeEffect | undefined {
  if (isQuestion(text)) return undefined;
  const program = programOf(command);
  const later = read(statement?.body ?? text, statement !== undefined);
  const isSure = statement !== undefined && later.scope.size === 0;
  if (text.includes(command))
    return givesUp(text) || later.isBan || later.dropped.has(program) ? 'questions' : undefined;
  const choice = categoryOf(program);
  // "Instead of npm publish" is about one command of the program's.
  const isWhole = !new RegExp(`\\w (?:${SUBCOMMANDS.join('|')})\\b`).test(text);
  const term = termsOfWord(program).map(standardTerm).at(-1) ?? program;
  const isRefused = later.denied.has(term) || later.dropped.has(term);
  const hasRival =
    choice !== undefined && !later.values.has(term) && [...later.values].some((value) => categoryOf(value) === choice);
  if (choice === undefined || !isWhole) return undefined;
  if (isSure && (isRefused || hasRival)) return 'ends';
  const isNamed = later.all.has(term) && !agreesOnNames(read(command, true), later);
  return (hasRival && (statement !== undefined || signalsChange(later))) || (isNamed && givesUp(text) && !statement)
    ? 'questions'
    : undefined;
}
