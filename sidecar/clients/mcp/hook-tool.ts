/** Answers `mcp_tool` hooks, which fire around every tool call and start no process. */
import { join } from 'node:path';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as z from 'zod';
import { connectSidecar } from '../../connect/connect';
import { waymarkHome } from '../../connect/home';
import { readHookConfig, recordHookOutcome } from '../../connect/hook-files';
import { HOOK_TOOL } from '../../connect/hook-tool';
import { isSwitchedOff } from '../../connect/off-switch';
import { failureOf } from '../../protocol/errors';
import { AGENTS, type Agent } from '../../protocol/kinds';
import { hookTimeoutMs, requestHook } from '../hooks/request';

const HookCall = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.literal('tools/call'),
  params: z.object({
    name: z.literal(HOOK_TOOL),
    /** The fields of the event, as a command hook would get them, and the agent's name. */
    arguments: z.looseObject({ agent: z.enum(AGENTS) }),
    _meta: z.object({ threadId: z.string().optional() }).optional(),
  }),
});

/**
 * Takes the hook's calls from a connected transport before the MCP library sees them, since that lists every tool that
 * it serves. `folder` is the one that this server is for.
 */
export function answerHookCalls(transport: Transport, folder: string): void {
  const passOn = transport.onmessage;
  transport.onmessage = (message, extra) => {
    const { data: call } = HookCall.safeParse(message);
    if (!call) return passOn?.(message, extra);
    const { agent, ...event } = call.params.arguments;
    // Codex fails a hook that asks for a missing field, as `agent_id` is outside a subagent. It names the thread instead.
    const thread = call.params._meta?.threadId;
    const input = JSON.stringify({ ...(thread !== event.session_id && { agent_id: thread }), ...event });
    void answer(agent, input, folder).then((text) =>
      transport.send({ jsonrpc: '2.0', id: call.id, result: { content: [{ type: 'text', text }] } }),
    );
  };
}

/** Never fails, since the agent would show an error at every tool call. The doctor reports a failure. */
async function answer(agent: Agent, input: string, servedFolder: string): Promise<string> {
  const home = waymarkHome();
  if (isSwitchedOff() || !readHookConfig(home)) return '';
  const timeoutMs = hookTimeoutMs();
  const params = { agent, input, servedFolder, expiresAt: Date.now() + timeoutMs };
  async function startAndAsk() {
    const connection = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'background' });
    return requestHook(home, params).finally(() => connection.close());
  }
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`The sidecar did not answer within ${timeoutMs} ms.`)), timeoutMs);
  });
  try {
    return (await Promise.race([requestHook(home, params).then((output) => output ?? startAndAsk()), late])) ?? '';
  } catch (error) {
    const { message, fix } = failureOf(error);
    recordHookOutcome(home, agent, { outcome: 'failed', message, fix });
    return '';
  } finally {
    clearTimeout(timer);
  }
}
