import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { AgentFiles } from '../protocol/agents';
import { historyFolders } from './history-folders';
import type { Agent } from '../protocol/kinds';

/** The paths of an agent's settings files. Clients work them out, since they depend on the user's environment. */
export function agentFiles(agent: Agent, env: NodeJS.ProcessEnv = process.env, home = homedir()): AgentFiles {
  const histories = historyFolders(env, process.platform, home).flatMap((one) => (one.agent === agent ? one.path : []));
  const [first = home] = histories;
  const folder = dirname(first);
  switch (agent) {
    case 'claude-code': {
      const mcp = join(env.CLAUDE_CONFIG_DIR?.trim() ? folder : home, '.claude.json');
      return { agent, hooks: join(folder, 'settings.json'), mcp };
    }
    case 'codex':
      return { agent, hooks: join(folder, 'hooks.json'), mcp: join(folder, 'config.toml') };
    case 'gemini':
      return { agent, hooks: join(folder, 'settings.json'), mcp: join(folder, 'settings.json') };
    case 'copilot': {
      const editor = histories.find((path) => existsSync(path)) ?? first;
      return { agent, hooks: join(home, '.copilot', 'hooks', 'waymark.json'), mcp: join(editor, 'mcp.json') };
    }
  }
}
