import Anthropic from '@anthropic-ai/sdk';
import { Stream } from '@anthropic-ai/sdk/core/streaming';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import type { Received } from '../calls/exchange';
import { lenient, Text } from '../calls/lenient';
import { transport, withoutEnvironment } from '../calls/transport';
import type { ChatAttempt, PartialCall } from './exchange';
import { AnthropicUsage, takeAnthropicUsage } from './usage';

const Block = z.object({
  type: Text,
  text: Text,
  thinking: Text,
  id: Text,
  name: Text,
  input: lenient(z.looseObject({})),
  partial_json: Text,
  stop_reason: Text,
});
const Event = z.object({
  type: Text,
  message: lenient(z.object({ usage: lenient(AnthropicUsage) })),
  content: lenient(z.array(Block)),
  content_block: lenient(Block),
  delta: lenient(Block),
  stop_reason: Text,
  usage: lenient(AnthropicUsage),
});

const STOPS: Record<string, Received['stop']> = {
  max_tokens: 'cut-off',
  model_context_window_exceeded: 'cut-off',
  refusal: 'refused',
};

/** Makes one attempt at a chat in the Anthropic Messages protocol. */
export function attemptChat(attempt: ChatAttempt): Promise<void> {
  const { key, baseUrl } = attempt.endpoint;
  const settings = {
    apiKey: key ?? '-',
    defaultHeaders: { 'x-api-key': key ?? null, authorization: key ? `Bearer ${key}` : null },
    baseURL: baseUrl.replace(/\/v1$/, ''),
    openTelemetry: false as const,
  };
  let client: Anthropic;
  return transport(
    {
      send(options) {
        client = withoutEnvironment(() => new Anthropic({ ...options, ...settings }));
        return client.messages.create(body(attempt)).asResponse();
      },
      events: (response) => Stream.fromSSEResponse(response, new AbortController(), client, undefined, null),
      take(raw) {
        const { received } = attempt.exchange;
        const event = Event.safeParse(raw).data ?? {};
        for (const block of event.content ?? [event.content_block ?? event.delta ?? {}]) {
          received.text += block.text ?? '';
          received.thinking += block.thinking ?? '';
          takeCall(block, attempt.calls);
        }
        const stop = event.stop_reason ?? event.delta?.stop_reason;
        if (stop) received.stop = STOPS[stop] ?? 'done';
        const usage = event.usage ?? event.message?.usage;
        if (usage) takeAnthropicUsage(usage, received, usage === event.usage);
        return event.content !== undefined || /^(?:message|content_block)/.test(event.type ?? '');
      },
    },
    attempt.exchange,
  );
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

function body({ endpoint, prompt, dialect, maxOutputTokens }: ChatAttempt): Anthropic.MessageCreateParamsStreaming {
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
    ...(tools.length > 0 && { tools, tool_choice: prompt.mustCallTool ? { type: 'any' } : undefined }),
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
