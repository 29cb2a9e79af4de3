import { homedir } from 'node:os';
import { PROFILES } from '../adapters/profiles';
import type { AgentFiles } from '../protocol/agents';
import type { Agent } from '../protocol/kinds';
import { userFolders } from './history-folders';

/** The paths of an agent's settings files. Clients work them out, since they depend on the user's environment. */
export function agentFiles(agent: Agent, env: NodeJS.ProcessEnv = process.env, home = homedir()): AgentFiles {
  return { agent, ...PROFILES[agent].settings(userFolders(env, process.platform, home)) };
}
