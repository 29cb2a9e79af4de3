import { tokenCeiling } from '../../models/token-estimates';
import { INSTRUCTIONS } from './system-prompt';

/** The most that a prompt may hold besides the new turns. */
const OVERHEAD_TOKENS = 3000;
/** Reserved for the reply's schema, the closing line, a reminder, the outer tags and the chat template. */
const FRAME_TOKENS = 600;
/** Models overlook things in a long input, and a failed call loses all of it, so a large window is not filled. */
const MAX_TURN_CHARS = 48_000;
export const MAX_OUTPUT_TOKENS = 8192;
/** Typical of code and logs. Denser text is caught when the prompt is checked against the window. */
const CHARS_PER_TOKEN = 3;

/** How a model's context window is divided. */
export interface TokenBudget {
  /** For related notes and background together. */
  extraTokens: number;
  turnChars: number;
  /** The limit on a reply, thinking included. */
  outputTokens: number;
}

export function tokenBudgetFor(contextTokens: number): TokenBudget {
  const fixed = tokenCeiling(INSTRUCTIONS) + FRAME_TOKENS;
  const outputTokens = Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens / 5));
  const free = Math.max(0, contextTokens - fixed - outputTokens);
  const extraTokens = Math.min(OVERHEAD_TOKENS - fixed, Math.floor(free / 3));
  const turnChars = Math.min(MAX_TURN_CHARS, Math.max(500, (free - extraTokens) * CHARS_PER_TOKEN));
  return { extraTokens, turnChars, outputTokens };
}
