import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import { streamRequest } from '../calls/anthropic-client';
import { lenient, Text } from '../calls/lenient-fields';
import type { ChatAttempt, PartialToolCall } from './chat-attempt';

const Block = z.object({ type: Text, id: Text, name: Text, input: lenient(z.looseObject({})), partial_json: Text });
const Event = z.object({ content: lenient(z.array(Block)), content_block: lenient(Block), delta: lenient(Block) });

/** Makes one attempt at a chat in the Anthropic Messages protocol. */
export function attemptChat(attempt: ChatAttempt): Promise<void> {
  return streamRequest(attempt.endpoint, requestBody(attempt), attempt.state, (raw) => {
    const event = Event.safeParse(raw).data ?? {};
    for (const block of event.content ?? [event.content_block ?? event.delta ?? {}])
      readCallPiece(block, attempt.calls);
  });
}

/** A streamed call opens with an empty input, and its JSON follows in pieces. */
function readCallPiece(
  { type, id, name = '', input = {}, partial_json }: z.infer<typeof Block>,
  calls: PartialToolCall[],
): void {
  if (type === 'tool_use') calls.push({ id, name, json: Object.keys(input).length > 0 ? JSON.stringify(input) : '' });
  const open = calls.at(-1);
  if (open) open.json += partial_json ?? '';
}

type Part = Anthropic.TextBlockParam | Anthropic.ToolUseBlockParam | Anthropic.ToolResultBlockParam;

function requestBody(attempt: ChatAttempt): Anthropic.MessageCreateParamsStreaming {
  const { endpoint, prompt, dialect, fallbacks, maxOutputTokens } = attempt;
  const forced = prompt.mustCallTool && !fallbacks.noToolChoice;
  const messages: { role: 'user' | 'assistant'; content: Part[] }[] = [];
  for (const message of prompt.messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = message.role === 'system' ? [] : partsOf(message);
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
function partsOf(message: ChatMessage): Part[] {
  const safeId = (id: string) => id.replace(/[^\w-]/g, '_');
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: safeId(message.call), content: message.text }];
  const textParts: Part[] = message.text.trim() ? [{ type: 'text', text: message.text }] : [];
  const calls = message.role === 'assistant' ? message.calls : [];
  return [...textParts, ...calls.map((call): Part => ({ type: 'tool_use', ...call, id: safeId(call.id) }))];
}
