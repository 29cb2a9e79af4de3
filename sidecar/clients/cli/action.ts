import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { connectSidecar } from '../../connect/connect';
import type { Connection } from '../../connect/connection';
import type { Failure } from '../../protocol/errors';
import { waymarkHome } from '../../connect/home';
import type { Scope, Target } from '../../protocol/method-schema';
import { describeFailure } from '../../wording/fixes';
import { unlessSwitchedOff } from '../../connect/switched-off';
import { printJson } from './json-output';
import { replaceControlCharacters, printStatus } from './terminal';
import { typedPath } from './typed-paths';

/** What every command's handler receives: the common options, and a lazy connection to the sidecar. */
export interface CommandContext {
  home: string;
  target: Target;
  json: boolean;
  /** Connects on first use, starting the sidecar if need be. */
  connect: (timeoutMs?: number) => Promise<Connection>;
  request: Connection['request'];
}

/** A command's result: `data` is printed under `--json`, and `text` otherwise. */
export interface CommandResult {
  data: unknown;
  text: string;
  /** Prints `text` unchanged, control characters included. For documents and blocks that programs read. */
  verbatim?: boolean;
  /** Printed on standard error, with or without `--json`. */
  warnings?: string[];
  /** Set when the command failed but still has a partial result to print. */
  failure?: Failure;
  exitCode?: number;
  /** Set by a command that printed its result while it ran. */
  printed?: true;
}

/** The exit code of a command that ran, but whose check did not pass. */
export const CHECK_NOT_MET = 3;

interface CommonOptions {
  project?: string;
  scope?: Scope;
  db?: string;
  json?: boolean;
}

/**
 * Adds the common options to a command and all its subcommands. If only the root had them, it would take the
 * `--json` in `--query --json` for its own flag.
 */
export function addCommonOptions(command: Command): void {
  command
    .optionsGroup('Common options:')
    .option('--project <dir|name>', "the project (default: the working folder's)", typedPath)
    .addOption(
      new Option('--scope <scope>', "the project's notes, or those that hold everywhere").choices(['project', 'user']),
    )
    .option('--db <file>', "use this store file in place of the project's", typedPath)
    .option('--json', 'print one line of JSON');
  for (const child of command.commands) addCommonOptions(child);
}

/**
 * Makes a Commander action that runs `work`, prints its result and closes the connection. `Args` are the command's
 * arguments followed by its options.
 */
export function action<Args extends unknown[]>(
  work: (cli: CommandContext, ...args: Args) => Promise<CommandResult>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (this: Command, ...args: Args): Promise<void> {
    const { project, scope, db, json = false } = this.optsWithGlobals<CommonOptions>();
    const home = waymarkHome();
    let connecting: Promise<Connection> | undefined;
    const connect: CommandContext['connect'] = (timeoutMs) =>
      (connecting ??= connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'command', timeoutMs }));
    const cli: CommandContext = {
      home,
      json,
      target: { cwd: process.cwd(), project, scope, db: db === undefined ? undefined : resolve(db) },
      connect,
      request: unlessSwitchedOff(async (method, params, signal) => (await connect()).request(method, params, signal)),
    };
    try {
      const result = await work(cli, ...args);
      if (db !== undefined && !existsSync(db)) printStatus(`Warning: ${db} does not exist, so it has no notes yet.`);
      if (!result.printed) print(result, json);
    } finally {
      await connecting?.then(
        (connection) => connection.close(),
        () => undefined,
      );
    }
  };
}

function print({ data, text, verbatim, warnings = [], failure, exitCode }: CommandResult, json: boolean): void {
  for (const warning of warnings) printStatus(`Warning: ${warning}`);
  if (!json && text !== '') process.stdout.write(`${verbatim ? text : replaceControlCharacters(text)}\n`);
  if (failure) {
    printFailure(failure, json, data);
    return;
  }
  if (json) printJson({ ok: true, data });
  process.exitCode = exitCode;
}

export function printFailure({ code, message, fix }: Failure, json: boolean, data?: unknown): void {
  if (json) printJson({ ok: false, error: { code, message, fix }, data });
  else printStatus(`waymark: ${describeFailure({ message, fix })}`);
  process.exitCode = code === 'bad-usage' ? 2 : 1;
}
