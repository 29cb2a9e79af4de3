import { createHash } from 'node:crypto';

/** A 128-bit hash of some strings. Message keys are made with it, so any change here makes every turn owed again. */
export function digest(...parts: string[]): string {
  const framed = parts.map((part) => `${part.length}:${part}`).join('');
  return createHash('sha256').update(framed).digest('hex').slice(0, 32);
}

/** A UUID is globally unique. Any other id may recur in another conversation. */
export function isUuid(id: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);
}
