import { loadInstaller, startHooks } from '../../agents';
import { connectedAgents } from '../../agents/health';
import { searchConversationsTool } from '../../agents/tools';
import { requireAbsolute } from '../../core/targets';
import type { AgentFiles, agentMethods } from '../../protocol/agents';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const absolutePaths = ({ agent, hooks, mcp, editorMcp }: AgentFiles): AgentFiles => ({
  agent,
  hooks: requireAbsolute(hooks),
  mcp: requireAbsolute(mcp),
  editorMcp: editorMcp && requireAbsolute(editorMcp),
});

export function agentHandlers(services: Services): HandlersOf<typeof agentMethods> {
  const hooks = startHooks(services);
  const installer = () => loadInstaller(services);
  const announce = () => services.publish('status/changed', {});
  return {
    'agents/hook': async (params, { signal }) => ({ output: await hooks.answer(params, signal) }),
    'agents/install': async ({ files, ...options }) =>
      (await installer()).install(absolutePaths(files), options).finally(announce),
    'agents/uninstall': async ({ files, dryRun }) =>
      (await installer()).uninstall(absolutePaths(files), dryRun).finally(announce),
    'agents/check': async ({ files }) => ({ agents: await (await installer()).check(files.map(absolutePaths)) }),
    'agents/connected': () => connectedAgents(services),
    'agents/abandon': async ({ folder }) => ({ agents: await (await installer()).abandon(requireAbsolute(folder)) }),
    'tools/searchConversations': (params, { signal }) => searchConversationsTool(services, params, signal),
  };
}
