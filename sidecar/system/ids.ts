import { createHash, randomUUID } from 'node:crypto';

let lastTick = 0;

/** A random id. Later ids from one machine sort later, which breaks ties between versions with the same date. */
export function newId(): string {
  lastTick = Math.max(lastTick + 1, Date.now() * 1000);
  const random = randomUUID();
  return `${lastTick.toString(16).padStart(14, '0')}${random.slice(0, 6)}${random.slice(-12)}`;
}

/** Makes later ids sort after a stored one, which a clock that was ahead may have made. */
export function keepIdsAfter(id: string | undefined): void {
  const tick = /^[\da-f]{32}$/.test(id ?? '') ? parseInt(id?.slice(0, 14) ?? '', 16) : 0;
  if (tick < Number.MAX_SAFE_INTEGER / 2) lastTick = Math.max(lastTick, tick);
}

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** A short hash of a text that ignores whitespace. */
export const wordsHash = (text: string) => sha256(text.replace(/\s+/g, '')).slice(0, 16);
