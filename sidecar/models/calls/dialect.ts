import * as z from 'zod';
import type { Endpoint, Prompt } from './exchange';
import { diagnose } from './explain';
import type { Fault } from './fault';

/** The optional parts of a protocol that one endpoint takes. It is learnt from what the endpoint refuses. */
export const Dialect = z.object({
  format: z.enum(['schema', 'json', 'text']),
  limitField: z.enum(['max_tokens', 'max_completion_tokens']),
  /** The most output that may be asked for, once a larger figure was refused. */
  outputLimit: z.number().optional(),
  streamUsage: z.boolean(),
  temperature: z.boolean(),
  cache: z.boolean(),
});
export type Dialect = z.infer<typeof Dialect>;

const MODEST_OUTPUT_TOKENS = 4096;

export function firstDialect({ protocol, baseUrl }: Pick<Endpoint, 'protocol' | 'baseUrl'>): Dialect {
  const { hostname } = new URL(baseUrl);
  const isOpenAi = hostname === 'api.openai.com';
  return {
    format: hostname === 'api.deepseek.com' ? 'json' : 'schema',
    limitField: isOpenAi ? 'max_completion_tokens' : 'max_tokens',
    streamUsage: protocol === 'openai',
    temperature: protocol === 'openai' && !isOpenAi,
    cache: protocol === 'anthropic',
  };
}

export function outputLimit(prompt: Prompt, dialect: Dialect): number {
  return Math.min(prompt.maxOutputTokens, dialect.outputLimit ?? Infinity);
}

/** The dialect to try after a refusal, or undefined when asking in another way would not help. */
export function nextDialect(
  dialect: Dialect,
  fault: Fault,
  { protocol }: Endpoint,
  prompt: Prompt,
): Dialect | undefined {
  const names = (pattern: RegExp) => pattern.test(fault.words);
  const canAskLess = outputLimit(prompt, dialect) > MODEST_OUTPUT_TOKENS;
  const askingLess = canAskLess ? { ...dialect, outputLimit: MODEST_OUTPUT_TOKENS } : undefined;

  // Some servers count the output limit as part of the request, and no smaller piece would then fit.
  const { code } = diagnose(fault);
  if (code === 'model-context')
    return names(/max_\w*tokens|in the (?:completion|output)|per minute/) ? askingLess : undefined;

  const { status = 0 } = fault.detail;
  const invalid = code === 'model-rejected' && (status === 400 || status === 422);
  if (!invalid && code !== 'model-server' && status !== 404) return undefined;

  if (names(/max_(?:completion_)?tokens/)) {
    const unknownField = names(/unsupported|not supported|unrecogni[sz]ed|unknown|not permitted|instead/i);
    if (unknownField && protocol === 'openai' && dialect.limitField === 'max_tokens') {
      return { ...dialect, limitField: 'max_completion_tokens' };
    }
    if (askingLess) return askingLess;
  }
  if (dialect.streamUsage && names(/stream_options|include_usage/)) return { ...dialect, streamUsage: false };
  if (dialect.temperature && names(/temperature/i)) return { ...dialect, temperature: false };
  if (dialect.cache && names(/cache_control/)) return { ...dialect, cache: false };

  // Many servers refuse a format without naming it, so it is the suspect whenever nothing else is.
  const suspect = names(/response.format|output.(?:config|format)|schema|structured|grammar|json.(?:mode|object)/i);
  if (!prompt.schema || dialect.format === 'text' || !(suspect || invalid)) return undefined;
  return { ...dialect, format: dialect.format === 'schema' && protocol === 'openai' ? 'json' : 'text' };
}
