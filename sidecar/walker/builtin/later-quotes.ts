/** A note that later words may have changed carries those words, in its body and its description, so it is never given alone. */

import { shorten } from '../../text/shorten';
import { MAX_STATEMENT_CHARS } from './statements';

const LATER = ' The user later said, which may change this: ';
const MAX_QUOTES = 3;
const MIN_QUOTE_CHARS = 90;

/** A note's body without the later words that were added to it. */
export function originalOf(body: string): string {
  return body.split(LATER)[0] ?? body;
}

export function withLaterWords(body: string, said: string): string {
  const [original = '', ...quotes] = body.split(LATER);
  return [original, ...[...new Set([...quotes, `"${said}"`])].slice(-MAX_QUOTES)].join(LATER);
}

/** The whole statement on one line, with the latest words that question it. */
export function descriptionOf(body: string): string {
  const [original = '', ...quotes] = body.replace(/\s+/g, ' ').split(LATER);
  const quote = quotes.at(-1);
  if (quote === undefined) return original;
  const later = shorten(` Later: ${quote}`, Math.max(MIN_QUOTE_CHARS, MAX_STATEMENT_CHARS - original.length));
  return shorten(original, MAX_STATEMENT_CHARS - later.length) + later;
}
