import { Argument, type Command } from 'commander';
import { agentFiles } from '../../../connect/agent-files';
import type { AgentSetup } from '../../../protocol/agents';
import { describeChanges } from '../../../wording/agent-file-changes';
import { WaymarkError } from '../../../protocol/errors';
import { AGENTS, SOURCE_NAMES, type Agent } from '../../../protocol/kinds';
import { describeFix } from '../../../wording/fixes';
import { action, type CommandContext, type CommandResult } from '../action';
import { confirm, isInteractive, joinLines, printStatus } from '../terminal';

interface SetupOptions {
  dryRun?: boolean;
  yes?: boolean;
  commandHooks?: boolean;
}

/** Connects or disconnects an agent. At a terminal it shows the changes and asks before making them. */
async function changeAgentSetup(
  cli: CommandContext,
  verb: 'install' | 'uninstall',
  agent: Agent,
  options: SetupOptions,
): Promise<CommandResult> {
  const files = agentFiles(agent);
  const call = (dryRun: boolean) =>
    cli.request(`agents/${verb}`, { files, dryRun, commandHooks: options.commandHooks });
  const describe = ({ changes }: AgentSetup) => describeChanges(changes) || 'Nothing needs to change.';
  if (options.dryRun) {
    const data = await call(true);
    return {
      data,
      text: joinLines(describe(data), data.changes.length > 0 && '\nThis was a dry run. Nothing was changed.'),
    };
  }

  const plan = isInteractive() && !options.yes ? await call(true) : undefined;
  if (plan?.changes.length) {
    printStatus(describe(plan));
    if (!(await confirm('Make these changes?'))) throw new WaymarkError('cancelled', 'Nothing was changed.');
  }
  const data = await call(false);
  const { summary, warnings, fix } = data.check;
  const next = [
    data.changes.length > 0 && `This takes effect when ${SOURCE_NAMES[agent]} next starts.`,
    ...(verb === 'install' ? await remainingSetupSteps(cli) : []),
  ];
  return {
    data,
    text: joinLines(
      !plan?.changes.length && describe(data),
      '',
      summary,
      ...warnings,
      fix && describeFix(fix),
      ...next,
    ),
  };
}

async function remainingSetupSteps({ request, target }: CommandContext): Promise<(string | false)[]> {
  const { on, seats } = await request('sidecar/status', { target });
  const seated = seats.primary !== 'none' || seats.secondary !== 'none';
  return [
    !on && 'Memory is off in this folder. Run "waymark on" in each project that should have it.',
    !seated && 'No seat is set, so new turns will wait. "waymark seat primary builtin" is free.',
  ];
}

/** While no agent is connected, suggests `waymark install` for each one that is found on this machine. */
export async function suggestAgentInstall({ request }: CommandContext): Promise<string | undefined> {
  const { agents } = await request('agents/check', { files: AGENTS.map((agent) => agentFiles(agent)) });
  const commands = agents.filter(({ found }) => found).map(({ agent }) => `"waymark install ${agent}"`);
  if (commands.length === 0 || agents.some(({ connected }) => connected)) return undefined;
  return `Next: no agent recalls these notes yet. Connect one with ${commands.join(' or ')}.`;
}

export function addAgentCommands(program: Command): void {
  const verbs = [
    ['install', "add Waymark's hooks and MCP server to an agent's user settings"],
    ['uninstall', 'remove what "install" added'],
  ] as const;
  for (const [verb, description] of verbs) {
    const command = program
      .command(verb)
      .description(description)
      .addArgument(new Argument('<agent>', 'the agent').choices(AGENTS))
      .showHelpAfterError(`The agents: ${AGENTS.join(', ')}.`)
      .option('--dry-run', 'show what would change, and change nothing')
      .option('-y, --yes', 'do not ask first')
      .action(action((cli, agent: Agent, options: SetupOptions) => changeAgentSetup(cli, verb, agent, options)));
    if (verb === 'install')
      command.option('--command-hooks', 'run every hook as a command, and none through the MCP server');
  }

  program
    .command('hook')
    .description("answer an agent's hook, given as JSON on standard input; always exits 0")
    .argument('[agent]', AGENTS.join(', '))
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => {
      await import('../../hooks/main');
    });

  program
    .command('mcp')
    .description("serve this project's memory as MCP tools, on standard input and output")
    .action(async ({ project, db, scope }: { project?: string; db?: string; scope?: string }) => {
      if (db !== undefined || scope === 'user')
        throw new WaymarkError('bad-usage', 'The MCP server serves one project. Leave out --db and --scope.');
      await (await import('../../mcp/main')).serveMcp(project);
    });
}
