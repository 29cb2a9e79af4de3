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
  run: /^(?:dev|start|serve|runserver|up)$/,
};

/** Words that only launch the next one. */
const LAUNCHER =
  /^(?:npm|pnpm|yarn|bun|bunx|npx|deno|uv|uvx|poetry|pipenv|pdm|hatch|python[\d.]*|-m|run|exec|task|make|just|cargo|go|dotnet|mvnw?|gradlew?|bundle|rake|rails|mix|composer|swift|flutter|dart|manage\.py|playwright|vite|next|turbo|nx)$/;
const ASSIGNMENT = /^[A-Z_][A-Z\d_]*=\S*$/;
const ACTIVATES = /^(?:source|\.) \S*activate$|^nvm use\b/;
const NOISE = /^(?:-[vqxs]+|--(?:verbose|quiet|silent|no-color|no-header|tb=\w+|reporter=\w+|cov\S*))$/;
const NOT_A_RUN = /^(?:-h|--(?:help|version|collect-only|markers|list\w*|init|dry-run|watch))$/;
const SELECTS = /^(?:-[kmt]|-run|--(?:grep|testNamePattern|lf|last-failed))(?:=|$)/;
const TARGET = /\.[a-z]{1,4}(?:$|:)|^\/|::/;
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
  const program = (part: string) => part.slice(part.lastIndexOf('/') + 1);
  const at = parts.findIndex((part) => !ASSIGNMENT.test(part) && !LAUNCHER.test(program(part)));
  const word = program(parts[at] ?? '');
  const rest = parts.slice(at + 1);
  // On their own these are a shell built-in and an installer, and no script of the project's.
  if ((at === 0 && word === 'test') || (word === 'ci' && parts[at - 1] === 'npm')) return undefined;
  const job = rest[0] === 'format' ? 'format' : jobOf(word.replace(/\.sh$/, ''));
  if (!job || rest.some((part) => NOT_A_RUN.test(part))) return undefined;
  const selection = rest.findIndex((part) => SELECTS.test(part) || (TARGET.test(part) && !isSetting(part, rest)));
  const kept = (selection < 0 ? rest : rest.slice(0, selection)).filter((part) => !NOISE.test(part));
  const command = [...parts.slice(0, at + 1), ...kept].join(' ').replace(/ --$/, '');
  return { job, command, narrow: selection >= 0 };
}

function jobOf(word: string): Job | undefined {
  return (Object.keys(JOBS) as Job[]).find((job) => JOBS[job].test(word));
}

/** Whether a path names the tool's own configuration, and not a file to work on. */
function isSetting(part: string, parts: string[]): boolean {
  return /^--config=/.test(part) || /^(?:-c|-p|--config|--project)$/.test(parts[parts.indexOf(part) - 1] ?? '');
}
