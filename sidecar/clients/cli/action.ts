import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { connectSidecar } from '../../connect/connect';
import type { Connection } from '../../connect/connection';
import type { Failure } from '../../protocol/errors';
import { waymarkHome } from '../../connect/home';
import type { Scope, Target } from '../../protocol/table';
import { describeFailure } from '../../wording/fixes';
import { printJson } from './json-output';
import { printable } from './terminal';

/** What a command is given. */
export interface Cli {
  home: string;
  target: Target;
  json: boolean;
  /** Connects on first use, starting the sidecar if need be. */
  connect: (timeoutMs?: number) => Promise<Connection>;
  request: Connection['request'];
}

/** What a command gives back: `data` for `--json`, and `text` for a person. */
export interface Outcome {
  data: unknown;
  text: string;
  /** Set when `text` is a document or a block, which is printed byte for byte. */
  verbatim?: boolean;
  /** For standard error, with or without `--json`. */
  warnings?: string[];
  /** Set when the command gave up, yet has a result to show. */
  failure?: Failure;
  exitCode?: number;
  /** Set by a command that printed its result while it ran. */
  printed?: true;
}

interface CommonOptions {
  project?: string;
  scope?: Scope;
  db?: string;
  json?: boolean;
}

/** Each command gets its own copy of these, so that a value such as `--query --json` stays that option's text. */
export function addCommonOptions(command: Command): void {
  command
    .optionsGroup('Common options:')
    .option('--project <dir|name>', "the project (default: the working folder's)")
    .addOption(
      new Option('--scope <scope>', "the project's notes, or those that hold everywhere").choices(['project', 'user']),
    )
    .option('--db <file>', "use this store file in place of the project's")
    .option('--json', 'print one line of JSON');
  for (const child of command.commands) addCommonOptions(child);
}

/** Wraps a command's work for Commander. `Args` are its arguments and then its options. */
export function action<Args extends unknown[]>(
  work: (cli: Cli, ...args: Args) => Promise<Outcome>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (this: Command, ...args: Args): Promise<void> {
    const { project, scope, db, json = false } = this.optsWithGlobals<CommonOptions>();
    const home = waymarkHome();
    let connecting: Promise<Connection> | undefined;
    const connect: Cli['connect'] = (timeoutMs) =>
      (connecting ??= connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'command', timeoutMs }));
    const cli: Cli = {
      home,
      json,
      target: { cwd: process.cwd(), project, scope, db: db === undefined ? undefined : resolve(db) },
      connect,
      request: async (method, params, signal) => (await connect()).request(method, params, signal),
    };
    try {
      const outcome = await work(cli, ...args);
      if (db !== undefined && !existsSync(db)) tell(`Warning: ${db} does not exist, so it has no notes yet.`);
      if (!outcome.printed) print(outcome, json);
    } finally {
      await connecting?.then(
        (connection) => connection.close(),
        () => undefined,
      );
    }
  };
}

function print({ data, text, verbatim, warnings = [], failure, exitCode }: Outcome, json: boolean): void {
  for (const warning of warnings) tell(`Warning: ${warning}`);
  if (!json && text !== '') process.stdout.write(`${verbatim ? text : printable(text)}\n`);
  if (failure) {
    printFailure(failure, json, data);
    return;
  }
  if (json) printJson({ ok: true, data });
  process.exitCode = exitCode;
}

export function printFailure({ code, message, fix }: Failure, json: boolean, data?: unknown): void {
  if (json) printJson({ ok: false, error: { code, message, fix }, data });
  else tell(`waymark: ${describeFailure({ message, fix })}`);
  process.exitCode = code === 'bad-usage' ? 2 : 1;
}

/** Progress and warnings go to standard error, so that standard output holds the result alone. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
