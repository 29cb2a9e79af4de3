import { findPrograms } from '../../models/agents/find-programs';
import { AgentWorkspace } from '../../models/agents/workspace';
import type { AgentEnvironment } from '../../protocol/agent-seats';
import type { Agent } from '../../protocol/kinds';

/** The oldest versions in which `mcp_tool` hooks were seen to work. */
const OLDEST_VERSIONS = { 'claude-code': '2.1.358', codex: '0.177.3' };
const TIMEOUT_MS = 10_000;

/**
 * Whether some copy of an agent on this machine may not know `mcp_tool` hooks. Such a copy would ignore every hook in
 * the file, the user's own included. One that does not give its version counts as old.
 */
export async function hasOldProgram(agent: Agent, environment: AgentEnvironment): Promise<boolean> {
  if (agent !== 'claude-code' && agent !== 'codex') return false;
  const outputs = await Promise.all(
    findPrograms(agent, [environment]).map((program) =>
      AgentWorkspace.use(program, environment.variables, AbortSignal.timeout(TIMEOUT_MS), (workspace) =>
        workspace.run(['--version']),
      ).catch(() => undefined),
    ),
  );
  return outputs.some((output) => {
    const [version = '0'] = /\d+\.\d+\.\d+/.exec(output?.stdout ?? '') ?? [];
    return version.localeCompare(OLDEST_VERSIONS[agent], 'en', { numeric: true }) < 0;
  });
}
