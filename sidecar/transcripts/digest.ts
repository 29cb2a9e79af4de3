import { createHash } from 'node:crypto';

/** 128 bits of the SHA-256 of some parts. Keys and ids are made with it, so a change here makes every turn owed again. */
export function digest(...parts: string[]): string {
  const framed = parts.map((part) => `${part.length}:${part}`).join('');
  return createHash('sha256').update(framed).digest('hex').slice(0, 32);
}
