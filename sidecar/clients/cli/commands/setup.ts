import { InvalidArgumentError, type Command } from 'commander';
import { agentFiles } from '../../../connect/agent-files';
import type { Connection } from '../../../connect/connection';
import type { AgentSetup } from '../../../protocol/agents';
import { addBills, emptyBill, totalTokens } from '../../../protocol/bill';
import { failureOf, WaymarkError, type Failure } from '../../../protocol/errors';
import { AGENTS, SOURCE_NAMES, type Agent } from '../../../protocol/kinds';
import type { SetupPrice } from '../../../protocol/setup';
import { NO_CALLS } from '../../../protocol/setup-steps';
import { seatInSentence } from '../../../wording/agent-seats';
import { describeFailure } from '../../../wording/fixes';
import { describeBill, plural } from '../../../wording/format';
import { action, type CommandContext, type CommandResult } from '../action';
import { amount, wholeNumber } from '../arguments';
import { isInteractive } from '../terminal';
import { followRun } from './follow-run';
import { cancelled, requireTerminal, SetupDialogue } from './setup-dialogue';
import {
  askConsent,
  chooseDistiller,
  findDistillers,
  limitsOf,
  offerAgents,
  offerHistory,
  offerPreview,
  showFindings,
  type SetupFlags,
  type StepContext,
} from './setup-questions';

const HELP = `
Nothing is changed until the last question is answered. No, Ctrl+C or Ctrl+D at any question cancels it all.
Run it again at any time: it does only what is missing.

For a script:
  waymark setup --yes --distiller agent:claude-code --budget 2 --agents claude-code,codex --json`;

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .description('set up this project in one conversation: consent, a distiller, its history and your agents')
    .option('-y, --yes', 'agree to every step, and skip the preview')
    .option('--distiller <name>', 'as for "waymark seat": builtin, agent:AGENT or a model\'s name')
    .option('--agents <list>', `which to connect, or none (default: those found): ${AGENTS.join(', ')}`, agentList)
    .option('--no-preview', 'skip the preview')
    .option('--no-ingest', 'leave the history for "waymark ingest"')
    .option('--budget <usd>', 'the most for the preview and the history together; at list price for an agent', amount)
    .option('--max-requests <n>', 'the same in model calls, for a model with no price', wholeNumber(0))
    .option('--dry-run', 'show what was found, the price and the changes, and stop')
    .addHelpText('after', HELP)
    .action(action(setUp));
}

function agentList(text: string, earlier: Agent[] = []): Agent[] {
  const named = (text.trim() === 'none' ? [] : text.split(',')).map((word) => {
    const agent = AGENTS.find((one) => one === word.trim());
    if (agent) return agent;
    throw new InvalidArgumentError(`Give none, or some of ${AGENTS.join(', ')}, with commas between.`);
  });
  return [...earlier, ...named];
}

async function setUp(cli: CommandContext, flags: SetupFlags): Promise<CommandResult> {
  const { target, json } = cli;
  const talk = new SetupDialogue(Boolean(flags.yes ?? flags.dryRun), json);
  const state = await cli.request('setup/state', { target });
  const context = { request: cli.request, target, flags, state, talk };
  await requireAnswerable(context);
  talk.print(`Setting up memory for ${state.folder || state.name}`);
  if (!talk.assumeYes && !state.done.includes('consent'))
    talk.say('Nothing is changed until you have answered the last question. No, or Ctrl+C, cancels it all.', 0);

  const decided = await untilInterrupted(cli.request, (request) => decide({ ...context, request }));
  const { distiller, history, price, connect, failure } = decided;
  if (!flags.dryRun) return carryOut(cli, context, decided);
  const data = { dryRun: true, done: state.done, distiller, history, estimate: price?.estimate ?? null, connect };
  return { data, text: '\nThis was a dry run. Nothing was changed.', failure };
}

/** Fails before anything is read if a question would go unanswered. A script never gets a paid distiller by default. */
async function requireAnswerable(context: StepContext): Promise<void> {
  const { flags, state, talk } = context;
  if (flags.distiller === 'none' || flags.distiller?.trim() === '')
    throw new WaymarkError('bad-usage', 'Set-up needs a distiller. --distiller builtin is free and offline.');
  // Changing the seat is not asked about by itself, so it needs somebody there, or --yes.
  const changesSeat = flags.distiller !== undefined && flags.distiller !== state.distiller;
  if (!talk.assumeYes && (changesSeat || !state.done.includes('consent'))) requireTerminal();
  if (!flags.yes || flags.dryRun || (flags.distiller ?? state.distiller) !== null) return;
  const names = (await findDistillers(context)).choices.map(({ name }) => name);
  throw new WaymarkError('bad-usage', `No distiller is seated. Name one with --distiller: ${names.join(', ')}.`);
}

