import { OpenAI } from 'openai';
import { Stream } from 'openai/core/streaming';
import * as z from 'zod';
import { outputLimit, type Dialect } from './dialect';
import type { Endpoint, Exchange, Prompt, Received, Reported } from './exchange';
import { Count, lenient, Text } from './lenient';
import { transport, withoutEnvironment } from './transport';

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
  /** OpenRouter's charge. With the person's own provider key it is only the fee, and the provider bills the rest. */
  cost: Count,
  is_byok: lenient(z.boolean()),
  cost_details: lenient(z.object({ upstream_inference_cost: Count })),
});

const Parts = z.array(z.object({ text: Text })).transform((parts) => parts.map(({ text }) => text ?? '').join(''));
const Said = lenient(
  z.object({ content: lenient(z.union([z.string(), Parts])), reasoning_content: Text, reasoning: Text, refusal: Text }),
);

/** A chunk of a stream or a whole completion. */
const Chunk = z.object({
  choices: lenient(z.array(z.object({ delta: Said, message: Said, finish_reason: Text }))),
  usage: lenient(Usage),
  x_groq: lenient(z.object({ usage: lenient(Usage) })),
});

const STOPS: Record<string, Received['stop']> = { length: 'cut-off', content_filter: 'refused' };

/** Makes one attempt at an OpenAI-compatible endpoint. */
export function attempt(endpoint: Endpoint, prompt: Prompt, dialect: Dialect, exchange: Exchange): Promise<void> {
  return ask(endpoint, body(endpoint, prompt, dialect), exchange);
}

/** Sends a request, and takes the reply's text, stop and usage. `onEvent` may take more from it. */
export function ask(
  endpoint: Endpoint,
  request: OpenAI.ChatCompletionCreateParamsStreaming,
  exchange: Exchange,
  onEvent?: (event: unknown) => void,
): Promise<void> {
  let client: OpenAI;
  return transport(
    {
      send(options) {
        // The SDK insists on a key, so an endpoint without one gets a stand-in that is never sent.
        const auth = endpoint.key ? { apiKey: endpoint.key } : { apiKey: '-', defaultHeaders: { authorization: null } };
        client = withoutEnvironment(() => new OpenAI({ ...options, ...auth, baseURL: endpoint.baseUrl }));
        return client.chat.completions.create(request).asResponse();
      },
      events: (response) => Stream.fromSSEResponse(response, new AbortController(), client),
      take(event) {
        onEvent?.(event);
        return take(event, exchange.received);
      },
    },
    exchange,
  );
}

function body({ model }: Endpoint, prompt: Prompt, dialect: Dialect): OpenAI.ChatCompletionCreateParamsStreaming {
  const { schema } = prompt;
  const formats = {
    schema: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
    json: { type: 'json_object' },
    text: undefined,
  } as const;
  return {
    model,
    messages: [{ role: 'system', content: prompt.system }, ...prompt.messages],
    stream: true,
    stream_options: dialect.streamUsage ? { include_usage: true } : undefined,
    [dialect.limitField]: outputLimit(prompt, dialect),
    temperature: dialect.temperature ? prompt.temperature : undefined,
    response_format: schema && formats[dialect.format],
  };
}

function take(event: unknown, received: Received): boolean {
  const { choices, usage, x_groq } = Chunk.safeParse(event).data ?? {};
  const { delta, message, finish_reason } = choices?.[0] ?? {};
  const said = delta ?? message;
  received.text += said?.content ?? '';
  received.thinking += said?.reasoning_content ?? said?.reasoning ?? '';
  if (said?.refusal) received.stop = 'refused';
  if (finish_reason) received.stop ??= STOPS[finish_reason] ?? 'done';
  const counted = usage ?? x_groq?.usage;
  if (counted) Object.assign(received, reported(counted));
  return choices !== undefined;
}

/** A count of zero is a server's way of not counting. */
function reported(usage: z.infer<typeof Usage>): Reported {
  const { prompt_tokens: prompt = 0, completion_tokens: completion = 0, prompt_tokens_details: details } = usage;
  const cached = Math.min(prompt, details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0);
  const written = Math.min(prompt - cached, details?.cache_write_tokens ?? 0);

  // Most providers count reasoning inside the completion. Those that count it apart give themselves away by the total.
  const reasoning = usage.completion_tokens_details?.reasoning_tokens ?? usage.reasoning_tokens ?? 0;
  const beyond = prompt > 0 && completion > 0 ? Math.max(0, (usage.total_tokens ?? 0) - prompt - completion) : 0;
  const output = beyond > 0 || reasoning > completion ? completion : completion - reasoning;
  const thinking = reasoning || beyond;

  const upstream = usage.is_byok ? (usage.cost_details?.upstream_inference_cost ?? 0) : 0;
  return {
    prompt: prompt > 0 ? { input: prompt - cached, cached, written } : undefined,
    completion: output + thinking > 0 ? { output, thinking } : undefined,
    usd: usage.cost === undefined ? undefined : usage.cost + upstream,
  };
}
