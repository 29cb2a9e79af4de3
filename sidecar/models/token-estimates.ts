/** Runs that tokenizers treat alike: a word, capitals, digits, punctuation, blanks, or any other one character. */
const RUN = / ?[A-Z]?[a-z]+| ?[A-Z]+|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}|\s+|[^]/gu;

function runTokens(run: string): number {
  const code = run.codePointAt(run.length > 2 ? run.length - 1 : 0) ?? 0;
  if (code > 0xffff) return 2;
  if (code > 0x7ff) return run.length;
  if (code > 0x7f) return run.length / 2;
  if (run.trim() === '') return Math.ceil(run.length / 8);
  if (!/[a-z]/i.test(run)) return 1;
  const isWord = run.length <= 16 && code >= 0x61;
  return Math.max(1, run.length / (isWord ? 6.5 : 2.5));
}

/** Estimates a text's token count without the model's tokenizer. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [run] of text.matchAll(RUN)) tokens += runTokens(run);
  return Math.ceil(tokens);
}

/**
 * A high estimate, for staying within a limit. It allows for tokenizers that spend a token on each digit, and nearly
 * one on each byte of non-ASCII text.
 */
export function tokenCeiling(text: string): number {
  const digits = text.length - text.replace(/\d/g, '').length;
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(estimateTokens(text) * 1.1 + digits * 0.67 + extraBytes * 0.7);
}
