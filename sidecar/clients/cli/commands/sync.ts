import { clearLine, cursorTo } from 'node:readline';
import { Option, type Command } from 'commander';
import { failureOf, WaymarkError } from '../../../protocol/errors';
import { ERASURES } from '../../../protocol/kinds';
import type { Erase } from '../../../protocol/sync';
import {
  consentError,
  describeBackup,
  describeLeaving,
  describeServerProject,
  describeSetupPlan,
  describeSynced,
  describeSyncProgress,
  SEPARATED_MESSAGE,
  setupQuestion,
} from '../../../wording/sync';
import { describeFailure } from '../../../wording/fixes';
import { action, type CommandContext } from '../action';
import { passphraseWarnings, readSecrets, URL_DESCRIPTION } from './sync-secrets';
import { describeSyncStatus } from '../views/sync-view';
import { ask, columns, confirm, isInteractive, joinLines, printStatus } from '../terminal';

const LOG_INTERVAL_MS = 2000;

interface SetupOptions {
  schema?: string;
  memory?: boolean;
  backup?: boolean;
  yes?: boolean;
}

/** Shows sync progress while `work` runs: one redrawn line in a terminal, and an occasional line otherwise. */
async function withProgress<T>({ connect }: CommandContext, work: () => Promise<T>): Promise<T> {
  const { stderr } = process;
  const draw = (text: string) => stderr.isTTY && cursorTo(stderr, 0) && clearLine(stderr, 0) && stderr.write(text);
  let loggedAt = performance.now();
  (await connect()).on('sync/progress', (progress) => {
    if (stderr.isTTY) draw(describeSyncProgress(progress));
    if (stderr.isTTY || performance.now() - loggedAt < LOG_INTERVAL_MS) return;
    loggedAt = performance.now();
    printStatus(describeSyncProgress(progress));
  });
  return work().finally(() => draw(''));
}

const syncNow = (cli: CommandContext) => withProgress(cli, () => cli.request('sync/now', { target: cli.target }));

/** Lists what would be uploaded, and throws unless the person agrees. */
async function agreeToSetup({ request }: CommandContext, { memory, backup, yes }: SetupOptions): Promise<void> {
  const plan = await request('sync/plan', { memory, backup });
  if (!yes && !isInteractive()) throw consentError(plan);
  printStatus(describeSetupPlan(plan));
  if (!yes && !(await confirm(setupQuestion(plan))))
    throw new WaymarkError('cancelled', 'Nothing was changed, and no server was contacted.');
}

async function setUp(cli: CommandContext, urlArgument: string, options: SetupOptions) {
  const { request, target } = cli;
  const { schema, memory, backup } = options;
  await agreeToSetup(cli, options);
  const secrets = await readSecrets(urlArgument);
  const { created } = await request('sync/setup', { target, ...secrets, schema, memory, backup, yes: true });
  const warnings = passphraseWarnings(secrets.passphrase, created);
  const synced = await syncNow(cli).catch((error: unknown) => void warnings.push(describeFailure(failureOf(error))));
  const status = await request('sync/status', { target });
  const noBackups = status.server?.backedUp === 0;
  const text = joinLines(
    created && 'Set up a new encrypted space. Keep the passphrase: nothing on the server can be read without it.',
    synced && describeSynced(synced),
    `\n${describeSyncStatus(status)}`,
    noBackups && status.backup && '"waymark sync upload" backs up earlier conversations.',
    noBackups && !created && '"waymark sync restore" fetches any conversations that your other machines backed up.',
  );
  return { data: { ...status, created }, text, warnings: [...warnings, ...(synced?.warnings ?? [])] };
}

async function join(cli: CommandContext, project: string | undefined) {
  const { request, target } = cli;
  if (project !== undefined) {
    const data = await withProgress(cli, () => request('sync/join', { target, project }));
    return { data, text: `Joined. ${describeSynced(data)}`, warnings: data.warnings };
  }
  const data = await request('sync/projects', { target });
  const rows = data.projects.map((one) => [one.id, one.name ?? '', describeServerProject(one)]);
  const text = `${columns(rows)}\n\n"waymark sync join ID" merges this project's memory with one of them.`;
  return { data, text: rows.length > 0 ? text : 'The server has no other project to join.' };
}

async function askWhatToErase({ request, target }: CommandContext): Promise<Erase> {
  const { server, team } = isInteractive() ? await request('sync/status', { target }) : {};
  if (!server && !team) return 'none';
  const answer = await ask("Erase which of your uploads: all, this project's, or none? [all/project/none]");
  const erase = ERASURES.find((choice) => choice === answer.toLowerCase());
  if (erase) return erase;
  throw new WaymarkError('cancelled', 'Answer all, project or none. Nothing was changed.');
}

export function addSyncCommands(program: Command): void {
  const sync = program.command('sync').description('sync memory and back up conversations to your own PostgreSQL');

  sync
    .command('setup')
    .description(
      'list what would be uploaded and ask, then turn Local only off; asks for the passphrase, or reads it from standard input',
    )
    .argument('<url>', URL_DESCRIPTION)
    .option('--memory', 'sync memory (the default at the first setup)')
    .option('--no-memory', 'do not sync memory')
    .option('--backup', 'back up conversations too')
    .option('--schema <name>', 'the schema to use, if several people share the database (default: waymark)')
    .option('-y, --yes', 'agree to the upload without being asked')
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

  sync
    .command('join')
    .description('merge this project with one on the server, or list those that it could join')
    .argument('[project]', "that project's id or name")
    .action(action(join));

  sync
    .command('separate')
    .description('stop syncing this project with another that it was joined to')
    .action(
      action(async (cli) => {
        const data = await withProgress(cli, () => cli.request('sync/separate', { target: cli.target }));
        return { data, text: SEPARATED_MESSAGE, warnings: data.warnings };
      }),
    );

  const descriptions = {
    upload: "back up all of this project's conversations now",
    restore: "fetch all of this project's backups",
  };
  for (const task of ['upload', 'restore'] as const) {
    sync
      .command(task)
      .description(descriptions[task])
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
        return { data, text: describeLeaving(data), warnings: data.pending?.map(describeFailure) };
      }),
    );
}
