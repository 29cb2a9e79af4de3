import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { GetPromptRequestSchema, ListPromptsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Connection } from '../../connect/connection';
import { WaymarkError } from '../../protocol/errors';
import { openingLine } from '../../text/shorten';

const DESCRIPTION_CHARS = 100;

/** Serves the project's manual instructions as MCP prompts, which agents list as slash commands. Never cached. */
export function addPrompts({ server }: McpServer, request: Connection['request'], cwd: string): void {
  const target = { cwd };
  server.registerCapabilities({ prompts: {} });

  server.setRequestHandler(ListPromptsRequestSchema, async (_, { signal }) => {
    const { instructions } = await request('instructions/list', { target }, signal);
    const manual = instructions.filter(({ mode, text, problem }) => mode === 'manual' && text !== '' && !problem);
    return {
      prompts: manual.map(({ name, text }) => ({
        name,
        description: openingLine(text, DESCRIPTION_CHARS),
      })),
    };
  });

  server.setRequestHandler(GetPromptRequestSchema, async ({ params: { name } }, { signal }) => {
    const { text } = await request('instructions/context', { target, manual: [name], automatic: false }, signal);
    if (text !== '') return { messages: [{ role: 'user', content: { type: 'text', text } }] };
    throw new WaymarkError('not-found', `"${name}" is no manual instruction of this project, or memory is off here.`);
  });
}
