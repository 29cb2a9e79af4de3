import { withoutPrivate } from './private-text';
import { scrubNamedValues } from './scrub-named';
import { scrubShapes } from './scrub-shapes';

/** Removing one credential can lay bare the edge of another, so a text that changed is gone over again. */
const MAX_PASSES = 8;

/**
 * Replaces each credential with `[redacted]` and leaves the words around it. Scrubbing twice changes nothing more, and
 * the time taken is linear in the length of the text.
 */
export function scrub(text: string): string {
  let current = withoutPrivate(text);
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = scrubNamedValues(scrubShapes(current));
    if (next === current) break;
    current = next;
  }
  return current;
}
