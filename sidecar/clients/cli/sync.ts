import { clearLine, cursorTo } from 'node:readline';
import { Option, type Command } from 'commander';
import { failureOf, WaymarkError } from '../../protocol/errors';
import { ERASURES } from '../../protocol/kinds';
import type { Erase } from '../../protocol/sync';
import { describeBackup, describeSynced, describeSyncProgress, LEFT } from '../../wording/sync';
import { describeFailure } from '../../wording/fixes';
import { action, tell, type Cli } from './action';
import { passphraseWarnings, readSecrets, URL_ABOUT } from './sync-input';
import { describeSyncStatus } from './sync-view';
import { addTeamCommands } from './team';
import { ask, isInteractive, lines } from './terminal';

const LOG_GAP_MS = 2000;

interface SetupOptions {
  schema?: string;
  memory?: boolean;
  backup?: boolean;
}

/** One line that is redrawn in a terminal, and a line now and then in a log. */
async function withProgress<T>({ connect }: Cli, work: () => Promise<T>): Promise<T> {
  const { stderr } = process;
  const draw = (text: string) => stderr.isTTY && cursorTo(stderr, 0) && clearLine(stderr, 0) && stderr.write(text);
  let loggedAt = performance.now();
  (await connect()).on('sync/progress', (progress) => {
    if (stderr.isTTY) draw(describeSyncProgress(progress));
    if (stderr.isTTY || performance.now() - loggedAt < LOG_GAP_MS) return;
    loggedAt = performance.now();
    tell(describeSyncProgress(progress));
  });
  return work().finally(() => draw(''));
}

const syncNow = (cli: Cli) => withProgress(cli, () => cli.request('sync/now', { target: cli.target }));

async function setUp(cli: Cli, given: string, options: SetupOptions) {
  const { request, target } = cli;
  const { schema, memory, backup } = options;
  const secrets = await readSecrets(given);
  const { created } = await request('sync/setup', { target, ...secrets, schema, memory, backup });
  const warnings = passphraseWarnings(secrets.passphrase, created);
  const synced = await syncNow(cli).catch((error: unknown) => void warnings.push(describeFailure(failureOf(error))));
  const status = await request('sync/status', { target });
  const noBackups = status.server?.backedUp === 0;
  const text = lines(
    created && 'Set up a new encrypted space. Keep the passphrase: nothing on the server can be read without it.',
    synced && describeSynced(synced),
    `\n${describeSyncStatus(status)}`,
    noBackups && status.backup && '"waymark sync upload" backs up earlier conversations.',
    noBackups && !created && '"waymark sync restore" fetches any conversations that your other machines backed up.',
  );
  return { data: { ...status, created }, text, warnings: [...warnings, ...(synced?.warnings ?? [])] };
}

async function askWhatToErase({ request, target }: Cli): Promise<Erase> {
  const { server, team } = isInteractive() ? await request('sync/status', { target }) : {};
  if (!server && !team) return 'none';
  const answer = await ask("Erase which of your uploads: all, this project's, or none? [all/project/none]");
  const erase = ERASURES.find((one) => one === answer.toLowerCase());
  if (erase) return erase;
  throw new WaymarkError('cancelled', 'Answer all, project or none. Nothing was changed.');
}

export function addSyncCommands(program: Command): void {
  const sync = program.command('sync').description('sync memory and back up conversations to your own PostgreSQL');

  sync
    .command('setup')
    .description('turn Local only off and sync memory; asks for the passphrase, or reads it from standard input')
    .argument('<url>', URL_ABOUT)
    .option('--memory', 'sync memory (the default at the first setup)')
    .option('--no-memory', 'do not sync memory')
    .option('--backup', 'back up conversations too')
    .option('--schema <name>', 'the schema to use, if several people share the database (default: waymark)')
    .action(action(setUp));

  sync
    .command('now')
    .description('send and fetch changes without waiting')
    .action(
      action(async (cli) => {
        const data = await syncNow(cli);
        return { data, text: describeSynced(data), warnings: data.warnings };
      }),
    );

  sync
    .command('status', { isDefault: true })
    .description('show how sync stands, without contacting the server')
    .action(
      action(async ({ request, target }) => {
        const data = await request('sync/status', { target });
        return { data, text: describeSyncStatus(data) };
      }),
    );

  const tasks = {
    upload: "back up all of this project's conversations now",
    restore: "fetch all of this project's backups",
  };
  for (const task of ['upload', 'restore'] as const) {
    sync
      .command(task)
      .description(tasks[task])
      .action(
        action(async (cli) => {
          const data = await withProgress(cli, () => cli.request(`sync/${task}`, { target: cli.target }));
          return { data, text: describeBackup(task, data) };
        }),
      );
  }

  sync
    .command('leave')
    .description('return to Local only, and leave every team')
    .addOption(new Option('--erase <uploads>', 'which uploads to erase (default: ask, or else none)').choices(ERASURES))
    .action(
      action(async (cli, { erase }: { erase?: Erase }) => {
        const data = await cli.request('sync/leave', {
          target: cli.target,
          erase: erase ?? (await askWhatToErase(cli)),
        });
        return { data, text: LEFT[data.erased] };
      }),
    );

  addTeamCommands(program);
}
