import { countShared } from '../../../notes/same-subject';
import { categoryOf } from '../../../text/known-tools';
import { memoised } from '../reading/memo';
import { every, has, opens } from '../reading/phrases';
import { coverage, gist, isIdentifier } from '../reading/vocabulary';
import { asSentence, ruleFor, standsAlone, unquoted } from '../reading/wording';
import { supersedes, subjectOf } from './subject';

const LONGEST_BODY_CHARS = 2000;
const FEWEST_CLAUSE_WORDS = 3;
/** A clause with this share of its own words in an amendment has been stated afresh. */
const RESTATED = 0.4;

/** Opens an amendment to a rule that has not been filed, so that the rule can give way if it is filed later. */
export const AMENDED = 'Amended rule: ';
/** Introduces what an amendment left alone. */
const CARRIED = 'Otherwise as before:';
/** The function or setting that a whole note is about, which stays in front. */
const OWNER_LABEL = /^Rule for `[^`]+`: /;
/** "pnpm as the package manager" says no more than "pnpm". */
const ROLE = /(\S+) as the ([a-z ]+)(?=\.$)/;
const STRONG_BREAK = /[.;] (?:and )?|。/g;
const WEAK_BREAK =
  /,? (?=except |unless )|, (?:and )?(?!not |never |then |so |which |because |but |or |even |it |they )| and (?=(?:\w+ ){1,4}(?:is|are) |\w+ (?:the|at|to) )/g;
const IS_EXCEPTION = opens('except, unless, (?:the |one |an )?(?:only )?exception');
const SCOPE_ONLY = opens('when(?:ever)?, for, in, if, on, before, after, within, with, inside');
const EMPTY_WORDS = every(has('uses?, means?, always, never, every, allows?'));
const LEAVES_ALONE = has('as (?:decided|before|agreed|is), unchanged, (?:stays?|remains?) the same, untouched');

/** The parts of a note that can change one without the other. */
const clausesOf = memoised((body): readonly string[] => {
  const text = body.slice(0, LONGEST_BODY_CHARS).replaceAll(`${CARRIED} `, '').replace(AMENDED, '');
  return cut(text, STRONG_BREAK).flatMap((sentence) => cut(sentence, WEAK_BREAK));
});

/** Cuts outside quotations and brackets, and only where both sides still say something. */
function cut(text: string, breaks: RegExp): string[] {
  const masked = unquoted(text).replace(/\([^()]*\)|\{[^{}]*\}| — [^—]* — /g, (aside) => 'X'.repeat(aside.length));
  const points = Array.from(masked.matchAll(breaks), ({ 0: mark, index }) => [index, index + mark.length] as const);
  const parts: string[] = [];
  let start = 0;
  for (const [position, [end, next]] of points.entries()) {
    const before = text.slice(start, end);
    const after = text.slice(next, points[position + 1]?.[0]);
    const whole = (clause: string) => clause.split(' ').length >= FEWEST_CLAUSE_WORDS;
    const divides = breaks === STRONG_BREAK || (whole(before) && whole(after) && !SCOPE_ONLY.test(before));
    if (IS_EXCEPTION.test(after) || (divides && standsAlone(after))) {
      parts.push(before);
      start = next;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.replace(/\.$/, '').trim()).filter((part) => part !== '');
}

/** A note's body after a later rule, or nothing if the rule is on no subject of the note. */
export function withRule(body: string, rule: string): string | undefined {
  const later = [rule, ...clausesOf(rule)].map(subjectOf);
  const outdated = (clause: string) => {
    const earlier = subjectOf(clause);
    return later.some((subject) => supersedes(earlier, subject));
  };
  const clauses = clausesOf(body);
  const kept = clauses.filter((clause) => IS_EXCEPTION.test(clause) || !outdated(clause));
  if (kept.length === clauses.length) return undefined;
  if (repeats(rule, body)) return body;
  const dropsExceptions = /\b(?:except|unless|exceptions?|everywhere)\b/i.test(rule);
  return joined(
    rule,
    kept.filter((clause) => !(dropsExceptions && IS_EXCEPTION.test(clause))),
  );
}

/** Whether a rule says nothing that a note does not say already. */
function repeats(stated: string, body: string): boolean {
  const rule = stated.replace(ROLE, (role, tool: string, job: string) => (categoryOf(tool) === job ? tool : role));
  const later = subjectOf(rule);
  const within = (part: Set<string>, whole: Set<string>) => countShared(part, whole) === part.size;
  if (coverage(rule.replace(/\b(?:always|never|use|we)\b/gi, ''), body) < 1) return false;
  return clausesOf(body)
    .map(subjectOf)
    .some(
      ({ values, wanted, rejected }) =>
        within(later.values, values) && within(later.wanted, wanted) && within(later.rejected, rejected),
    );
}

/** The clauses of a note that a later settlement does not speak of. */
export function leftStanding(body: string, settlement: string): string[] {
  const stated = clausesOf(settlement).filter((clause) => !LEAVES_ALONE.test(clause));
  const spokenOf = gist(stated.join(' '));
  const clauses = clausesOf(body).filter((clause) => !LEAVES_ALONE.test(clause));
  const owner = firstWord(body);
  const gists = clauses.map((clause) =>
    gist((isIdentifier(owner) ? clause.replace(OWNER_LABEL, '').replace(owner, '') : clause).replace(EMPTY_WORDS, '')),
  );
  return clauses.filter((_, index) => {
    // A number that has changed is no sign of another subject, and a word that all clauses use is no sign of the same.
    const own = [...(gists[index] ?? [])].filter((term) => spokenOf.has(term) || !/^\d/.test(term));
    const telling = own.filter((term) => gists.filter((other) => other.has(term)).length === 1);
    const share = (some: string[]) => countShared(new Set(some), spokenOf) / some.length;
    if (telling.length > 0 && share(telling) === 0) return true;
    return share(own) < RESTATED && (telling.length === 0 || share(telling) < RESTATED);
  });
}

function firstWord(body: string): string {
  return /^(?:Rule for )?`?([\w.]+)/.exec(body)?.[1] ?? '';
}

/** A note's body after a later settlement: the settlement, then what it leaves standing. */
export function withSettlement(body: string, settlement: string): string {
  const kept = leftStanding(body, settlement);
  const owner = firstWord(body);
  const unnamed = isIdentifier(owner) && !settlement.includes(owner);
  return joined(unnamed ? ruleFor(owner, settlement) : settlement, kept);
}

function joined(latest: string, kept: string[]): string {
  const exceptions = kept.filter((clause) => IS_EXCEPTION.test(clause)).map(asSentence);
  const owner = OWNER_LABEL.exec(kept[0] ?? '')?.[0] ?? '';
  const others = kept.filter((clause) => !IS_EXCEPTION.test(clause)).map((clause) => clause.replace(owner, ''));
  while (latest.length + others.join('; ').length > LONGEST_BODY_CHARS && others.length > 0) others.pop();
  return [
    latest.startsWith(owner) ? latest : `${owner}${latest}`,
    ...exceptions,
    ...(others.length > 0 ? [`${CARRIED} ${others.join('; ')}.`] : []),
  ].join(' ');
}

/** A note's body with an exception added, unless it is already as long as a note should be. */
export function withException(body: string, exception: string): string {
  return body.length + exception.length > LONGEST_BODY_CHARS ? body : `${body} ${exception}`;
}

/** A note's body without a passage that has been taken back. */
export function without(body: string, passage: string): string {
  return body.replace(passage, '').replace(AMENDED, '').replace(CARRIED, '').replace(/ {2,}/g, ' ').trim();
}
