import { createHash } from 'node:crypto';

/** 128 bits of the SHA-256 of some parts. Keys and ids are made with it, so a change here makes every turn owed again. */
export function digest(...parts: string[]): string {
  const framed = parts.map((part) => `${part.length}:${part}`).join('');
  return createHash('sha256').update(framed).digest('hex').slice(0, 32);
}

/** Such an id is unique everywhere. Any other may recur in another conversation. */
export function isUuid(id: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);
}
