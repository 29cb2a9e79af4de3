import { posix } from 'node:path';
import type { ToolCall } from '../../transcripts/transcript';
import { posixForm } from '../../text/windows-forms';

const READS_ONLY =
  /^(?:cd|ls|cat|head|tail|less|wc|find|fd|grep|rg|echo|printf|pwd|which|test|\[|sed|awk|jq|diff|tree|stat|file|sleep|mkdir|rm|cp|mv|touch|for|do|done|if|then|fi|git|gh|curl|kill|pkill|ps|lsof|chmod|export|source|code|open|true)(?: |$)/;
/** PowerShell's forms of the same. Case counts, since `test-storybook` is no cmdlet. */
const POWERSHELL_READS_ONLY =
  /^(?:(?:Get|Set|Add|New|Select|Where|ForEach|Sort|Measure|Format|Test|Resolve|Write|Out)-[A-Z]|Start-Sleep|foreach\b|\$[a-z]\w*[[.])/;
const CHECKING =
  /(?<!la)test|\bspec\b|rspec|jest|mocha|\btox\b|\bnox\b|verify|check(?!out)|lint|\btsc\b|mypy|pyright|clippy|\bvet\b|build|compile|repro/i;
const NOT_CHECKING =
  /\b(?:install|add|remove|uninstall|clone|seed)\b|\s(?:up|logs|dev|serve|start)(?: |$)|^(?:psql|mysql|sqlite3) |--(?:version|help|fix|write|collect-only)\b|:fix\b|<<|\s-[ce] ['"]|&$/;
const FORMATS = /\b(?:format|fmt|prettier|black)(?: |$)/;
/** Steps that prepare the shell for the command after them. */
const PREPARES = /^(?:cd|export|source|\.|nvm use|conda activate) /;
const FAILED_CHECK = /\bfail|assert|\d+ errors?\b|timed? ?out/i;
const TESTING = /test|spec|jest|mocha|tox|verify/i;
/** Errors of the machine or the command's form, which no edit to the code would cure. */
const MISUSE =
  /not found|not recognized|no module named|cannot find (?:module|package)|unknown (?:option|command|flag|argument)|unrecognized|invalid (?:option|choice)|missing script|permission denied|access is denied|running scripts is disabled|not set|not configured|must (?:specify|be set|provide)|requires?\b|externally.managed|EACCES|EADDRINUSE|ERESOLVE|out of memory/i;
/** A shell continues a line with a backslash, PowerShell with a backtick, and cmd with a caret. */
export const CONTINUED_LINE = /(?:\\| [`^])\r?\n/g;
/** A cure comes within this many commands of the failure. */
const CURE_WITHIN = 4;

/** The commands of a shell line, without their pipes, their redirections or git's `-C`. */
export function commandSteps(line: string): string[] {
  const joined = line.replace(CONTINUED_LINE, ' ');
  // After a quotation or a here-document opens, a new line may be part of its text.
  const first = /^[^'"<]*(?:['"<].*)?/.exec(joined)?.[0] ?? '';
  return first.split(/&&|\|\||[;\n]/).map((step) =>
    step
      .replace(/\s(?:\||\d?>).*/, '')
      .replace(/^\s*git -C \S+/, 'git')
      .replace(/\s+/g, ' ')
      .trim(),
  );
}

const readsOnly = (step: string) => READS_ONLY.test(step) || POWERSHELL_READS_ONLY.test(step);

/** The part of a shell line that does its work. Undefined if it only looks around or handles files. */
function mainStep({ command = '', declined }: ToolCall): string | undefined {
  return declined ? undefined : commandSteps(command).findLast((step) => step !== '' && !readsOnly(posixForm(step)));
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
  const words = posixForm(command ?? '').replace(/[^\s=]*\//g, '');
  if (!command || !CHECKING.test(words) || NOT_CHECKING.test(command)) return undefined;
  if (FORMATS.test(command.split(' ', 2).join(' ')) && !command.includes('check')) return undefined;
  // In `npm test || true`, the exit status is that of another command.
  const after = call.command?.split(command).at(-1) ?? '';
  const isHidden = call.ok && call.command?.includes(command) && /(?:;|\|\|)\s*(?:echo|true)\b/.test(after);
  return { command, passed: call.error !== undefined ? false : isHidden ? undefined : call.ok };
}

/** The check that decides how some calls ended: the last, or the last tests, if that failed, else the last run of tests that passed. One
 * that ran a `throwaway` script is the last choice, since nobody can run it again. */
export function decidingCheck(calls: readonly ToolCall[], throwaway: readonly string[]): CheckRun | undefined {
  const checks = calls.flatMap((call) => checkOf(call) ?? []);
  const last = checks.at(-1);
  if (!last?.passed) return last;
  const lastTests = checks.findLast(({ command }) => TESTING.test(command));
  if (lastTests?.passed === false) return lastTests;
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
  let failures: { failed: string; setup: string[]; error: string; age: number }[] = [];
  for (const call of calls) {
    if (call.wrote) failures = [];
    const command = mainStep(call);
    if (!command || command.includes('<<')) continue;
    const steps = commandSteps(call.command ?? '');
    const setup = steps.slice(0, steps.lastIndexOf(command)).filter((step) => PREPARES.test(posixForm(step)));
    failures = failures.filter((failure) => ++failure.age <= CURE_WITHIN);
    if (call.error !== undefined) failures.push({ failed: command, setup, error: call.error, age: 0 });
    else if (call.ok) {
      const cured = failures.find(({ failed, error }) =>
        MISUSE.test(error)
          ? isVariant(failed, command)
          : !FAILED_CHECK.test(error) && withoutVariables(command) === failed,
      );
      if (!cured) continue;
      const added = cured.failed === command ? setup.filter((step) => !cured.setup.includes(step)) : [];
      // Windows PowerShell has no `&&`.
      const worked = [...added, command].join(added.some((step) => step.startsWith('$')) ? '; ' : ' && ');
      if (worked !== cured.failed) cures.push({ failed: cured.failed, error: cured.error, worked, call });
      failures = [];
    }
  }
  return cures;
}

const withoutVariables = (command: string) => command.replace(/^(?:\w+=\S+ )+/, '');

/** Whether two commands ask for the same thing: they end alike, options aside, or the second adds to the first. */
function isVariant(failed: string, worked: string): boolean {
  const operands = (command: string) =>
    posixForm(command)
      .split(' ')
      .filter((word) => !/^-|^\d+$/.test(word));
  const [before, after] = [operands(failed), operands(worked)];
  if (
    /--(?:version|help)\b/.test(`${failed} ${worked}`) ||
    /\b(?:install|add)\b/.test(worked) !== /\b(?:install|add)\b/.test(failed)
  )
    return false;
  return before.at(-1) === after.at(-1) || before.every((word) => after.includes(word));
}
