import * as z from 'zod';
import type { AttemptError } from './attempt-error';
import type { Endpoint, ModelPrompt } from './call-types';
import { classifyError } from './explain-failure';

/** Which optional request features an endpoint accepts. It is learnt from the endpoint's errors, and stored. */
export const EndpointDialect = z.object({
  format: z.enum(['schema', 'json', 'text']),
  limitField: z.enum(['max_tokens', 'max_completion_tokens']),
  /** A lower output limit, set after the endpoint rejected a higher one. */
  outputLimit: z.number().optional(),
  streamUsage: z.boolean(),
  temperature: z.boolean(),
  cache: z.boolean(),
  /** The least thinking that the model accepts. Thinking is paid for, and uses up the reply's limit. */
  thinking: z.enum(['off', 'low', 'default']).default('off'),
  /** False if it cannot stream a structured reply. */
  stream: z.boolean().default(true),
});
export type EndpointDialect = z.infer<typeof EndpointDialect>;

const FALLBACK_OUTPUT_TOKENS = 4096;

export function initialDialect({ protocol, baseUrl }: Pick<Endpoint, 'protocol' | 'baseUrl'>): EndpointDialect {
  const { hostname } = new URL(baseUrl);
  const isOpenAi = hostname === 'api.openai.com';
  return {
    format: hostname === 'api.deepseek.com' ? 'json' : 'schema',
    limitField: isOpenAi ? 'max_completion_tokens' : 'max_tokens',
    streamUsage: protocol === 'openai',
    temperature: protocol === 'openai' && !isOpenAi,
    cache: protocol === 'anthropic',
    thinking: 'off',
    stream: hostname !== 'api.groq.com',
  };
}

export function outputLimit(prompt: ModelPrompt, dialect: EndpointDialect): number {
  return Math.min(prompt.maxOutputTokens, dialect.outputLimit ?? Infinity);
}

/** The dialect to try after an error, or undefined when changing the request would not help. */
export function nextDialect(
  dialect: EndpointDialect,
  failure: AttemptError,
  { protocol }: Endpoint,
  prompt: ModelPrompt,
): EndpointDialect | undefined {
  const mentions = (pattern: RegExp) => pattern.test(failure.serverText);
  const canLowerLimit = outputLimit(prompt, dialect) > FALLBACK_OUTPUT_TOKENS;
  const withLowerLimit = canLowerLimit ? { ...dialect, outputLimit: FALLBACK_OUTPUT_TOKENS } : undefined;

  // Some servers count the output limit against the context window, so a shorter prompt alone would never fit.
  const { code } = classifyError(failure);
  if (code === 'model-context')
    return mentions(/max_\w*tokens|in the (?:completion|output)|per minute/) ? withLowerLimit : undefined;

  const { status = 0 } = failure.detail;
  const invalid = code === 'model-rejected' && (status === 400 || status === 422);
  if (!invalid && code !== 'model-server' && status !== 404) return undefined;

  if (mentions(/max_(?:completion_)?tokens/)) {
    const unknownField = mentions(/unsupported|not supported|unrecogni[sz]ed|unknown|not permitted|instead/i);
    if (unknownField && protocol === 'openai' && dialect.limitField === 'max_tokens') {
      return { ...dialect, limitField: 'max_completion_tokens' };
    }
    if (withLowerLimit) return withLowerLimit;
  }
  if (dialect.streamUsage && mentions(/stream_options|include_usage/)) return { ...dialect, streamUsage: false };
  if (dialect.stream && protocol === 'openai' && mentions(/streaming/i) && prompt.schema && dialect.format !== 'text') {
    return { ...dialect, stream: false };
  }
  if (dialect.thinking !== 'default' && mentions(/reasoning|thinking|effort/i)) {
    return { ...dialect, thinking: dialect.thinking === 'off' ? 'low' : 'default' };
  }
  if (dialect.temperature && mentions(/temperature/i)) return { ...dialect, temperature: false };
  if (dialect.cache && mentions(/cache_control/)) return { ...dialect, cache: false };

  // Many servers reject a response format without naming it, so blame it for any otherwise unexplained 400 or 422.
  const namesFormat = mentions(
    /response.format|output.(?:config|format)|schema|structured|grammar|json.(?:mode|object)/i,
  );
  if (!prompt.schema || dialect.format === 'text' || !(namesFormat || invalid)) return undefined;
  if (dialect.format === 'schema' && protocol === 'openai') return { ...dialect, format: 'json' };
  // The last try after an unexplained refusal is the plainest request.
  return { ...dialect, format: 'text', thinking: namesFormat ? dialect.thinking : 'default' };
}
