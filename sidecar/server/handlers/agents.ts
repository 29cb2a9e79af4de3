import { searchConversations } from '../../conversations/search';
import type { AgentFiles, agentMethods } from '../../protocol/agents';
import { connectionsOf, startHooks } from '../../agents';
import type { Services } from '../services';
import { absolute } from '../../core/targets';
import { toolTarget } from './tools';
import type { HandlersOf } from './types';

const checked = ({ agent, hooks, mcp }: AgentFiles): AgentFiles => ({
  agent,
  hooks: absolute(hooks),
  mcp: absolute(mcp),
});

export function agentHandlers(services: Services): HandlersOf<typeof agentMethods> {
  const { targets, tailer } = services;
  const answerHook = startHooks(services);
  return {
    'agents/hook': async (params, { signal }) => ({ output: await answerHook(params, signal) }),
    'agents/install': async ({ files, dryRun }) => (await connectionsOf(services)).install(checked(files), dryRun),
    'agents/uninstall': async ({ files, dryRun }) => (await connectionsOf(services)).uninstall(checked(files), dryRun),
    'agents/check': async ({ files }) => ({ agents: await (await connectionsOf(services)).check(files.map(checked)) }),
    'agents/abandon': async ({ folder }) => ({
      agents: await (await connectionsOf(services)).abandon(absolute(folder)),
    }),
    'tools/searchConversations': async ({ cwd, query, limit }, { signal }) =>
      targets.read(await toolTarget(services, cwd), async (memory) => {
        if (!memory) return { passages: [] };
        await tailer.refreshIfOn(memory);
        return { passages: await searchConversations(memory, query, limit, signal) };
      }),
  };
}
