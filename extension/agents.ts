import * as vscode from 'vscode';
import { PROFILES } from '../sidecar/adapters/profiles';
import { agentFiles } from '../sidecar/connect/agent-files';
import { describeChanges } from '../sidecar/wording/agent-file-changes';
import { withFix } from '../sidecar/wording/fixes';
import type { AgentStatus } from '../sidecar/protocol/agents';
import { failureOf } from '../sidecar/protocol/errors';
import { AGENTS, SOURCE_NAMES, type Agent } from '../sidecar/protocol/kinds';
import { advise } from '../webview/shared/fixes';
import type { ExtensionParts } from './commands/registration';
import type { Host } from './host';

const SERVED_HINT = 'This extension brings its tools and hooks. Connect it only for a VS Code without the extension.';

interface AgentAction {
  method: 'agents/install' | 'agents/uninstall';
  verb: string;
  isListed: (standing: AgentStatus) => boolean;
  isPreselected: (standing: AgentStatus) => boolean;
}

const ACTIONS: Record<string, AgentAction> = {
  'waymark.connectAgents': {
    method: 'agents/install',
    verb: 'Connect',
    isListed: () => true,
    isPreselected: ({ agent, found, connected, lacksHooks }) =>
      lacksHooks || (found && !connected && !PROFILES[agent].servedByExtension),
  },
  'waymark.disconnectAgents': {
    method: 'agents/uninstall',
    verb: 'Disconnect',
    isListed: ({ connected }) => connected,
    isPreselected: () => true,
  },
};

export function registerAgents({ host, walkthrough }: ExtensionParts): void {
  for (const [command, act] of Object.entries(ACTIONS)) {
    const run = () =>
      perform(host, act)
        .catch((error: unknown) => showFailure(`${act.verb} agents failed.`, error))
        .then(walkthrough.update);
    host.context.subscriptions.push(vscode.commands.registerCommand(command, run));
  }
}

/** Asks which agents, previews the changes, applies them, and reports each agent's connection check. */
async function perform(host: Host, act: AgentAction): Promise<void> {
  const agents = await pick(host, act);
  if (agents.length === 0) return;
  const call = (agent: Agent, dryRun: boolean) => host.request(act.method, { files: agentFiles(agent), dryRun });
  const names = agents.map((agent) => SOURCE_NAMES[agent]).join(', ');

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

async function pick(host: Host, { verb, isListed, isPreselected }: AgentAction): Promise<Agent[]> {
  const { agents } = await host.request('agents/check', { files: AGENTS.map((agent) => agentFiles(agent)) });
  const items = agents.filter(isListed).map((standing) => ({
    agent: standing.agent,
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
  return chosen?.map(({ agent }) => agent) ?? [];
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
