/** The steps of `waymark setup` that ask. None changes anything: each returns what the person decided. */
import { agentFiles } from '../../../connect/agent-files';
import type { Connection } from '../../../connect/connection';
import type { AgentStatus } from '../../../protocol/agents';
import { failureOf, WaymarkError } from '../../../protocol/errors';
import { AGENTS, SOURCE_NAMES, type Agent } from '../../../protocol/kinds';
import type { Target } from '../../../protocol/method-schema';
import type { SetupPreview, SetupPrice, SetupState } from '../../../protocol/setup';
import { NO_CALLS } from '../../../protocol/setup-steps';
import { describeChanges } from '../../../wording/agent-file-changes';
import { describeAgentSeat, describePayer, seatInSentence, seatName } from '../../../wording/agent-seats';
import { describeFailure } from '../../../wording/fixes';
import { describeBill, plural } from '../../../wording/format';
import { describeBudget } from '../../../wording/runs';
import {
  describeConsent,
  describeEmptyPreviews,
  describePreviewed,
  describePreviewPrice,
  listFindings,
} from '../../../wording/setup';
import { columns } from '../terminal';
import { describeCoverageGaps } from '../views/coverage-view';
import type { SetupDialogue } from './setup-dialogue';

export interface SetupFlags {
  yes?: boolean;
  dryRun?: boolean;
  distiller?: string;
  agents?: Agent[];
  preview: boolean;
  ingest: boolean;
  budget?: number;
  maxRequests?: number;
}

export interface StepContext {
  request: Connection['request'];
  target: Target;
  flags: SetupFlags;
  state: SetupState;
  talk: SetupDialogue;
}

export const limitsOf = ({ budget, maxRequests }: SetupFlags) => ({ budgetUsd: budget, budgetRequests: maxRequests });

export async function askConsent({ request, target, state, talk }: StepContext): Promise<void> {
  talk.begin('consent');
  if (state.done.includes('consent')) {
    talk.say(`Memory is already on for ${state.name}.`);
    return;
  }
  talk.say(describeConsent(state.home, await request('sync/status', { target })).join('\n'));
  const { attention } = await request('sidecar/status', { target });
  const replaced = attention.find(({ code }) => code === 'replaced-folder');
  if (replaced) talk.say(`Warning: ${describeFailure(replaced)}`);
  await talk.agree(`Turn memory on for ${state.name}?`);
}

export async function showFindings({ request, target, talk }: StepContext) {
  talk.begin('found');
  const [history, { agents }] = await Promise.all([
    request('setup/survey', { target }),
    request('agents/check', { files: AGENTS.map((agent) => agentFiles(agent)) }),
  ]);
  talk.show(columns(listFindings(history, agents)) || 'No agent, and no conversation, was found.');
  for (const line of [...describeCoverageGaps(history), ...history.warnings.map((text) => `Warning: ${text}`)])
    talk.say(line);
  return { history, agents };
}

/** The distillers that could be seated, the person's own agents first, and why any other agent cannot be. */
export async function findDistillers({ request }: Pick<StepContext, 'request'>) {
  const [{ agents }, { models }] = await Promise.all([request('models/agents', {}), request('models/list', {})]);
  const choices = [
    ...agents.flatMap(({ name, ready }) => (ready ? { name, about: `Needs no key. ${describeAgentSeat(ready)}` } : [])),
    ...models.map(({ name, model, baseUrl }) => ({ name, about: `Your own model: ${model} at ${baseUrl}.` })),
    { name: 'builtin', about: 'Free and offline. It keeps only what you state plainly, so it misses most facts.' },
  ];
  return { choices, problems: agents.flatMap(({ problem }) => problem ?? []) };
}

export async function chooseDistiller(context: StepContext): Promise<string> {
  const { flags, state, talk } = context;
  talk.begin('distiller');
  const given = flags.distiller ?? state.distiller;
  if (given !== null) {
    const replaced = state.distiller === null ? '' : `, in place of ${seatInSentence(state.distiller)}`;
    const name = seatInSentence(given);
    talk.say(
      given === state.distiller ? `It is already ${name}.` : `It will be ${name}${replaced}, for every project.`,
    );
    return given;
  }
  talk.say(
    'It turns conversations into notes: the old ones if you agree to the price, and new ones as they happen, within a daily cap. All your projects share it.',
  );
  const { choices, problems } = await findDistillers(context);
  for (const [at, { name, about }] of choices.entries()) {
    talk.say(`${at + 1}. ${seatName(name)}`);
    talk.say(about, 3);
  }
  for (const problem of problems) talk.say(`Not ready: ${describeFailure(problem)}`);
  talk.say('For another model, cancel and run "waymark model add" first.');
  const names = choices.map(({ name }) => name);
  return flags.dryRun ? (names[0] ?? 'builtin') : talk.pick('Which one?', names);
}

