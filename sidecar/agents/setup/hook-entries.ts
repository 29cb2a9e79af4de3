/** The hooks that install writes into an agent's settings, and how they are recognised again. */
import { ADAPTERS } from '../../adapters';
import type { HookList } from '../../adapters/settings-dialect';
import { HOOK_TOOL } from '../../connect/hook-tool';
import type { Agent } from '../../protocol/kinds';
import { callsLauncher } from '../launcher-scripts';
import { fieldOf } from './jsonc-editor';
import { SERVER_NAME } from './mcp-server-entry';

type HookHandler = { type: 'command'; command: string } | { type: 'mcp_tool'; input: object };

export interface WantedHook {
  event: string;
  handler: HookHandler;
  /** What is added to the event's list: the handler, in a group if the agent has them. */
  entry: object;
}

const EVENT_FIELDS = ['hook_event_name', 'session_id', 'transcript_path', 'cwd', 'tool_name'];

export function isOurHook(handler: unknown): boolean {
  const command = fieldOf(handler, 'command');
  if (typeof command === 'string') return callsLauncher(command) && / hook [\w-]+$/.test(command);
  return fieldOf(handler, 'server') === SERVER_NAME && fieldOf(handler, 'tool') === HOOK_TOOL;
}

/** `viaServer` says that the agent can call our MCP server, which then answers the hooks around tool calls. */
export function wantedHooks(agent: Agent, list: HookList, command: string, viaServer: boolean): WantedHook[] {
  const { events, toolHooks = {}, timeout: usual, endTimeout = usual } = ADAPTERS[agent].hooks;
  return Object.entries(events).map(([event, moment]) => {
    const { matcher, fields } = toolHooks[event] ?? {};
    const timeout = moment === 'end' ? endTimeout : usual;
    const input = viaServer && fields && { agent, ...templateOf([...EVENT_FIELDS, ...fields]) };
    const handler = input
      ? ({ type: 'mcp_tool', server: SERVER_NAME, tool: HOOK_TOOL, input, timeout } as const)
      : ({ ...list.fields, type: 'command', command, timeout } as const);
    return {
      event,
      handler,
      entry: { ...(matcher && { matcher }), ...(list.grouped ? { hooks: [handler] } : handler) },
    };
  });
}

/** The agent replaces each `${field}` with the event's value, so the tool gets an event of the usual shape. */
function templateOf(fields: readonly string[]): object {
  const template: Record<string, unknown> = {};
  for (const field of fields) {
    const [outer = '', inner] = field.split('.');
    const placeholder = `\${${field}}`;
    template[outer] = inner ? Object.assign({}, template[outer], { [inner]: placeholder }) : placeholder;
  }
  return template;
}
