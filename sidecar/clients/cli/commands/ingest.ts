import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { emptyBill } from '../../../protocol/bill';
import { WaymarkError } from '../../../protocol/errors';
import type { GivenBudget, RunLaunch, RunOptions, RunPlan, RunState } from '../../../protocol/runs';
import type { Tally } from '../../../protocol/walks';
import { describeUndo } from '../../../wording/runs';
import { action, type CommandContext, type CommandResult } from '../action';
import { suggestAgentInstall } from './agents';
import { amount, isStream, noneToNull, orNone, wholeNumber, type NumberOrNone } from '../arguments';
import { offerRedo } from './seat';
import { followRun } from './follow-run';
import { describePlan, describeRun } from '../views/run-view';
import { confirm, isInteractive, joinLines, printStatus } from '../terminal';
import { typedPaths } from '../typed-paths';

/** The flags of every command that starts or continues a run. */
interface PriceFlags {
  dryRun?: boolean;
  budget?: NumberOrNone;
  maxRequests?: NumberOrNone;
  yes?: boolean;
}

interface IngestFlags extends PriceFlags, Pick<RunOptions, 'order' | 'limit' | 'redo' | 'onlyBuiltin' | 'missed'> {
  pause?: number;
}

function withPriceFlags(command: Command): Command {
  return command
    .option('--dry-run', 'give the count, the tokens and the price, and stop')
    .option('--budget <usd>', 'most dollars for the whole run, at list price for an agent, or "none"', orNone(amount))
    .option(
      '--max-requests <n>',
      'most model calls for the whole run, for a model with no price',
      orNone(wholeNumber(0)),
    )
    .option('-y, --yes', 'do not ask before a run that calls a model');
}

function budgetOf({ budget, maxRequests }: PriceFlags): GivenBudget {
  return { budgetUsd: noneToNull(budget), budgetRequests: noneToNull(maxRequests) };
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

function dryRun(plan: RunPlan): CommandResult {
  const { warnings, estimate, conversations, history, budget } = plan;
  const { tokens, usd, listUsd } = estimate;
  return {
    data: {
      ...emptyTally(plan),
      tokens,
      usd,
      listUsd,
      estimated: true,
      conversations,
      estimate,
      budget,
      history,
      warnings,
    },
    text: joinLines(describePlan(plan), plan.owed === 0 && 'Nothing is owed.').trim(),
    warnings,
  };
}

function showPlan(plan: RunPlan): void {
  for (const warning of plan.warnings) printStatus(`Warning: ${warning}`);
  const described = describePlan(plan);
  if (described !== '') printStatus(described);
}

/** At a terminal, it asks before a run that calls a model. Undefined if the user declines. */
async function askAndFollow(
  cli: CommandContext,
  { estimate, distiller, warnings, continues }: RunPlan,
  { yes }: PriceFlags,
  begin: (launch: RunLaunch) => Promise<RunState>,
): Promise<CommandResult | undefined> {
  const interactive = isInteractive();
  if (interactive && estimate.calls > 0 && !yes && !(await confirm(continues ? 'Continue?' : 'Start?')))
    return undefined;
  return followRun(cli, () => begin({ interactive, pricedFor: distiller }), warnings);
}

async function ingest(cli: CommandContext, paths: string[], flags: IngestFlags): Promise<CommandResult> {
  const { order, limit, redo, pause: pauseSeconds } = flags;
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
    ...budgetOf(flags),
  };
  const plan = await cli.request('run/plan', params);
  const { warnings, history } = plan;
  if (flags.dryRun) return dryRun(plan);
  showPlan(plan);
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
  const result = await askAndFollow(cli, plan, flags, async (launch) => {
    if (!absolutePaths) await cli.request('projects/attach', { target: cli.target });
    return cli.request('run/start', { ...params, ...launch });
  });
  if (!result) return { data: emptyTally(plan), text: 'Not started.' };
  if (cli.json || cli.target.db !== undefined || result.failure) return result;
  return { ...result, text: joinLines(result.text, await suggestAgentInstall(cli).catch(() => undefined)) };
}

/** Resumes a paused run, or else prices what the last run left and goes on with it. */
async function resume(cli: CommandContext, flags: PriceFlags): Promise<CommandResult> {
  const { target } = cli;
  const budget = budgetOf(flags);
  const { run } = await cli.request('run/status', { target });
  if (run?.active) {
    const data = flags.dryRun ? run : await cli.request('run/control', { action: 'resume', ...budget });
    return { data, text: describeRun(data) };
  }
  const plan = await cli.request('run/planRest', { target, ...budget });
  if (flags.dryRun) return dryRun(plan);
  showPlan(plan);
  const result = await askAndFollow(cli, plan, flags, (launch) =>
    cli.request('run/continue', { target, ...budget, ...launch }),
  );
  return result ?? { data: emptyTally(plan), text: 'Not continued.' };
}

export function addIngestCommands(program: Command): void {
  withPriceFlags(program.command('ingest'))
    .description("distil the project's owed conversations, with progress and a running bill")
    .argument('[paths...]', 'transcripts or folders to take instead, whatever folder they record', typedPaths)
    .addOption(new Option('--order <order>', 'where to begin; remembered').choices(['oldest', 'newest']))
    .option('--pause <seconds>', 'wait between conversations; remembered', amount)
    .option('--limit <n>', 'take only this many conversations, as a preview', wholeNumber(1))
    .option('--redo', "walk filed conversations again, replacing the walker's earlier notes")
    .addOption(new Option('--only-builtin', 'redo only what the built-in extractor filed').implies({ redo: true }))
    .option('--missed', 'distil only the plans and answers that an earlier release missed')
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

  withPriceFlags(run.command('resume'))
    .description('go on after a pause, or with what an unfinished run left')
    .action(action(resume));

  run
    .command('dismiss')
    .description('leave what an unfinished run left, and stop offering to continue it')
    .action(
      action(async ({ request, target }) => ({
        data: await request('run/dismiss', { target }),
        text: 'The run will not be continued. What it filed is kept.',
      })),
    );

  run
    .command('undo')
    .description('take back all that a run filed; its conversations are owed again')
    .argument('[id]', "the run (default: the project's last that filed anything)")
    .action(
      action(async ({ request, target }, id: string | undefined) => {
        const data = await request('run/undo', { target, run: id });
        return { data, text: describeUndo(data) };
      }),
    );
}