/** Undefined if there is no preview, or it was skipped. */
export async function offerPreview(context: StepContext, price: SetupPrice): Promise<SetupPreview | undefined> {
  const { request, target, flags, talk } = context;
  const { distiller, preview: planned } = price;
  talk.begin('preview');
  if (!planned) {
    talk.say(price.owed > 0 ? 'Not needed: "waymark list" shows the notes so far.' : 'There is nothing to preview.');
    return undefined;
  }
  if (talk.assumeYes || !flags.preview) {
    talk.say('Skipped.');
    return undefined;
  }
  const isPaid = planned.estimate.calls > 0;
  if (isPaid) {
    talk.say(describePreviewPrice(price, planned));
    if (!(await talk.offer('Run the preview?'))) return undefined;
    talk.say('Distilling… Ctrl+C cancels, and what has been spent by then stays on the bill.');
  }
  const preview = await request('setup/preview', { target, distiller, ...(isPaid ? limitsOf(flags) : NO_CALLS) });
  for (const conversation of preview.conversations.filter(({ notes }) => notes.length > 0)) {
    talk.say(describePreviewed(conversation));
    for (const { name, kind, body } of conversation.notes) {
      talk.say(`+ ${name} (${kind})`, 2);
      talk.say(body, 3);
    }
  }
  const closing = [
    describeEmptyPreviews(preview.conversations, distiller),
    preview.failure && `The preview ended early. ${describeFailure(preview.failure)}`,
    preview.bill.calls > 0 && `The preview cost ${describeBill(preview.bill)}.`,
  ];
  for (const line of closing) if (line) talk.say(line);
  return preview;
}

/** Whether to distil more than the preview has. That has paid for `paidFor` conversations. */
export async function offerHistory({ flags, talk }: StepContext, price: SetupPrice, paidFor: number): Promise<boolean> {
  const { owed, estimate, distiller, agent } = price;
  talk.begin('history');
  if (owed === 0) {
    talk.say('Nothing is owed.');
    return false;
  }
  if (paidFor >= owed && estimate.calls === 0) {
    talk.say('The preview covered all of it. Its notes will be kept.');
    return false;
  }
  const what = plural(owed - paidFor, paidFor > 0 ? 'more conversation' : 'conversation');
  const bill = estimate.calls === 0 ? 'It costs nothing.' : `Expected bill: ${describeBill(estimate)}.`;
  talk.say(`${what} to distil, with ${seatInSentence(distiller)}. ${bill}${agent ? ` ${describePayer(agent)}` : ''}`);
  const budget = estimate.calls > 0 && describeBudget(limitsOf(flags));
  if (budget) talk.say(`It stops at your budget of ${budget}.`);
  if (flags.ingest) return talk.offer(paidFor > 0 ? 'Distil the rest?' : 'Distil them?');
  talk.say('Skipped.');
  return false;
}

/** The agents to connect. One whose settings cannot be edited is left out, unless it was asked for by name. */
export async function offerAgents({ request, flags, talk }: StepContext, agents: AgentStatus[]): Promise<Agent[]> {
  talk.begin('agents');
  const wanted = agents.filter(({ agent, found, connected }) => flags.agents?.includes(agent) ?? (found || connected));
  if (wanted.length === 0)
    talk.say(flags.agents ? 'Skipped.' : 'No agent was found. "waymark install AGENT" connects one later.');
  const chosen: Agent[] = [];
  for (const { agent, connected, lacksHooks } of wanted) {
    const name = SOURCE_NAMES[agent];
    if (connected && !lacksHooks) {
      talk.say(`${name} is already connected.`);
      continue;
    }
    const plan = await request('agents/install', { files: agentFiles(agent), dryRun: true }).catch((error: unknown) => {
      if (flags.agents || !(error instanceof WaymarkError) || error.code === 'cancelled') throw error;
      talk.say(`${name} cannot be connected. ${describeFailure(failureOf(error))}`);
      return undefined;
    });
    if (!plan) continue;
    talk.say(`To give ${name} recall in every prompt, with its other settings as they are:`);
    talk.say(describeChanges(plan.changes), 2);
    if (await talk.offer(`Connect ${name}?`)) chosen.push(agent);
  }
  return chosen;
}
