/**
 * Finds the commands that are this project's own and were seen to succeed. What any project of its language would run,
 * such as `pytest` or `npm install`, tells an agent nothing.
 */

import { posix } from 'node:path';
import type { Message, ToolCall } from '../../transcripts/transcript';
import { posixForm } from '../../text/windows-forms';

export interface ProjectCommand {
  form: (typeof COMMAND_FORMS)[number]['name'];
  /** The note's name. A project has one note for each job and folder. */
  name: string;
  command: string;
  body: string;
  cues: string;
}

/** In an example, every command but the last one failed. */
export const COMMAND_FORMS = [
  { name: 'task of the project', example: ['pnpm test'] },
  { name: 'script in the repository', example: ['./scripts/lint.sh'] },
  {
    name: 'setting that a command needs',
    example: ['pnpm codegen', 'NODE_OPTIONS=--max-old-space-size=8192 pnpm codegen'],
  },
] as const;

/** The names of tasks and scripts, by what they are for. */
const JOBS = [
  { job: 'test', names: /^(?:run[_-]?)?tests?$/, purpose: 'Run the tests' },
  { job: 'typecheck', names: /^(?:type-?check|check-types)$/, purpose: 'Check types' },
  { job: 'lint', names: /^lint$/, purpose: 'Lint the code' },
  { job: 'format', names: /^(?:format|fmt)$/, purpose: 'Format the code' },
  { job: 'check', names: /^(?:check|verify)$/, purpose: 'Run the checks' },
  { job: 'build', names: /^build$/, purpose: 'Build the project' },
];

const MAX_COMMAND_CHARS = 200;
/** Of a longer turn only the end is read. */
const MAX_CALLS_PER_TURN = 600;

/** `bun test` and `bun build` are Bun's own commands, and run no task. */
const TASK =
  /^(?:(?:npm|pnpm|yarn|bun|composer|mise|pdm|hatch) run|npm(?= test$)|pnpm|yarn|bun(?! (?:test|build)$)|make|just|task|deno task|(?:bundle exec )?rake) ([a-z_-]+)(?::([\w:-]+))?$/;
/** A script that is not in a folder must be a shell script or a test runner, since `test.py` is often a scratch file. */
const SCRIPT =
  /^((?:(?:ba)?sh |python[\d.]* |node )?(?:\.\/)?(?:(?:scripts?|bin|tools|tests?|ci)\/([\w-]+)(?:\.\w+)?|([\w-]+)\.(?:sh|ps1)|(run_?tests)\.py))( .+)?$/;
const SETTINGS = /^(?:[A-Z_][A-Z\d_]*=\S+ )+/;
const IN_FOLDER = /^cd (?:\.\/)?(\w[\w./-]*) && /;

/** `written` holds the files that the conversation has changed, among which are its throwaway scripts. */
export function commandsIn(messages: readonly Message[], written: ReadonlySet<string>): ProjectCommand[] {
  const failed = new Set<string>();
  return messages.slice(-MAX_CALLS_PER_TURN).flatMap(({ call }) => {
    // After an edit or any other command, a success may be owed to that and not to a setting.
    const afterFailure = new Set(failed);
    if (call?.wrote || call?.command !== undefined) failed.clear();
    const command = call && plainCommand(call);
    if (command === undefined) return [];
    if (call?.ok === false && !call.declined) failed.add(command);
    if (call?.ok !== true) return [];
    return neededSetting(command, afterFailure) ?? routineJob(command, written) ?? [];
  });
}

/** The command that a note tells how to run, if it is such a note. */
export function commandOfNote({ name, body }: { name: string; body: string }): string | undefined {
  return /-command(?:-\w+)?$/.test(name) ? /`([^`]+)`/.exec(body)?.[1] : undefined;
}

/** The program that a command runs: "pnpm" for `cd web && CI=1 pnpm test`. */
export function programOf(command: string): string {
  return posixForm(command.replace(/^cd \S+ && /, '').replace(SETTINGS, '')).split(' ')[0] ?? '';
}

/** The call's command, unless a pipe or a later command hides its exit status. */
function plainCommand({ command }: ToolCall): string | undefined {
  if (command === undefined || command.length > MAX_COMMAND_CHARS) return undefined;
  const plain = command.trim().replace(/ 2>&1$/, '');
  return /[|;&<>$`\n]|redacted/i.test(plain.replace(IN_FOLDER, '')) ? undefined : plain;
}

function neededSetting(command: string, failed: ReadonlySet<string>): ProjectCommand | undefined {
  const bare = command.replace(SETTINGS, '');
  const task = TASK.exec(bare)?.[1];
  if (bare === command || task === undefined || !failed.has(bare)) return undefined;
  return {
    form: 'setting that a command needs',
    name: `${JOBS.find(({ names }) => names.test(task))?.job ?? task}-command`,
    command,
    body: `\`${bare}\` failed by itself, and worked as \`${command}\`.`,
    cues: `How to run ${task}`,
  };
}

function routineJob(line: string, written: ReadonlySet<string>): ProjectCommand | undefined {
  const [prefix = '', folder] = IN_FOLDER.exec(line) ?? [];
  const bare = posixForm(line.slice(prefix.length));
  const [, task, variant] = TASK.exec(bare) ?? [];
  const [, script, inFolder, shell, runner, args] = SCRIPT.exec(bare) ?? [];
  const known = JOBS.find(({ names }) => names.test(task ?? inFolder ?? shell ?? runner ?? ''));
  if (
    !known ||
    (script !== undefined && (folder !== undefined || written.has(posix.basename(script.replace(/^\S+ /, '')))))
  )
    return undefined;
  if (args !== undefined && (known.job !== 'test' || /^ (?:-h|--help|--version)/.test(args))) return undefined;
  const command = args === undefined ? line : `${script ?? ''} <tests>`;
  const purpose = `${known.purpose}${variant ? ` (${variant})` : ''}`;
  return {
    form: script === undefined ? 'task of the project' : 'script in the repository',
    name: [
      known.job,
      variant?.replaceAll(/[:_]/g, '-'),
      folder && posix.basename(folder).replaceAll(/[._]/g, '-'),
      'command',
    ]
      .filter(Boolean)
      .join('-')
      .toLowerCase(),
    command,
    body: `${purpose} with \`${command}\`.`,
    cues: `How to ${purpose.toLowerCase()}`,
  };
}
