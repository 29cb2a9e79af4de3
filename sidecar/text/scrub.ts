import { withoutPrivate } from './private-text';
import type { Found } from './secrets/found';
import { withoutKnownKeys } from './secrets/key-formats';
import { passwordsInAddresses, passwordsInCommands, passwordsInInput } from './secrets/logins';
import { namedValue } from './secrets/named-values';
import { secretNames } from './secrets/names';
import { valueBefore, valuesAfter, valuesBelow } from './secrets/nearby-values';
import { REDACTED } from './secrets/non-secrets';

/** Removing one credential can lay bare the edge of another, so a text that changed is gone over again. */
const MAX_PASSES = 8;
const FINDERS = [passwordsInAddresses, passwordsInCommands, passwordsInInput, valuesOfNames];

/**
 * Replaces each credential with `[redacted]` and private text with `[private]`, and leaves the words around them.
 * Scrubbing twice changes nothing more, and the time taken is linear in the length of the text.
 */
export function scrub(text: string): string {
  return scrubAndReport(text, () => undefined);
}

/** Like `scrub`. `onSecret` is given each secret that only its context shows, which could be repeated without it. */
export function scrubAndReport(text: string, onSecret: (secret: string) => void): string {
  let current = withoutPrivate(text);
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = FINDERS.reduce((rest, find) => redact(rest, find(rest), onSecret), withoutKnownKeys(current));
    if (next === current) break;
    current = next;
  }
  return current;
}

function valuesOfNames(text: string): Found[] {
  const found: Found[] = [];
  let redactedUpTo = 0;
  /** For each kind of name, so that a run of names does not have the same words judged over and over. */
  const searchedUpTo = new Map<string, number>();
  for (const name of secretNames(text)) {
    if (name.start < redactedUpTo) continue;
    const value = namedValue(text, name);
    if (value === 'settled') continue;
    if (value) {
      found.push(value);
      redactedUpTo = value.end;
      continue;
    }
    const after = valuesAfter(text, name, searchedUpTo.get(name.kind) ?? 0);
    searchedUpTo.set(name.kind, after.end);
    found.push(...after.found, ...valuesBelow(text, name), ...[valueBefore(text, name) ?? []].flat());
  }
  return found;
}

function redact(text: string, secrets: Found[], onSecret: (secret: string) => void): string {
  let kept = '';
  let copiedUpTo = 0;
  for (const { start, end } of secrets.sort((a, b) => a.start - b.start)) {
    onSecret(text.slice(start, end));
    if (start >= copiedUpTo) kept += text.slice(copiedUpTo, start) + REDACTED;
    copiedUpTo = Math.max(copiedUpTo, end);
  }
  return kept + text.slice(copiedUpTo);
}
