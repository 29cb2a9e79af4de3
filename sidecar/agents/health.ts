import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { ADAPTERS } from '../adapters';
import { PROFILES } from '../adapters/profiles';
import { agentFiles } from '../connect/agent-files';
import { findCheckout } from '../projects/git-checkout';
import type { AgentFiles } from '../protocol/agents';
import { userFolders, type HistoryFolder } from '../connect/history-folders';
import { AGENTS, type Agent } from '../protocol/kinds';
import type { Target } from '../protocol/method-schema';
import type { Result } from '../protocol/methods';
import type { Finding } from '../protocol/sidecar';
import { loadInstaller } from '.';
import type { Core } from '../core/core';
import type { Observations } from './setup/connection-status';
import { readInstallRecords } from './setup/install-records';
import { transcriptEvidence } from './transcript-evidence';

/** The doctor's findings for each agent that is connected, is on this machine or has run a hook. */
export async function agentFindings(core: Core, target: Target): Promise<Finding[]> {
  const { recentHookFailure } = await import('./setup/connection-status');
  const installer = await loadInstaller(core);
  const reports = await installer.inspect(settingsOnMachine(core), (files) => observe(core, target, files));
  const relevant = reports.filter(({ status }) => status.found || status.connected || status.lastHookAt);
  return [...relevant.flatMap(({ findings }) => findings), ...recentHookFailure(core.home, 'unknown')];
}

/** What the project's own settings and conversations say of a connected agent. */
async function observe({ home, targets }: Core, target: Target, files: AgentFiles): Promise<Observations> {
  try {
    const folder = target.project
      ? (await targets.place(target)).folder
      : (findCheckout(target.cwd)?.root ?? target.cwd);
    const obstacles = (folder && (await ADAPTERS[files.agent].settings.projectObstacles?.(folder))) || [];
    if (obstacles.length > 0) return { obstacles };
    return await targets.read(target, async (memory) =>
      memory ? transcriptEvidence(home, files, memory.catalogue) : {},
    );
  } catch {
    // The checks of the store and of the switch report a project that cannot be opened.
    return {};
  }
}

export async function connectedAgents(core: Core): Promise<Result<'agents/connected'>> {
  const { inspectAgent } = await import('./setup/connection-status');
  const all = settingsOnMachine(core).map((files) => ({ ...inspectAgent(core.home, files).status, files }));
  return {
    agents: all.filter(({ connected, recall, warnings }) => connected || recall !== 'none' || warnings.length > 0),
  };
}

/** Each agent's settings files: those that it was connected in, else the likely ones. */
function settingsOnMachine({ home, histories }: Core): AgentFiles[] {
  const installed = readInstallRecords(home).map(({ files }) => files);
  return AGENTS.flatMap((agent) => {
    const agentsFiles = installed.filter((files) => files.agent === agent);
    return agentsFiles.length > 0 ? agentsFiles : likelyFiles(agent, histories.folders());
  });
}

/**
 * Guesses where an unconnected agent's settings are. The sidecar does not have the user's environment variables, so it
 * infers them from the history folders that clients reported.
 */
function likelyFiles(agent: Agent, histories: HistoryFolder[]): AgentFiles {
  const usual = agentFiles(agent, {});
  const moved = histories.find((one) => one.agent === agent && existsSync(dirname(one.path)));
  const { folderVariables, history } = PROFILES[agent];
  if (!moved || history(userFolders({}, process.platform, homedir())).includes(moved.path)) return usual;
  const env = folderVariables
    .flatMap((name) => [dirname(moved.path), dirname(dirname(moved.path))].map((folder) => ({ [name]: folder })))
    .find((guess) => history(userFolders(guess, process.platform, homedir())).includes(moved.path));
  const named = agentFiles(agent, env ?? {});
  return named.hooks === usual.hooks && !existsSync(named.mcp) ? usual : named;
}
