import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { PROFILES } from '../sidecar/adapters/profiles';
import { agentFiles } from '../sidecar/connect/agent-files';
import { describeChanges } from '../sidecar/wording/agent-file-changes';
import { withFix } from '../sidecar/wording/fixes';
import type { AgentFiles, AgentStatus } from '../sidecar/protocol/agents';
import { failureOf } from '../sidecar/protocol/errors';
import { AGENTS, SOURCE_NAMES } from '../sidecar/protocol/kinds';
import { advise } from '../webview/shared/fixes';
import type { ExtensionParts } from './commands/registration';
import type { Host } from './host';

const SERVED_HINT = 'In this editor it has its tools and hooks from the extension. Connect it for Copilot CLI.';

const AgentArgument = z.object({ agent: z.enum(AGENTS) });

type ListedAgent = AgentStatus & { files: AgentFiles };

interface AgentAction {
  method: 'agents/install' | 'agents/uninstall';
  verb: string;
  list: (host: Host) => Promise<ListedAgent[]>;
  isPreselected: (standing: AgentStatus) => boolean;
}

const ACTIONS: Record<string, AgentAction> = {
  'waymark.connectAgents': {
    method: 'agents/install',
    verb: 'Connect',
    async list(host) {
      const { agents } = await host.request('agents/check', { files: AGENTS.map((agent) => agentFiles(agent)) });
      return agents.map((status) => ({ ...status, files: agentFiles(status.agent) }));
    },
    isPreselected: ({ agent, found, connected, lacksHooks }) =>
      lacksHooks ||
      (found && !connected && (!PROFILES[agent].servedByExtension || existsSync(dirname(agentFiles(agent).mcp)))),
  },
  'waymark.disconnectAgents': {
    method: 'agents/uninstall',
    verb: 'Disconnect',
    // An agent that was connected in a terminal may have its settings where this window would not look.
    list: async (host) => (await host.request('agents/connected', {})).agents.filter(({ connected }) => connected),
    isPreselected: () => true,
  },
};

export function registerAgents({ host, walkthrough }: ExtensionParts): void {
  for (const [command, act] of Object.entries(ACTIONS)) {
    const run = (argument: unknown) =>
      perform(host, act, argument)
        .catch((error: unknown) => showFailure(`${act.verb} agents failed.`, error))
        .then(walkthrough.update);
    host.context.subscriptions.push(vscode.commands.registerCommand(command, run));
  }
}

/** Asks which agents unless the argument names one, previews the changes, applies them, and reports each agent's connection check. */
async function perform(host: Host, act: AgentAction, argument: unknown): Promise<void> {
  const [listed, named] = [await act.list(host), AgentArgument.safeParse(argument).data?.agent];
  const agents = named ? listed.filter(({ agent }) => agent === named) : await pick(listed, act);
  if (agents.length === 0) return;
  const call = ({ files }: ListedAgent, dryRun: boolean) => host.request(act.method, { files, dryRun });
  const names = [...new Set(agents.map(({ agent }) => SOURCE_NAMES[agent]))].join(', ');

  const plans = await Promise.all(agents.map((agent) => call(agent, true)));
  const detail = describeChanges(plans.flatMap(({ changes }) => changes));
  const question = `${act.verb} ${names}? Your other settings stay as they are.`;
  if (detail && !(await vscode.window.showInformationMessage(question, { modal: true, detail }, act.verb))) return;

  const report: string[] = [];
  for (const agent of agents) {
    const { check } = await call(agent, false);
    report.push(withFix([check.summary, ...check.warnings].join('\n'), check.fix));
  }
  if (act.method === 'agents/install' && host.status()?.on === false) {
    report.push('Memory is off for this project. The agents get nothing here until you turn it on.');
  }
  const outcome = detail ? 'Done. It takes effect when each agent next starts.' : 'Nothing needed to change.';
  void vscode.window.showInformationMessage(outcome, { modal: true, detail: report.join('\n\n') });
}

async function pick(listed: ListedAgent[], { verb, isPreselected }: AgentAction): Promise<ListedAgent[]> {
  const items = listed.map((standing) => ({
    standing,
    label: SOURCE_NAMES[standing.agent],
    description: describeConnection(standing),
    detail: standing.connected
      ? standing.summary
      : PROFILES[standing.agent].servedByExtension
        ? SERVED_HINT
        : undefined,
    picked: isPreselected(standing),
  }));
  if (items.length === 0) void vscode.window.showInformationMessage('No agent is connected to Waymark.');
  const title = `${verb} agents`;
  const chosen = items.length > 0 ? await vscode.window.showQuickPick(items, { title, canPickMany: true }) : undefined;
  return chosen?.map(({ standing }) => standing) ?? [];
}

function describeConnection({ connected, lacksHooks, found }: AgentStatus): string | undefined {
  if (connected) return lacksHooks ? 'connected, but lacks some hooks' : 'connected';
  return found ? undefined : 'not found on this machine';
}

/** Uses a dialog, whose detail is plain text. A notification would turn part of a path into a link. */
function showFailure(title: string, error: unknown): void {
  const { message, button } = advise(failureOf(error));
  void vscode.window
    .showErrorMessage(title, { modal: true, detail: message }, ...(button ? [button.label] : []))
    .then((chosen) => chosen && button && vscode.commands.executeCommand(button.command, button.argument));
}
