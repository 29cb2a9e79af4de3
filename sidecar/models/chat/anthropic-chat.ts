import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import { parseJson } from '../../system/json';
import { streamRequest } from '../calls/anthropic-client';
import { lenient, Text } from '../calls/lenient-fields';
import type { ChatAttempt } from './chat-attempt';
import type { TurnPart } from './reasoning-cache';

const Block = z.object({
  type: Text,
  id: Text,
  name: Text,
  input: lenient(z.looseObject({})),
  text: Text,
  thinking: Text,
  signature: Text,
  data: Text,
  partial_json: Text,
});
type Block = z.infer<typeof Block>;
const Event = z.object({ content: lenient(z.array(Block)), content_block: lenient(Block), delta: lenient(Block) });

/** The fields of a block that a stream sends in pieces. */
const STREAMED_FIELDS = ['text', 'thinking', 'signature', 'partial_json'] as const;

/** Makes one attempt at a chat in the Anthropic Messages protocol. */
export async function attemptChat(attempt: ChatAttempt): Promise<void> {
  const blocks: Block[] = [];
  await streamRequest(attempt.endpoint, requestBody(attempt), attempt.state, (raw) => {
    const { content, content_block: opened, delta } = Event.safeParse(raw).data ?? {};
    blocks.push(...(content ?? (opened ? [opened] : [])));
    const open = blocks.at(-1);
    for (const field of STREAMED_FIELDS) if (open && delta?.[field]) open[field] = (open[field] ?? '') + delta[field];
  });

  const turn = blocks.some(({ type }) => type?.includes('thinking')) ? blocks.flatMap(replayable) : undefined;
  for (const { type, id, name = '', input = {}, partial_json: json = JSON.stringify(input) } of blocks) {
    if (type === 'tool_use') attempt.calls.push({ id, name, json, turn });
  }
}

/** A streamed block in the form that a request takes. Anthropic rejects blank text. */
function replayable({ partial_json: json, ...block }: Block): TurnPart[] {
  if (block.type === 'text' && !block.text?.trim()) return [];
  return [json === undefined ? block : { ...block, input: parseJson(json, z.unknown()) }];
}

type Part = Anthropic.TextBlockParam | Anthropic.ToolUseBlockParam | Anthropic.ToolResultBlockParam;

function requestBody(attempt: ChatAttempt): Anthropic.MessageCreateParamsStreaming {
  const { endpoint, prompt, dialect, fallbacks, maxOutputTokens } = attempt;
  const forced = prompt.mustCallTool && !fallbacks.noToolChoice;
  const messages: { role: 'user' | 'assistant'; content: Part[] }[] = [];
  for (const message of prompt.messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = message.role === 'system' ? [] : partsOf(message, attempt);
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) messages.push({ role, content });
  }
  const end = messages.at(-1)?.content.at(-1);
  if (end && dialect.cache) end.cache_control = { type: 'ephemeral' };

  const system = prompt.messages.flatMap(({ role, text }) => (role === 'system' ? text : [])).join('\n\n');
  const tools = prompt.tools.map(({ name, description, schema }) => ({
    name,
    description,
    input_schema: { ...schema, type: 'object' as const },
  }));
  return {
    model: endpoint.model,
    system: system || undefined,
    messages,
    stream: true,
    max_tokens: maxOutputTokens,
    ...(tools.length > 0 && { tools, tool_choice: forced ? { type: 'any' } : undefined }),
  };
}

/** Anthropic rejects blank text, and allows fewer characters in a call's id than other providers do. */
function partsOf(message: ChatMessage, { endpoint, reasoningCache, fallbacks }: ChatAttempt): Part[] {
  const safeId = (id: string) => id.replace(/[^\w-]/g, '_');
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: safeId(message.call), content: message.text }];
  const textParts: Part[] = message.text.trim() ? [{ type: 'text', text: message.text }] : [];
  const calls = message.role === 'assistant' ? message.calls : [];
  const turn = fallbacks.noThinkingBlocks ? undefined : reasoningCache.turnOf(endpoint, calls, 'tool_use');
  if (turn) return structuredClone(turn) as unknown as Part[];
  return [...textParts, ...calls.map((call): Part => ({ type: 'tool_use', ...call, id: safeId(call.id) }))];
}
