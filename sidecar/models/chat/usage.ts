import * as z from 'zod';
import type { Received } from '../calls/exchange';
import { Count, lenient } from '../calls/lenient';

export const OpenAiUsage = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: lenient(z.object({ cached_tokens: Count })),
  completion_tokens_details: lenient(z.object({ reasoning_tokens: Count })),
  prompt_cache_hit_tokens: Count,
  cost: Count,
  is_byok: lenient(z.boolean()),
  cost_details: lenient(z.object({ upstream_inference_cost: Count })),
});

/** Reasoning is part of the completion, unless the total shows that it was counted apart. Zero means not counted. */
export function takeOpenAiUsage(usage: z.infer<typeof OpenAiUsage>, received: Received): void {
  const { prompt_tokens: asked = 0, completion_tokens: answered = 0, total_tokens: total = 0 } = usage;
  const cached = Math.min(asked, usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0);
  if (asked > 0) received.prompt = { input: asked - cached, cached, written: 0 };
  const apart = asked > 0 ? Math.max(0, total - asked - answered) : 0;
  const within = apart > 0 ? 0 : Math.min(answered, usage.completion_tokens_details?.reasoning_tokens ?? 0);
  if (answered > 0) received.completion = { output: answered - within, thinking: within + apart };
  const upstream = usage.is_byok ? usage.cost_details?.upstream_inference_cost : 0;
  if (usage.cost !== undefined) received.usd = usage.cost + (upstream ?? 0);
}

export const AnthropicUsage = z.object({
  input_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  output_tokens: Count,
  cost: Count,
});

/** The closing event repeats only some counts, and the opening one's output count is a placeholder. */
export function takeAnthropicUsage(usage: z.infer<typeof AnthropicUsage>, received: Received, closing: boolean): void {
  const written = Math.max(usage.cache_creation_input_tokens ?? 0, received.prompt?.written ?? 0);
  const cached = Math.max(usage.cache_read_input_tokens ?? 0, received.prompt?.cached ?? 0);
  const input = Math.max((usage.input_tokens ?? 0) + written, received.prompt?.input ?? 0);
  if (input + cached > 0) received.prompt = { input, cached, written };
  if (closing && usage.output_tokens) received.completion = { output: usage.output_tokens, thinking: 0 };
  if (closing) received.usd = usage.cost;
}
