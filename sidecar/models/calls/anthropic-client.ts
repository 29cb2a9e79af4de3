import { Anthropic } from '@anthropic-ai/sdk';
import { Stream } from '@anthropic-ai/sdk/core/streaming';
import * as z from 'zod';
import { outputLimit, type EndpointDialect } from './dialect';
import type { Endpoint, AttemptState, ModelPrompt, ReceivedReply } from './call-types';
import { Count, lenient, Text } from './lenient-fields';
import { transport, withoutEnvironment } from './transport';

const Usage = z.object({
  input_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  output_tokens: Count,
  output_tokens_details: lenient(z.object({ thinking_tokens: Count })),
  cost: Count,
});
const Block = z.object({ text: Text, thinking: Text, stop_reason: Text });

/** One event of a stream, or a whole message from a server that does not stream. */
const Event = z.object({
  type: Text,
  message: lenient(z.object({ usage: lenient(Usage) })),
  content: lenient(z.array(Block)),
  content_block: lenient(Block),
  delta: lenient(Block),
  stop_reason: Text,
  usage: lenient(Usage),
});

const STOPS: Record<string, ReceivedReply['stop']> = {
  max_tokens: 'cut-off',
  model_context_window_exceeded: 'cut-off',
  refusal: 'refused',
};

/** Makes one attempt at an endpoint that speaks the Anthropic Messages protocol. */
export function sendPrompt(
  endpoint: Endpoint,
  prompt: ModelPrompt,
  dialect: EndpointDialect,
  state: AttemptState,
): Promise<void> {
  return streamRequest(endpoint, requestBody(endpoint, prompt, dialect), state);
}

/** Sends one request and collects the reply's text, stop reason and usage. `onEvent` also sees each raw event. */
export function streamRequest(
  endpoint: Endpoint,
  request: Anthropic.MessageCreateParamsStreaming,
  state: AttemptState,
  onEvent?: (event: unknown) => void,
): Promise<void> {
  const { key } = endpoint;
  let client: Anthropic;
  return transport(
    {
      send(options) {
        // With no key the SDK would look for a login on disk, so it gets a placeholder that is never sent. A real key
        // goes in both headers, because servers differ on which one they read.
        const defaultHeaders = { 'x-api-key': key ?? null, authorization: key ? `Bearer ${key}` : null };
        const baseURL = endpoint.baseUrl.replace(/\/v1$/, '');
        client = withoutEnvironment(
          () => new Anthropic({ ...options, apiKey: key ?? '-', defaultHeaders, baseURL, openTelemetry: false }),
        );
        return client.messages.create(request).asResponse();
      },
      events: (response) => Stream.fromSSEResponse(response, new AbortController(), client, undefined, null),
      readEvent(event) {
        onEvent?.(event);
        return readEvent(event, state.received);
      },
    },
    state,
  );
}

function requestBody(
  { model }: Endpoint,
  prompt: ModelPrompt,
  dialect: EndpointDialect,
): Anthropic.MessageCreateParamsStreaming {
  const { system, messages, schema } = prompt;
  const output: Anthropic.OutputConfig = {
    ...(schema && dialect.format === 'schema' && { format: { type: 'json_schema', schema } }),
    ...(dialect.thinking === 'low' && { effort: 'low' }),
  };
  return {
    model,
    system: [{ type: 'text', text: system, cache_control: dialect.cache ? { type: 'ephemeral' } : undefined }],
    messages,
    stream: true,
    max_tokens: outputLimit(prompt, dialect),
    thinking: dialect.thinking === 'off' ? { type: 'disabled' } : undefined,
    output_config: Object.keys(output).length > 0 ? output : undefined,
  };
}

function readEvent(raw: unknown, received: ReceivedReply): boolean {
  const event = Event.safeParse(raw).data ?? {};
  for (const block of event.content ?? [event.content_block ?? event.delta]) {
    received.text += block?.text ?? '';
    received.thinking += block?.thinking ?? '';
  }
  const stop = event.stop_reason ?? event.delta?.stop_reason;
  if (stop) received.stop = STOPS[stop] ?? 'done';

  // The output count of the opening event is a placeholder.
  if (event.message?.usage) readPromptUsage(event.message.usage, received);
  if (event.usage) {
    readPromptUsage(event.usage, received);
    const { output_tokens: all = 0, output_tokens_details: details, cost } = event.usage;
    const thinking = Math.min(all, details?.thinking_tokens ?? 0);
    if (all > 0) received.completion = { output: all - thinking, thinking };
    received.usd = cost;
  }
  return event.content !== undefined || /^(?:message|content_block)/.test(event.type ?? '');
}

/** Later events repeat only some counts, so a missing or zero count keeps its earlier value. */
function readPromptUsage(usage: z.infer<typeof Usage>, received: ReceivedReply): void {
  const before = received.prompt ?? { input: 0, cached: 0, written: 0 };
  const latest = (count: number | undefined, earlier: number) => (count === undefined || count === 0 ? earlier : count);
  const written = latest(usage.cache_creation_input_tokens, before.written);
  const cached = latest(usage.cache_read_input_tokens, before.cached);
  const input = latest(usage.input_tokens, before.input - before.written) + written;
  if (input + cached > 0) received.prompt = { input, cached, written };
}
