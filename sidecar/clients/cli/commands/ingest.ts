import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { emptyBill } from '../../../protocol/bill';
import { WaymarkError } from '../../../protocol/errors';
import type { RunOptions, RunPlan } from '../../../protocol/runs';
import type { Tally } from '../../../protocol/walks';
import { plural } from '../../../wording/format';
import { action, type CommandContext, type CommandResult } from '../action';
import { suggestAgentInstall } from './agents';
import { amount, isStream, wholeNumber } from '../arguments';
import { offerRedo } from './seat';
import { followRun } from './follow-run';
import { describePlan, describeRun } from '../views/run-view';
import { confirm, isInteractive, joinLines, printStatus } from '../terminal';

interface IngestFlags extends Pick<RunOptions, 'order' | 'limit' | 'redo' | 'onlyBuiltin' | 'missed'> {
  dryRun?: boolean;
  pause?: number;
  budget?: number;
  maxRequests?: number;
  yes?: boolean;
}

/** The tally of a run that was not started. */
function emptyTally({ owed, estimate }: RunPlan): Tally {
  return {
    ingested: 0,
    failed: 0,
    skipped: 0,
    owed,
    created: 0,
    updated: 0,
    protected: 0,
    ...emptyBill(estimate.usd === null ? null : 0),
  };
}

async function ingest(cli: CommandContext, paths: string[], flags: IngestFlags): Promise<CommandResult> {
  const { order, limit, redo, pause: pauseSeconds, budget: budgetUsd, maxRequests: budgetRequests } = flags;
  if (paths.some(isStream)) {
    throw new WaymarkError(
      'bad-usage',
      'ingest takes files and folders. For standard input or a pipe, use "waymark extract --input -".',
    );
  }
  if (flags.onlyBuiltin && paths.length > 0)
    throw new WaymarkError('bad-usage', "--only-builtin picks from the project's history, so it takes no paths.");
  const absolutePaths = paths.length > 0 ? paths.map((path) => resolve(path)) : undefined;
  const params = {
    target: cli.target,
    paths: absolutePaths,
    order,
    limit,
    redo,
    onlyBuiltin: flags.onlyBuiltin,
    missed: flags.missed,
    pauseSeconds,
    budgetUsd,
    budgetRequests,
  };
  const plan = await cli.request('run/plan', params);
  const { warnings, estimate, conversations, history } = plan;
  for (const warning of warnings) printStatus(`Warning: ${warning}`);
  const described = describePlan(plan);

  if (flags.dryRun) {
    const data = {
      ...emptyTally(plan),
      tokens: estimate.tokens,
      usd: estimate.usd,
      listUsd: estimate.listUsd,
      estimated: true,
      conversations,
      estimate,
      history,
      warnings,
    };
    return { data, text: plan.owed > 0 ? described : `${described}\nNothing is owed.`.trim() };
  }
  if (described !== '') printStatus(described);
  if (plan.owed === 0) {
    // Starting a run saves these two options. No run starts here, so they are saved directly.
    for (const [name, value] of Object.entries({ 'ingest.order': order, 'ingest.pauseSeconds': pauseSeconds })) {
      if (value !== undefined) await cli.request('config/set', { target: { cwd: cli.target.cwd }, name, value });
    }
    const canRedo = !absolutePaths && !redo && Boolean(history?.agents.length);
    const offer = canRedo ? await offerRedo(cli) : undefined;
    const redoHint = canRedo ? ` "waymark ingest --redo" distils them all again, with ${plan.distiller}.` : '';
    return { data: { ...emptyTally(plan), warnings }, text: `Nothing is owed.${offer ?? redoHint}` };
  }
  const interactive = isInteractive();
  if (interactive && estimate.calls > 0 && !flags.yes && !(await confirm('Start?'))) {
    return { data: emptyTally(plan), text: 'Not started.' };
  }
  if (!absolutePaths) await cli.request('projects/attach', { target: cli.target });
  const result = await followRun(cli, () => cli.request('run/start', { ...params, interactive }), warnings);
  if (cli.json || cli.target.db !== undefined || result.failure) return result;
  return { ...result, text: joinLines(result.text, await suggestAgentInstall(cli).catch(() => undefined)) };
}

/** Resumes a paused run, or else starts a new one with what the last run left. */
async function resume(cli: CommandContext): Promise<CommandResult> {
  try {
    const data = await cli.request('run/control', { action: 'resume' });
    return { data, text: describeRun(data) };
  } catch (error) {
    if (!(error instanceof WaymarkError) || error.code !== 'no-run') throw error;
    return followRun(cli, () => cli.request('run/continue', { target: cli.target, interactive: isInteractive() }));
  }
}

export function addIngestCommands(program: Command): void {
  program
    .command('ingest')
    .description("distil the project's owed conversations, with progress and a running bill")
    .argument('[paths...]', 'transcripts or folders to take instead, whatever folder they record')
    .option('--dry-run', 'give the count, the tokens and the price, and stop')
    .addOption(new Option('--order <order>', 'where to begin; remembered').choices(['oldest', 'newest']))
    .option('--pause <seconds>', 'wait between conversations; remembered', amount)
    .option('--budget <usd>', 'stop before spending more dollars than this; at list price for an agent', amount)
    .option('--max-requests <n>', 'stop after this many model calls, for a model with no price', wholeNumber(0))
    .option('--limit <n>', 'take only this many conversations, as a preview', wholeNumber(1))
    .option('--redo', "walk filed conversations again, replacing the walker's earlier notes")
    .addOption(new Option('--only-builtin', 'redo only what the built-in extractor filed').implies({ redo: true }))
    .option('--missed', 'distil only the plans and answers that an earlier release missed')
    .option('-y, --yes', 'do not ask before a run that calls a model')
    .action(action(ingest));

  const run = program.command('run').description('watch and steer the ingest run, from any terminal');

  run
    .command('status', { isDefault: true })
    .description('show the active run, or the last one in this project')
    .action(
      action(async ({ request, target }) => {
        const { run: data } = await request('run/status', { target });
        return {
          data,
          text: data ? describeRun(data) : 'There has been no run here. Start one with "waymark ingest".',
        };
      }),
    );

  const controls = {
    pause: ['hold once the current conversation has landed', 'The run holds once the current conversation has landed.'],
    restart: ['drop the call in progress and make a fresh one', 'Restarted the current conversation.'],
    skip: ['move on, and leave the current conversation owed', 'Skipped the current conversation. It stays owed.'],
    stop: ['end the run after the current conversation', 'The run ends once the current conversation has landed.'],
  } as const;
  for (const name of ['pause', 'restart', 'skip', 'stop'] as const) {
    const [description, text] = controls[name];
    run
      .command(name)
      .description(description)
      .action(action(async ({ request }) => ({ data: await request('run/control', { action: name }), text })));
  }

  run.command('resume').description('go on after a pause, or with what an unfinished run left').action(action(resume));

  run
    .command('undo')
    .description('take back all that a run filed; its conversations are owed again')
    .argument('[id]', "the run (default: the project's last that filed anything)")
    .action(
      action(async ({ request, target }, id: string | undefined) => {
        const data = await request('run/undo', { target, run: id });
        const text = `Undid the run, which had touched ${plural(data.notes, 'note')}. Owed now: ${plural(data.run.tally.owed, 'conversation')}.`;
        return { data, text };
      }),
    );
}
