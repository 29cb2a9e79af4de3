/** Decides what something that the person says does to an earlier note. A test runs each change's example. */

import { claimsOf, countShared, overlaps, restates, type OverlapThreshold } from '../../notes/same-subject';
import { categoryOf } from '../../text/known-tools';
import { standardTerm } from '../../text/synonyms';
import { terms, termsOfWord, words } from '../../text/words';
import { programOf } from './commands';
import { HEDGED, REPORTED, REPORTS_FAULT, TEMPORARY } from './doubts';
import { anyOf, containing, startingWith } from './phrases';
import { isQuestion, maskQuotations, withoutPleasantries } from './sentences';
import type { Remark } from './statements';

/** `ends`: the note surely no longer holds. `questions`: it may not, so it is given with the later words. */
export type ChangeEffect = 'ends' | 'questions';

interface Change {
  name: string;
  example: [earlier: string, later: string];
  effect: ChangeEffect;
  applies(earlier: Reading, later: Reading): boolean;
}

/** What a text is about, and what it says of that. All sets hold standard terms. */
interface Reading {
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
  terms(`move switch migrate upgrade downgrade decide go stick want like forward rule longer anymore stop drop ever
    forget actually still make sure thing need let honestly`).map(standardTerm),
);
const REASON = / because | since |, (?:it|they|that)(?:'s|s|'re| is| are) |, too | [-—–] /i;
const SCOPE_START = / (?:for|in|on|when|whenever|before|after|inside|under) (?!now on)/i;
const GIVEN_UP = new RegExp(
  `\\b${anyOf(`(?:forget|drop|scrap|ignore|remove|delete|disregard)(?: about)? (?:the|that|my|our)(?= .{2,40} (?:rule|convention|policy|note)\\b),
    (?:forget|drop|scrap|ignore|disregard) (?:the rule|what i said) (?:about|on), we(?:'re| are|'ve| have)? dropp(?:ing|ed), stop(?:ped)? using,
    no longer (?:use|using), (?:don't|do not) use(?= \\S+ any ?more), (?:moved|moving|switched|switching|migrated|migrating) (?:away from|from|off(?: of)?),
    instead of, (?<=use \\S+,? )not`)} ((?:(?!to |for |in |on |any ?more)[^\\s,;]+ ?){1,4})`,
  'i',
);
/** Words of giving something up. Beside the name of a note's tool, they put the note in doubt. */
const GIVES_UP = containing(`no longer, any ?more, no more, from now on, going forward, these days, nowadays, after all,
  chang(?:ed?|ing) (?:of|my|our) (?:mind|plans?), on second thoughts?, outdated, out of date, obsolete, deprecated, dead, gone, history, retired?,
  a mistake, bad (?:idea|call), overkill, regret, (?<!n't |not |never )forget, scrap(?:ped|ping)?, scratch, ditch(?:ed|ing)?, drop(?:ped|ping)?, abandon(?:ed|ing)?, disregard,
  (?:get|got|getting) rid of, (?:rip(?:ped|ping)?|t[oa]ok|phas(?:e|ed|ing)) (?:\\S+ )?out, done with, g[ai]v(?:e|ing) up, (?:sick|tired) of, enough (?:of|with),
  replac(?:e|es|ed|ing), swap(?:ped|ping)?, switch(?:ed|ing)?, migrat(?:e|ed|ing), (?:up|down)grad(?:e|ed|ing), (?:i|we)(?:'ve| have)? (?:moved|renamed), (?:decided|voted) against, (?:mov(?:e|ed|ing)|port(?:ed)?|went) (?:\\S+ )?(?:to|off|away|over), (?:^|go |going |went |we're |we are )back to,
  uninstall(?:ed)?, lifted, relax(?:ed)?, revers(?:e|ed), revoked?, (?:doesn't|does not) (?:apply|matter|hold), take (?:\\w+ )?back, rule, never ?mind,
  ya no, olvida, nicht mehr, vergiss, больше не, забудь, não \\w+ mais, oublie, plus de`);
// The next three are common in any request, so they count only in a remark on the note's own subject.
const PERMITS = containing(
  `fine, ok(?:ay)?, allowed, ban, (?:don't|do not) (?:care|mind), feel free, go ahead, (?:you|we) (?:can|may)`,
);
const DISPENSES =
  containing(`stop(?:ped)?, quit, skip, remov(?:e|ed|ing), kill(?:ed)?, optional, (?:is|are) out, banned, against, unnecessary,
  pointless, alone, (?:is|are) only, (?:don't|do not|won't) (?:need|have to|bother|care|keep|do|write), no need, not (?:needed|required), too (?:slow|heavy|strict|much)`);
const REVISES = containing(
  `instead, rather, (?<!fine |ok |good |works |working |pass |passing )now(?=\\W*$), (?:is|are|use|uses) now, stale, (?:was|is) wrong, ignore, exception`,
);
/** Of something that a ban forbids, these carry the ban out. */
const CLEARS_AWAY = /^(?!.*\b(?:rule|ban|policy|convention)\b).*\b(?:rid of|rip\w* out|ditch|no more|uninstall)/i;
/** A remark that tells the agent what to do, as opposed to one that describes something. */
const DIRECTS =
  startingWith(`(?!(?:the|an?|it|its|this|that|there|they|my|our|when|if|after|still|unfortunately)\\b|(?:i|we|you) (?:\\w+ed|see|get|got|have|had|did\\S*|was|were|ran|am|are)\\b)\\S+,
  .* (?:should|must|can|may|need)(?:n't)?`);
const GIVES_UP_UNSPACED = /やめ|廃止|ではなく|不再|不用|改用|改成/;
const TAKES_BACK =
  startingWith(`(?:wait,? )?(?:scratch|forget|ignore|disregard|cancel) (?:that|what i (?:just )?said)(?: rule)?(?=\\W*$|[,;]),
  never ?mind(?: that)?(?=\\W*$), i take (?:that|it) back`);
const CHANGE_WORDS = new RegExp([GIVES_UP, PERMITS, DISPENSES, REVISES].map(({ source }) => source).join('|'), 'giu');
/** Two remarks that share only one of these share nothing. */
const COMMON_VERBS = new Set(terms('add run keep write put create call check update get set work').map(standardTerm));
const FEW_TERMS = 3;
const MOSTLY_SHARED: OverlapThreshold = { minTerms: 2, minShare: 0.6 };

const termsOf = (text: string) =>
  new Set([...claimsOf(text).keys()].map(standardTerm).filter((term) => !CHANGE_TERMS.has(term)));
const within = (part: Set<string>, whole: Set<string>) => countShared(part, whole) === part.size;
const equal = (a: Set<string>, b: Set<string>) => a.size === b.size && within(a, b);
const without = (set: Set<string>, other: Set<string>) => new Set([...set].filter((term) => !other.has(term)));

function read(text: string, isStatement: boolean): Reading {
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

const choicesIn = ({ topic }: Reading) => [...topic].filter((term) => term.startsWith('('));
const givesUp = (text: string) => GIVES_UP.test(text) || GIVES_UP_UNSPACED.test(text);
const signalsChange = ({ text }: Reading) => givesUp(text) || REVISES.test(text);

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
      later.isStatement && earlier.isBan !== later.isBan && earlier.all.size > 0 && equal(earlier.all, later.all),
  },
  {
    name: 'its subject, with a word of change',
    example: ['Always use zod for request validation.', 'honestly zod was a mistake'],
    effect: 'questions',
    applies: (earlier, later) => {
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
    name: 'its subject, the other way round',
    example: ['Never push to main.', 'push the docs straight to main'],
    effect: 'questions',
    applies: (earlier, later) => {
      if (!DIRECTS.test(later.text) || REPORTS_FAULT.test(later.text) || hasOtherScope(earlier, later)) return false;
      if (earlier.isBan && DISPENSES.test(later.text)) return false;
      const shared = [...earlier.all].filter((term) => later.all.has(term));
      const reversed = shared.filter((term) => earlier.denied.has(term) !== later.denied.has(term));
      if (reversed.some((term) => earlier.names.has(term) && later.denied.has(term) && later.all.size <= 3))
        return true;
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
      const namesOther = later.isStatement || /\b(?:use|using|with|via|through|by) \S/i.test(later.text);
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
    const change = CHANGES.find((one) => one.applies(earlier, later));
    if (!change || (TEMPORARY.test(masked) && !signalsChange(later))) return undefined;
    return { name: change.name, effect: isSure && earlier.isSingle ? change.effect : 'questions' };
  };
}

/** A change that is only a condition, or is itself forbidden: "don't forget the zod rule". */
const NOT_DONE = containing(
  `if, unless, once, (?:don't|do not|never|not|n't) (?:forget|drop|ignore|remove|stop|mov|switch)\\w*`,
);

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
  const isWhole = !/\w (?:publish|pack|login|link|audit)\b/.test(text);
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
