import { posix } from 'node:path';
import type { ToolCall } from '../../transcripts/transcript';

const READS_ONLY =
  /^(?:cd|ls|cat|head|tail|less|wc|find|fd|grep|rg|echo|printf|pwd|which|test|\[|sed|awk|jq|diff|tree|stat|file|sleep|mkdir|rm|cp|mv|touch|for|do|done|if|then|fi|git|gh|curl|kill|pkill|ps|lsof)(?: |$)/;
const CHECKING =
  /(?<!la)test|\bspec\b|rspec|jest|mocha|\btox\b|\bnox\b|verify|check|lint|\btsc\b|mypy|pyright|clippy|\bvet\b|build|compile|repro/i;
const NOT_CHECKING = /\b(?:install|add|remove|uninstall|clone)\b|--(?:version|help|fix|write)\b|:fix\b|<<|\s-[ce] ['"]/;
const TESTING = /test|spec|jest|mocha|tox|verify/i;
/** Errors of the machine or the command's form, which no edit to the code would cure. */
const MISUSE =
  /not found|not recognized|no module named|cannot find (?:module|package)|unknown (?:option|command|flag|argument)|unrecognized|invalid (?:option|choice)|missing script|permission denied|not set|not configured|must (?:specify|be set|provide)|requires?\b|externally.managed|EACCES|EADDRINUSE|ERESOLVE|out of memory/i;
/** A cure comes within this many commands of the failure. */
const CURE_WITHIN = 4;

/** The commands of a shell line's first line, without their pipes, their redirections or git's `-C`. */
export function commandSteps(line: string): string[] {
  const [first = ''] = line.replaceAll('\\\n', ' ').split('\n');
  return first.split(/&&|\|\||;/).map((step) =>
    step
      .replace(/\s(?:\||\d?>).*/, '')
      .replace(/^\s*git -C \S+/, 'git')
      .replace(/\s+/g, ' ')
      .trim(),
  );
}

/** The part of a shell line that does its work. Undefined if it only looks around or handles files. */
function mainStep({ command = '', declined }: ToolCall): string | undefined {
  return declined ? undefined : commandSteps(command).findLast((step) => step !== '' && !READS_ONLY.test(step));
}

export interface CheckRun {
  command: string;
  /** Undefined if the transcript does not say. */
  passed?: boolean;
}

/** Undefined unless the call ran tests, a linter, a type checker or a build. */
export function checkOf(call: ToolCall): CheckRun | undefined {
  const command = mainStep(call);
  // A folder's name says nothing of what is run in it.
  const words = command?.replace(/[^\s=]*\//g, '') ?? '';
  if (!command || !CHECKING.test(words) || NOT_CHECKING.test(command)) return undefined;
  return { command, passed: call.error === undefined ? call.ok : false };
}

/** The check that decides how some calls ended: the last if it failed, else the last run of tests that passed. One
 * that ran a `throwaway` script is the last choice, since nobody can run it again. */
export function decidingCheck(calls: readonly ToolCall[], throwaway: readonly string[]): CheckRun | undefined {
  const checks = calls.flatMap((call) => checkOf(call) ?? []);
  const last = checks.at(-1);
  if (!last?.passed) return last;
  const lasting = checks.filter(
    ({ command, passed }) => passed && !throwaway.some((file) => command.includes(posix.basename(file))),
  );
  return lasting.findLast(({ command }) => TESTING.test(command)) ?? lasting.at(-1) ?? last;
}

/** A command that failed, and the form of it that then worked. */
export interface Cure {
  failed: string;
  error: string;
  worked: string;
  /** The call that worked. */
  call: ToolCall;
}

/** A command that works after an edit was cured by the edit, so only runs with none between them are compared. */
export function findCures(calls: readonly ToolCall[]): Cure[] {
  const cures: Cure[] = [];
  let failures: { failed: string; error: string; age: number }[] = [];
  for (const call of calls) {
    if (call.wrote) failures = [];
    const command = mainStep(call);
    if (!command || command.includes('<<')) continue;
    failures = failures.filter((failure) => ++failure.age <= CURE_WITHIN);
    if (call.error !== undefined) {
      if (MISUSE.test(call.error)) failures.push({ failed: command, error: call.error, age: 0 });
    } else if (call.ok) {
      const [cured] = failures.filter(({ failed }) => isVariant(failed, command));
      if (cured && cured.failed !== command)
        cures.push({ failed: cured.failed, error: cured.error, worked: command, call });
      if (cured) failures = [];
    }
  }
  return cures;
}

/** Whether two commands ask for the same thing: they end alike, options aside, or the second adds to the first. */
function isVariant(failed: string, worked: string): boolean {
  const operands = (command: string) => command.split(' ').filter((word) => !/^-|^\d+$/.test(word));
  const [before, after] = [operands(failed), operands(worked)];
  if (
    /--(?:version|help)\b/.test(`${failed} ${worked}`) ||
    /\b(?:install|add)\b/.test(worked) !== /\b(?:install|add)\b/.test(failed)
  )
    return false;
  return before.at(-1) === after.at(-1) || before.every((word) => after.includes(word));
}
