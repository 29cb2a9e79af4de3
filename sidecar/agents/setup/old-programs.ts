import { ADAPTERS } from '../../adapters';
import { findPrograms } from '../../models/agents/find-programs';
import { AgentWorkspace } from '../../models/agents/workspace';
import type { AgentEnvironment } from '../../protocol/agent-seats';
import type { Agent } from '../../protocol/kinds';
import { SEAT_AGENTS } from '../../protocol/seat-agents';

const TIMEOUT_MS = 10_000;

/**
 * Whether some copy of an agent on this machine may not know `mcp_tool` hooks. Such a copy would ignore every hook in
 * the file, the user's own included. One that does not give its version counts as old.
 */
export async function hasOldProgram(agent: Agent, environment: AgentEnvironment): Promise<boolean> {
  const oldest = ADAPTERS[agent].settings.mcpHooksSince;
  const runnable = SEAT_AGENTS.find((one) => one === agent);
  if (!oldest || !runnable) return false;
  const outputs = await Promise.all(
    findPrograms(runnable, [environment]).map((program) =>
      AgentWorkspace.use(program, environment.variables, AbortSignal.timeout(TIMEOUT_MS), (workspace) =>
        workspace.run(['--version']),
      ).catch(() => undefined),
    ),
  );
  return outputs.some((output) => {
    const [version = '0'] = /\d+\.\d+\.\d+/.exec(output?.stdout ?? '') ?? [];
    return version.localeCompare(oldest, 'en', { numeric: true }) < 0;
  });
}