/** Runs `work` with requests that Ctrl+C cancels, along with any model call that they have started. */
async function untilInterrupted<T>(
  request: Connection['request'],
  work: (request: Connection['request']) => Promise<T>,
) {
  const abort = new AbortController();
  const interrupt = () => abort.abort();
  process.once('SIGINT', interrupt);
  try {
    return await work((method, params) =>
      request(method, params, abort.signal).catch((error: unknown) => {
        throw abort.signal.aborted ? cancelled() : error;
      }),
    );
  } finally {
    process.off('SIGINT', interrupt);
  }
}

/** Asks every question. What a preview has cost stays on the bill, so a cancellation says so. */
async function decide(context: StepContext) {
  const { request, target, flags, state, talk } = context;
  const priceOf = (distiller: string) => request('setup/price', { target, distiller, ...limitsOf(flags) });
  let spent = emptyBill();
  try {
    await askConsent(context);
    const { history, agents } = await showFindings(context);
    for (;;) {
      const distiller = await chooseDistiller(context);
      let price: SetupPrice | undefined;
      let failure: Failure | undefined;
      try {
        price = await priceOf(distiller);
      } catch (error) {
        // A seat that is out of order holds up the history alone.
        failure = failureOf(error);
        if (distiller !== state.distiller || ['cancelled', 'bad-usage'].includes(failure.code)) throw error;
        talk.say(`It cannot distil now. ${describeFailure(failure)}`);
      }
      const preview = price && (await offerPreview(context, price));
      if (preview) spent = addBills(spent, preview.bill);
      const wasPicked = (flags.distiller ?? state.distiller) === null;
      if (wasPicked && preview?.failure && preview.failure.code !== 'budget-reached') continue;

      const paidFor = distiller === 'builtin' ? 0 : (preview?.conversations.length ?? 0);
      if (preview && distiller !== 'builtin') price = await priceOf(distiller);
      const ingest = price !== undefined && (await offerHistory(context, price, paidFor));
      const connect = await offerAgents(context, agents);
      return { history, distiller, price, failure, preview, paidFor, ingest, connect };
    }
  } catch (error) {
    if (totalTokens(spent.tokens) === 0) throw error;
    const { code, message, fix } = failureOf(error);
    throw new WaymarkError(code, `${message} The preview's cost stays on the bill: ${describeBill(spent)}.`, fix);
  }
}

async function carryOut(
  cli: CommandContext,
  context: StepContext,
  { distiller, preview, paidFor, ingest, connect, failure }: Awaited<ReturnType<typeof decide>>,
): Promise<CommandResult> {
  const { request, target, flags, state, talk } = context;
  const files = connect.map((agent) => agentFiles(agent));
  const { project, history, connected } = await request('setup/apply', { target, distiller, connect: files });
  const turnedOn = !state.done.includes('consent');
  const seated = distiller !== state.distiller;
  const reports = [
    ...(turnedOn ? [`Memory is on for ${project.name}.`] : []),
    ...(seated ? [`The distiller is ${seatInSentence(distiller)}.`] : []),
    ...connected.map(describeConnected),
  ];
  if (reports.length > 0) talk.print('');
  for (const report of reports) talk.say(report, 0);

  // Whoever skips the rest still gets the notes that the preview paid for, and no call is made.
  const scope = ingest ? limitsOf(flags) : paidFor > 0 && { limit: paidFor, ...NO_CALLS };
  let run: CommandResult | undefined;
  if (scope) {
    const start = () => request('run/start', { target, ...scope, interactive: isInteractive() && !talk.assumeYes });
    await request('projects/attach', { target });
    talk.print('');
    run = await followRun(cli, start).catch((error: unknown) => ({ data: null, text: '', failure: failureOf(error) }));
    if (run.text) talk.say(run.text, 0);
  }

  talk.begin('briefing');
  const { block } = await request('recall/standing', { target });
  const { owed, episodes, newRules } = await request('sidecar/status', { target });
  if (owed > 0 && !ingest) talk.say('"waymark ingest" distils the history that is still owed, and will add to it.');
  if (episodes > 0) talk.say(`"waymark list --kind episode" shows the ${plural(episodes, 'episode')} of past work.`);
  if (newRules > 0) talk.say(`"waymark review" lets you keep, edit or drop the ${plural(newRules, 'new rule')}.`);
  talk.say(
    block === ''
      ? 'It is empty so far. Standing rules and the latest work will appear in it as conversations are filed.'
      : 'Each new conversation starts with this. Other notes are given when a prompt needs them.\n',
  );
  const changed = { consent: turnedOn, distiller: seated, history: Boolean(run?.data), agents: connect.length > 0 };
  const data = {
    project,
    changed: Object.entries(changed).flatMap(([step, did]) => (did ? step : [])),
    history: { ...history, owed },
    distiller,
    preview: preview ?? null,
    run: run?.data ?? null,
    connected,
    briefing: block,
  };
  return { data, text: block, failure: failure ?? run?.failure };
}

function describeConnected({ check: { agent, warnings } }: AgentSetup): string {
  return [`${SOURCE_NAMES[agent]} is connected, from its next start.`, ...warnings].join(' ');
}
