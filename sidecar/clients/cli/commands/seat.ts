import { Argument, type Command } from 'commander';
import type { AgentSeatInfo } from '../../../protocol/agent-seats';
import { WaymarkError } from '../../../protocol/errors';
import type { SeatAssignments, SeatName } from '../../../protocol/models';
import { parseAgentSeat } from '../../../protocol/seat-agents';
import { describeAgentSeat, describeRedoOffer } from '../../../wording/agent-seats';
import { describeFailure } from '../../../wording/fixes';
import { action, type CommandContext, type CommandResult } from '../action';
import { indent, joinLines } from '../terminal';

const EXAMPLES = `
Examples:
  waymark seat primary agent:claude-code
  waymark seat primary agent:claude-code --model sonnet
  waymark seat primary builtin

An agent seat runs that agent's own program under your login, and draws on your plan's limits.`;

export function addSeatCommand(program: Command): void {
  program
    .command('seat')
    .description('choose the distiller')
    .addArgument(
      new Argument('<seat>', 'Secondary is used only while Primary is empty').choices(['primary', 'secondary']),
    )
    .argument(
      '<name>',
      "agent:claude-code, agent:codex, agent:copilot, a model's name, builtin, editor:ID for one of the editor's own models, or none",
    )
    .option('--model <id>', "the model that an agent runs (default: the agent's small one)")
    .addHelpText('after', EXAMPLES)
    .showHelpAfterError('For example: waymark seat primary builtin. "waymark model list" shows who is seated.')
    .action(action(fillSeat));
}

async function fillSeat(
  cli: CommandContext,
  seat: SeatName,
  given: string,
  { model }: { model?: string },
): Promise<CommandResult> {
  const agent = parseAgentSeat(given);
  if (model !== undefined && (!agent || agent.model))
    throw new WaymarkError('bad-usage', '--model goes with an agent seat that names no model, such as agent:codex.');
  const data = await cli.request('models/seat', { seat, name: model === undefined ? given : `${given}:${model}` });
  const { agents } = await cli.request('models/list', {});
  return { data, text: joinLines(describeSeats(data, agents), await offerRedo(cli)) };
}

export function describeSeats({ primary, secondary }: SeatAssignments, agents: AgentSeatInfo[]): string {
  const about = (name: string) =>
    agents.filter((one) => one.name === name).map((one) => indent(describeAgentSeat(one)));
  return joinLines(`Primary seat: ${primary}`, ...about(primary), `Secondary seat: ${secondary}`, ...about(secondary));
}

/** The one-time offer to redo the built-in extractor's work. A script never uses it up, and it never fails a command. */
export async function offerRedo({ request, target, json }: CommandContext): Promise<string | undefined> {
  const offer = json ? undefined : await request('run/offerRedo', { target }).catch(() => undefined);
  return offer?.plan ? `\n${describeRedoOffer(offer.plan)}\nRun "waymark ingest --redo --only-builtin".` : undefined;
}

/** The distillers to choose from at set-up, the agents that were found first. */
export async function offerDistillers({ request, json }: CommandContext): Promise<string> {
  const { agents } = json ? { agents: [] } : await request('models/agents', {});
  const others = '"waymark seat primary builtin" is free and offline; "waymark model add" takes your own.';
  if (agents.length === 0) return `Next: choose a distiller. ${others}`;
  const ready = agents.flatMap(({ name, ready: info }) =>
    info ? `"waymark seat primary ${name}" needs no key. ${describeAgentSeat(info)}` : [],
  );
  const unready = agents.flatMap(({ problem }) => (problem ? describeFailure(problem) : []));
  return `Next: choose a distiller.\n${indent(joinLines(...ready, others, ...unready))}`;
}
