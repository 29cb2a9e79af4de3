import { Argument, type Command } from 'commander';
import type { Restoration } from '../../../protocol/checkpoints';
import { WaymarkError } from '../../../protocol/errors';
import { plural } from '../../../wording/format';
import { isWithinApproved, restoreWarnings } from '../../../wording/restore';
import { action, type CommandContext, type CommandResult } from '../action';
import { columns, confirm, indent, isInteractive, joinLines, printStatus } from '../terminal';

export function addCheckpointCommands(program: Command): void {
  const history = program.commands.find((command) => command.name() === 'history') ?? program;

  history
    .command('checkpoints')
    .description("list the records of this project's files, turn them on or off, or delete them all")
    .addArgument(new Argument('[change]').choices(['on', 'off', 'clear']))
    .action(
      action((cli, change?: 'on' | 'off' | 'clear') =>
        change ? changeCheckpoints(cli, change) : listCheckpoints(cli),
      ),
    );

  history
    .command('restore')
    .description('put the files back as they stood just before a message')
    .argument('<checkpoint>', 'its id, or "undo" to take back the latest restore')
    .showHelpAfterError('Give an id from "waymark history checkpoints", or undo.')
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask first')
    .action(action(restore));
}

async function listCheckpoints({ request, target }: CommandContext): Promise<CommandResult> {
  const data = await request('checkpoints/list', { target });
  const taken = data.checkpoints.map(({ id, at, prompt }) => ({ id, at, opening: prompt?.opening }));
  const rows = [...taken, ...data.missed.map((missed) => ({ id: 'missed', ...missed }))]
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
    .map(({ id, at, opening }) => [
      id,
      new Date(at).toLocaleString('sv'),
      opening === undefined ? 'before a restore' : `before "${opening}"`,
    ]);
  const hint = data.on ? 'The next prompt gets one.' : 'Turn them on with "waymark history checkpoints on".';
  return { data, text: columns(rows) || `No checkpoints here. ${hint}` };
}

async function changeCheckpoints(
  { request, target }: CommandContext,
  change: 'on' | 'off' | 'clear',
): Promise<CommandResult> {
  if (change === 'clear') {
    const data = await request('checkpoints/clear', { target });
    return { data, text: `Deleted ${plural(data.removed, 'checkpoint')}.` };
  }
  const on = change === 'on';
  await request('config/set', { target: { ...target, scope: 'project' }, name: 'checkpoints.enabled', value: on });
  const text = on
    ? "While memory is on, this project's files are recorded before each @waymark or hooked prompt."
    : 'No more checkpoints are taken. "waymark history checkpoints clear" deletes those that there are.';
  return { data: { on }, text };
}

async function restore(
  { request, target }: CommandContext,
  checkpoint: string,
  { dryRun, yes }: { dryRun?: boolean; yes?: boolean },
): Promise<CommandResult> {
  const preview = (name: string) => request('checkpoints/restore', { target, checkpoint: name, preview: true });
  let plan = await preview(checkpoint);
  if (dryRun || plan.changes.length === 0) return { data: plan, text: describeRestoration(plan, 'Would restore') };
  const warnings = describeWarnings(plan);
  if (yes) {
    if (warnings) printStatus(warnings);
  } else if (!isInteractive()) {
    const advice = 'Add --yes to go ahead, or --dry-run to list them.';
    const problem = `This would change ${plural(plan.changes.length, 'file')}. ${advice}`;
    throw new WaymarkError('bad-usage', joinLines(problem, warnings));
  }
  for (let approved = yes; !approved;) {
    printStatus(describeRestoration(plan, 'Will restore'));
    if (!(await confirm('Save any of them that you are editing. Restore?'))) return { data: plan, text: 'Left alone.' };
    const shown = plan;
    plan = await preview(plan.checkpoint);
    approved = isWithinApproved(plan, shown);
    if (!approved) printStatus('More files have changed since, so here is the list again.');
  }
  const data = await request('checkpoints/restore', { target, checkpoint: plan.checkpoint });
  return {
    data,
    text: joinLines(
      describeChanges(data, 'Restored'),
      describeWarnings(data) !== describeWarnings(plan) && describeWarnings(data),
      data.undo && '"waymark history restore undo" takes it back.',
    ),
  };
}

function describeRestoration(restoration: Restoration, verb: string): string {
  return joinLines(describeChanges(restoration, verb), describeWarnings(restoration));
}

function describeChanges({ folder, changes }: Restoration, verb: string): string {
  const rows = changes.map(({ action: change, path }) => [change, path]);
  const list = `${verb} ${plural(changes.length, 'file')} in ${folder}:\n${indent(columns(rows))}`;
  return changes.length > 0 ? list : 'There is nothing to change.';
}

function describeWarnings(restoration: Restoration): string | undefined {
  const lists = restoreWarnings(restoration).map(({ heading, rows }) => `${heading}:\n${indent(columns(rows))}`);
  return joinLines(...lists) || undefined;
}
