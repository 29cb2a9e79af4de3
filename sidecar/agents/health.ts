import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { agentFiles } from '../connect/agent-files';
import type { AgentFiles } from '../protocol/agents';
import type { HistoryFolder } from '../connect/history-folders';
import { AGENTS, type Agent } from '../protocol/kinds';
import type { Finding } from '../protocol/sidecar';
import { connectionsOf } from '.';
import type { Core } from '../core/core';

/** The check that ends `waymark install`, for every agent that is connected, is on this machine or has run a hook. */
export async function agentFindings(services: Core): Promise<Finding[]> {
  const { hookFailures } = await import('./setup/connection-status');
  const connections = await connectionsOf(services);
  const installed = connections.installed().map(({ files }) => files);
  const all = AGENTS.flatMap((agent) => {
    const own = installed.filter((files) => files.agent === agent);
    return own.length > 0 ? own : likelyFiles(agent, services.histories.folders());
  });
  const standings = (await connections.check(all)).filter((one) => one.found || one.connected || one.lastHookAt);
  const warning = (detail: string): Finding => ({ state: 'warning', detail });
  return [
    ...standings.flatMap(({ summary, warnings }): Finding[] => [
      { state: 'ok', detail: summary },
      ...warnings.map(warning),
    ]),
    ...hookFailures(services.home, 'unknown').map(warning),
  ];
}

/** The sidecar lacks the person's environment, but the history folders that clients gave show where it pointed. */
function likelyFiles(agent: Agent, histories: HistoryFolder[]): AgentFiles {
  const usual = agentFiles(agent, {});
  const moved = histories.find((one) => one.agent === agent && existsSync(dirname(one.path)));
  if (!moved) return usual;
  const folder = dirname(moved.path);
  const named = agentFiles(agent, { CLAUDE_CONFIG_DIR: folder, CODEX_HOME: folder, GEMINI_CLI_HOME: dirname(folder) });
  return named.hooks === usual.hooks && !existsSync(named.mcp) ? usual : named;
}
