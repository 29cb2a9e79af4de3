import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import { ask } from '../calls/anthropic';
import { lenient, Text } from '../calls/lenient';
import type { ChatAttempt, PartialCall } from './exchange';

const Block = z.object({ type: Text, id: Text, name: Text, input: lenient(z.looseObject({})), partial_json: Text });
const Event = z.object({ content: lenient(z.array(Block)), content_block: lenient(Block), delta: lenient(Block) });

/** Makes one attempt at a chat in the Anthropic Messages protocol. */
export function attemptChat(attempt: ChatAttempt): Promise<void> {
  return ask(attempt.endpoint, body(attempt), attempt.exchange, (raw) => {
    const event = Event.safeParse(raw).data ?? {};
    for (const block of event.content ?? [event.content_block ?? event.delta ?? {}]) takeCall(block, attempt.calls);
  });
}

/** A streamed call opens with an empty input, and its JSON follows in pieces. */
function takeCall(
  { type, id, name = '', input = {}, partial_json }: z.infer<typeof Block>,
  calls: PartialCall[],
): void {
  if (type === 'tool_use') calls.push({ id, name, json: Object.keys(input).length > 0 ? JSON.stringify(input) : '' });
  const open = calls.at(-1);
  if (open) open.json += partial_json ?? '';
}

type Part = Anthropic.TextBlockParam | Anthropic.ToolUseBlockParam | Anthropic.ToolResultBlockParam;

function body(attempt: ChatAttempt): Anthropic.MessageCreateParamsStreaming {
  const { endpoint, prompt, dialect, concessions, maxOutputTokens } = attempt;
  const forced = prompt.mustCallTool && !concessions.noToolChoice;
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

/** The protocol refuses blank text, and takes fewer characters in an id than another model may have used. */
function partsOf(message: ChatMessage): Part[] {
  const idOf = (id: string) => id.replace(/[^\w-]/g, '_');
  if (message.role === 'tool') return [{ type: 'tool_result', tool_use_id: idOf(message.call), content: message.text }];
  const said: Part[] = message.text.trim() ? [{ type: 'text', text: message.text }] : [];
  const calls = message.role === 'assistant' ? message.calls : [];
  return [...said, ...calls.map((call): Part => ({ type: 'tool_use', ...call, id: idOf(call.id) }))];
}
