import { createHash } from 'node:crypto';
import { blocksOf } from '../gateway/client';

const CHARS_PER_TOKEN = 4;
const LEAST_TOKENS = 1024;
const LIFE_MS = 5 * 60_000;
const LOOK_BACK_BLOCKS = 20;
const OPENAI_STEP_TOKENS = 128;
/** Dollars for a million tokens. */
export const PRICES = { input: 3, cached: 0.3, written: 3.75 };

/**
 * A provider's prefix cache for one conversation, which starts cold. Anthropic's is written at breakpoints, at a premium,
 * and is read at most 20 blocks before one. OpenAI's keeps every prefix for nothing, and is read in steps of 128 tokens.
 */
export function prefixCache(wire) {
  const usedAt = new Map();
  let previous = [];

  return (body, now) => {
    let hash = '';
    let tokens = 0;
    const prefixes = blocksOf(body).map(({ text, marked }) => {
      hash = createHash('sha1').update(hash).update(text).digest('hex');
      tokens += Math.ceil(text.length / CHARS_PER_TOKEN);
      return { hash, tokens, kept: tokens >= LEAST_TOKENS && (marked || wire !== 'messages') };
    });
    const inReach = (at) => prefixes.slice(at, at + LOOK_BACK_BLOCKS).some(({ kept }) => kept);
    const found =
      prefixes.findLast((prefix, at) => now - usedAt.get(prefix.hash) <= LIFE_MS && inReach(at))?.tokens ?? 0;
    for (const prefix of prefixes) if (prefix.kept) usedAt.set(prefix.hash, now);

    const cached = wire === 'messages' ? found : found - (found % OPENAI_STEP_TOKENS);
    const written = wire === 'messages' ? (prefixes.findLast(({ kept }) => kept)?.tokens ?? 0) - cached : 0;
    const extended = previous.length === 0 || prefixes[previous.length - 1]?.hash === previous.at(-1).hash;
    previous = prefixes;
    const usd = ((tokens - cached - written) * PRICES.input + cached * PRICES.cached + written * PRICES.written) / 1e6;
    return { input: tokens, cached, written, usd, extended };
  };
}
