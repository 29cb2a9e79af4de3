import { categoryOf } from '../../../text/known-tools';

/** A shell command that does one of a project's routine jobs. */
export interface Routine {
  job: Job;
  /** Without the arguments that belong to one run only. */
  command: string;
  /** It ran on some files or tests, and not on the whole project. */
  narrow: boolean;
  /** A pipe or a later command hid its exit status. */
  masked: boolean;
}

export type Job = keyof typeof JOBS;

/** For each job, the programs and script names that do it. */
const JOBS = {
  test: /^(?:test(?:s|[:_-][\w:-]+)?|e2e|pytest|unittest|vitest|jest|mocha|rspec|phpunit|tox|nox|ctest|nextest)$/,
  typecheck: /^(?:type-?check|check[:-]types|tsc|mypy|pyright|ty)$/,
  format: /^(?:format(?::\w+)?|fmt|prettier|black|gofmt|rustfmt)$/,
  lint: /^(?:lint(?::\w+)?|eslint|ruff|flake8|pylint|clippy|vet|golangci-lint|rubocop|shellcheck|biome)$/,
  check: /^(?:check|verify|ci)$/,
  build: /^(?:build(?::\w+)?|compile|assemble|package)$/,
  migrate: /^(?:(?:db:)?migrate)$/,
  install: /^(?:install|sync|setup|bootstrap)$/,
  run: /^(?:dev|start|serve|runserver|up)$/,
};

/** Words that only launch the next one. */
const LAUNCHER =
  /^(?:npm|pnpm|yarn|bun|bunx|npx|deno|uv|uvx|pip3?|tool|poetry|pipenv|pdm|hatch|python[\d.]*|-m|run|exec|task|make|just|cargo|go|dotnet|mvnw?|gradlew?|bundle|rake|rails|mix|composer|swift|flutter|dart|manage\.py|playwright|vite|next|turbo|nx)$/;
/** Names that each launcher gives its own meaning: `make test` need not be `npm test`. */
const SCRIPT = /^(?:tests?|build|lint|check|format|install|dev|start)$/;
const ASSIGNMENT = /^[A-Z_][A-Z\d_]*=\S*$/;
const ACTIVATES = /^(?:source|\.) \S*activate$|^nvm use\b/;
const NOISE = /^(?:-[vqxs]+|--(?:verbose|quiet|silent|no-color|no-header|tb=\w+|reporter=\w+|cov\S*))$/;
const NOT_A_RUN = /^(?:-h|--(?:help|version|collect-only|markers|list\w*|init|dry-run|watch))$/;
const SELECTS = /^(?:-[kmt]|-run|--(?:grep|testNamePattern|lf|last-failed))(?:=|$)/;
const TARGET = /\.[a-z]{1,4}(?:$|:)|^\/|::/;
const TAKES_SETTING = /^(?:-[cprn]|--(?:config|project|workers|shard|timeout))$/;
const WHOLE_PROJECT = /^(?:run|check|discover|\.|\.\/\.\.\.|tests?\/?|src\/?)$/;
const TOOLCHAINS = [
  /\b(?:npm|pnpm|yarn|bun|npx|deno|tsc|eslint|vitest|jest|prettier)\b/,
  /\b(?:python[\d.]*|uv|poetry|pip3?|pytest|ruff|mypy|pyright|tox)\b/,
  /\bcargo\b/,
  /\bgo /,
  /\b(?:mvnw?|gradlew?)\b/,
  /\bdotnet\b/,
];
const LONGEST_COMMAND_CHARS = 300;

