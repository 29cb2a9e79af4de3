import { OpenAI } from 'openai';
import { Stream } from 'openai/core/streaming';
import * as z from 'zod';
import { outputLimit, type EndpointDialect } from './dialect';
import type { Endpoint, AttemptState, ModelPrompt, ReceivedReply, ReportedUsage } from './call-types';
import { Count, lenient, Text } from './lenient-fields';
import { transport, withoutEnvironment, type ProtocolAdapter } from './transport';

const Usage = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: lenient(z.object({ cached_tokens: Count, cache_write_tokens: Count })),
  completion_tokens_details: lenient(z.object({ reasoning_tokens: Count })),
  /** DeepSeek's name for cached tokens. */
  prompt_cache_hit_tokens: Count,
  /** Together's names. */
  cached_tokens: Count,
  reasoning_tokens: Count,
  /**
   * OpenRouter's charge. With the user's own provider key (`is_byok`) it is only the fee, and excludes the provider's.
   */
  cost: Count,
  is_byok: lenient(z.boolean()),
  cost_details: lenient(z.object({ upstream_inference_cost: Count })),
});

const Parts = z.array(z.object({ text: Text })).transform((parts) => parts.map(({ text }) => text ?? '').join(''));
const MessageFields = lenient(
  z.object({ content: lenient(z.union([z.string(), Parts])), reasoning_content: Text, reasoning: Text, refusal: Text }),
);

/** One chunk of a stream, or a whole completion from a server that does not stream. */
const Chunk = z.object({
  choices: lenient(z.array(z.object({ delta: MessageFields, message: MessageFields, finish_reason: Text }))),
  usage: lenient(Usage),
  x_groq: lenient(z.object({ usage: lenient(Usage) })),
});

const STOPS: Record<string, ReceivedReply['stop']> = { length: 'cut-off', content_filter: 'refused' };

/** Makes one attempt at an OpenAI-compatible endpoint. */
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
  request: OpenAI.ChatCompletionCreateParams,
  state: AttemptState,
  onEvent?: (event: unknown) => void,
): Promise<void> {
  const send = (client: OpenAI) => client.chat.completions.create(request).asResponse();
  return exchange(endpoint, state, send, (event) => {
    onEvent?.(event);
    return readEvent(event, state.received);
  });
}

/** Makes one request with the OpenAI SDK, and passes each event of the reply to `readEvent`. */
export function exchange(
  endpoint: Endpoint,
  state: AttemptState,
  send: (client: OpenAI) => Promise<Response>,
  readEvent: ProtocolAdapter['readEvent'],
): Promise<void> {
  let client: OpenAI;
  return transport(
    {
      send(options) {
        // The SDK requires a key, so an endpoint without one gets a placeholder that is never sent.
        const auth = endpoint.key ? { apiKey: endpoint.key } : { apiKey: '-', defaultHeaders: { authorization: null } };
        client = withoutEnvironment(() => new OpenAI({ ...options, ...auth, baseURL: endpoint.baseUrl }));
        return send(client);
      },
      events: (response) => Stream.fromSSEResponse(response, new AbortController(), client),
      readEvent,
    },
    state,
  );
}

function requestBody(
  { model }: Endpoint,
  prompt: ModelPrompt,
  dialect: EndpointDialect,
): OpenAI.ChatCompletionCreateParams {
  const { schema } = prompt;
  const formats = {
    schema: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
    json: { type: 'json_object' },
    text: undefined,
  } as const;
  return {
    model,
    messages: [{ role: 'system', content: prompt.system }, ...prompt.messages],
    ...(dialect.stream
      ? { stream: true, stream_options: dialect.streamUsage ? { include_usage: true } : undefined }
      : { stream: false }),
    ...thinkingFields(dialect, model),
    [dialect.limitField]: outputLimit(prompt, dialect),
    temperature: dialect.temperature ? prompt.temperature : undefined,
    response_format: schema && formats[dialect.format],
  };
}

function thinkingFields({ thinking }: EndpointDialect, model: string) {
  if (thinking === 'default') return {};
  if (thinking === 'low') return { reasoning_effort: 'low' as const };
  // DeepSeek's own API, whose ids these are, has a switch in place of an effort of "none".
  return /^deepseek-(?:v\d|flash|pro|chat|reasoner)[\w-]*$/.test(model)
    ? { thinking: { type: 'disabled' } }
    : { reasoning_effort: 'none' as const };
}

function readEvent(event: unknown, received: ReceivedReply): boolean {
  const { choices, usage, x_groq } = Chunk.safeParse(event).data ?? {};
  const { delta, message, finish_reason } = choices?.[0] ?? {};
  const fields = delta ?? message;
  received.text += fields?.content ?? '';
  received.thinking += fields?.reasoning_content ?? fields?.reasoning ?? '';
  if (fields?.refusal) received.stop = 'refused';
  if (finish_reason) received.stop ??= STOPS[finish_reason] ?? 'done';
  const reportedUsage = usage ?? x_groq?.usage;
  if (reportedUsage) Object.assign(received, parseUsage(reportedUsage));
  return choices !== undefined;
}

/** Servers that do not count tokens report zero, so zero is read as unreported. */
function parseUsage(usage: z.infer<typeof Usage>): ReportedUsage {
  const { prompt_tokens: prompt = 0, completion_tokens: completion = 0, prompt_tokens_details: details } = usage;
  const cached = Math.min(prompt, details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0);
  const written = Math.min(prompt - cached, details?.cache_write_tokens ?? 0);

  // Most providers include reasoning in `completion_tokens`. Those that do not report a total above the two counts.
  const reasoning = usage.completion_tokens_details?.reasoning_tokens ?? usage.reasoning_tokens ?? 0;
  const surplus = prompt > 0 && completion > 0 ? Math.max(0, (usage.total_tokens ?? 0) - prompt - completion) : 0;
  const output = surplus > 0 || reasoning > completion ? completion : completion - reasoning;
  const thinking = reasoning || surplus;

  const upstream = usage.is_byok ? (usage.cost_details?.upstream_inference_cost ?? 0) : 0;
  return {
    prompt: prompt > 0 ? { input: prompt - cached, cached, written } : undefined,
    completion: output + thinking > 0 ? { output, thinking } : undefined,
    usd: usage.cost === undefined ? undefined : usage.cost + upstream,
  };
}
