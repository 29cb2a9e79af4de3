import { filesWritten, type ParsedTurn } from '../reading/exchange';
import { has, opens } from '../reading/phrases';
import { isQuestion, unquoted } from '../reading/wording';
import { succeededAt } from './commands';
import { designIn, EXPLAINS_DESIGN } from './designs';
import type { WorkSummary, NoteCandidate } from './finding';
import { resultIn } from './results';

const MOST_FILES = 5;

const CONFIRMS = has(`(?:that|it|this) (?:works|worked|fixed it|did it|did the trick|solved it), work(?:s|ing) now,
  fixed now, (?:is|are|'s) (?:fixed|gone|solved), all green, no more \\w+, works (?:great|perfectly|fine)`);
const APPROVES = opens('great, perfect, excellent, nice, awesome, brilliant, lovely, looks (?:good|great), lgtm');
const REFUTES = has(
  "still (?:fail|crash|happen|hang|br[eo]|get|see|doesn|not|the same)\\w*(?:'t)?, didn't (?:work|fix|help), (?:revert|undo) (?:that|it|this)",
);
const DOUBTS =
  has(`still, not, \\w+n't, but, however, except, broken?, fail\\w*, wrong, revert, undo, instead, crash\\w*,
  (?:will|i'll|let me) (?:try|test|check)`);

/** What finished work came to, once checks have passed on it or the person has said that it works. */
export function findOutcomes(exchange: ParsedTurn, recent: ParsedTurn[]): NoteCandidate[] {
  const previous = recent.at(-2);
  const checked = checkOn(exchange);
  return [
    ...(previous ? onHindsight(previous, exchange, recent) : []),
    ...(checked ? outcomeOf(exchange, recent, checked, exchange.number) : committedDesign(exchange)),
  ];
}

/** What the person's answer does to the work before it: vouches for it, or shows that its tests proved nothing. */
function onHindsight(work: ParsedTurn, answer: ParsedTurn, recent: ParsedTurn[]): NoteCandidate[] {
  const checked = checkOn(work);
  const evidence = checked ?? verdictOn(work, answer);
  if (evidence === undefined || (checked && !REFUTES.test(answer.said[0]?.text ?? ''))) return [];
  const outcomes = outcomeOf(work, recent, evidence, answer.number);
  return checked ? outcomes.map((outcome) => ({ ...outcome, body: '', replaces: [outcome.body] })) : outcomes;
}

/** A commit proves no repair, but a summary that sets out to explain committed work does describe the code. */
function committedDesign(work: ParsedTurn): NoteCandidate[] {
  const lastCall = work.steps.findLast(({ call }) => call?.wrote === true || call?.command !== undefined)?.call;
  if (lastCall?.ok !== true || !/\bgit commit\b/.test(lastCall.command ?? '')) return [];
  const explained = work.replies.at(-1)?.some(({ text }) => text.endsWith(':') && EXPLAINS_DESIGN.test(text));
  return findingOf(explained ? designIn(work) : undefined, work, 'Committed without a test run.', work.number);
}

function outcomeOf(work: ParsedTurn, recent: ParsedTurn[], evidence: string, turn: number): NoteCandidate[] {
  return findingOf(resultIn(work, recent) ?? designIn(work), work, evidence, turn);
}

function findingOf(
  account: WorkSummary | undefined,
  work: ParsedTurn,
  evidence: string,
  turn: number,
): NoteCandidate[] {
  if (!account) return [];
  const turns = [...new Set([...account.turns, work.number, turn])];
  const files = filesWritten(work.steps).slice(0, MOST_FILES);
  return [{ ...account, kind: 'result', body: `${account.body} ${evidence}`, files, turns }];
}

/** The tests or build that passed after an exchange's last edit and last failure. */
function checkOn({ steps }: ParsedTurn): string | undefined {
  const lastEdit = steps.findLastIndex(({ call }) => call?.wrote && !call.paths?.every((path) => path.endsWith('.md')));
  if (lastEdit < 0) return undefined;
  const lastFailure = steps.findLastIndex(({ call }) => call?.command !== undefined && call.ok === false);
  const from = Math.max(lastEdit, lastFailure);
  const passed = steps.flatMap((_, index) => (index > from ? succeededAt(steps, index) : []));
  const check = passed.findLast(({ job }) => job === 'test') ?? passed.findLast(({ job }) => job === 'build');
  return check && `Verified with \`${check.command.replace(/^.* && |(?: --)? <target>$/g, '')}\`.`;
}

/** The person's word on the work before. Mere praise counts only for work that changed something. */
function verdictOn(work: ParsedTurn, { said }: ParsedTurn): string | undefined {
  const opening = said.slice(0, 2).map(({ text }) => unquoted(text));
  const verdict = opening.find((text) => CONFIRMS.test(text));
  if (verdict !== undefined) return DOUBTS.test(verdict) || isQuestion(verdict) ? undefined : 'Confirmed working.';
  const praised = APPROVES.test(opening[0] ?? '') && !opening.some((text) => DOUBTS.test(text));
  return praised && filesWritten(work.steps).length > 0 ? 'Accepted without a test run.' : undefined;
}