/** The routine jobs in a command line. */
export function routinesIn(line: string): Routine[] {
  if (line.length > LONGEST_COMMAND_CHARS || /\n|<<|\$\(|`|redacted/i.test(line)) return [];
  const bare = line.trim().replace(/^\((.*)\)$/, '$1');
  const [chain = '', ...after] = bare.replace(/ [\d&]?>>? ?\S+/g, '').split(/\||;| &$/);
  const routines: Routine[] = [];
  let setUp = '';
  for (const step of chain.split('&&').map((each) => each.trim())) {
    if (ACTIVATES.test(step) || /^cd [\w.][\w./-]*$/.test(step)) setUp += `${step} && `;
    const routine = routineOf(step.replace(/^timeout \d+\w? /, '').split(/ +/));
    if (routine) routines.push({ ...routine, command: `${setUp}${routine.command}`, masked: after.length > 0 });
  }
  return routines;
}

function routineOf(parts: string[]): Omit<Routine, 'masked'> | undefined {
  const at = parts.findIndex((part) => !ASSIGNMENT.test(part) && !LAUNCHER.test(program(part)));
  const word = program(parts[at] ?? '');
  const rest = parts.slice(at + 1);
  // Without a launcher, these are commands of the system and no script of the project's.
  if (parts[0] === word && /^(?:test|install|sync|start)$/.test(word)) return undefined;
  const job =
    rest[0] === 'format'
      ? 'format'
      : word === 'ci' && parts[0] === 'npm'
        ? 'install'
        : jobOf(word.replace(/\.sh$/, ''));
  if (!job || rest.some((part) => NOT_A_RUN.test(part))) return undefined;
  const selection = rest.findIndex((_, index) => selects(job, rest, index));
  // Installing one package is a task, and not the way to set the project up.
  if (job === 'install' && selection >= 0) return undefined;
  const kept = (selection < 0 ? rest : rest.slice(0, selection)).filter((part) => !NOISE.test(part));
  const command = [...parts.slice(0, at + 1), ...kept].join(' ');
  return { job, command: selection < 0 ? command : `${command} <target>`, narrow: selection >= 0 };
}

/** Whether an argument confines a run to some files, tests or packages. */
function selects(job: Job, parts: string[], index: number): boolean {
  const part = parts[index] ?? '';
  if (SELECTS.test(part)) return true;
  if (part.startsWith('-') || TAKES_SETTING.test(parts[index - 1] ?? '') || WHOLE_PROJECT.test(part)) return false;
  return job === 'test' || job === 'install' || TARGET.test(part);
}

/**
 * How a command that succeeded bears on a known one for the same job. Short of a move to a rival tool, a command only
 * ever gives way to a fuller or plainer form of itself, so that two which both work cannot take turns.
 */
export function bearingOn(known: string, command: string): 'replaces' | 'adds nothing' | 'another' {
  if (!sameToolchain(known, command)) return 'another';
  if (command.endsWith('<target>')) return 'adds nothing';
  if (known.endsWith('<target>')) return 'replaces';
  const [before, after] = [partsOf(known), partsOf(command)];
  const rivals = (a = '', b = '') => a !== b && categoryOf(a) !== undefined && categoryOf(a) === categoryOf(b);
  if (rivals(before.launcher, after.launcher)) return 'replaces';
  if (before.tool !== after.tool) return 'another';
  if (before.launcher === undefined && after.launcher !== undefined) return 'replaces';
  if (before.launcher !== after.launcher) return SCRIPT.test(after.tool) ? 'another' : 'adds nothing';
  return after.flags < before.flags ? 'replaces' : 'adds nothing';
}

/** The program that does a command's job, or the launcher where the job is a script of the project's. */
export function toolOf(command: string): string {
  const { launcher, tool } = partsOf(command);
  return launcher !== undefined && SCRIPT.test(tool) ? launcher : tool;
}

function partsOf(command: string): { launcher?: string; tool: string; flags: number } {
  const parts = command
    .replace(/^.* && /, '')
    .split(' ')
    .filter((part) => !ASSIGNMENT.test(part))
    .map(program);
  const at = parts.findIndex((part) => !LAUNCHER.test(part));
  return { launcher: at > 0 ? parts[0] : undefined, tool: parts[at] ?? '', flags: parts.length - at - 1 };
}

function program(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether two commands work on the same part of a project. */
export function sameToolchain(a: string, b: string): boolean {
  const folder = (command: string) => /^cd (\S+)/.exec(command)?.[1];
  const [first, second] = [a, b].map((command) => TOOLCHAINS.find((tools) => tools.test(command)));
  return folder(a) === folder(b) && (!first || !second || first === second);
}

function jobOf(word: string): Job | undefined {
  return (Object.keys(JOBS) as Job[]).find((job) => JOBS[job].test(word));
}
