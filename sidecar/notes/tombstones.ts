/**
 * Tombstones keep a forgotten note from being filed again, without keeping its text. Name hashes and sketches are
 * stored and synced, so `handleOf`, `terms` and `sketch` must keep giving the same results.
 */

import { createHash } from 'node:crypto';
import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { sha256 } from '../system/ids';
import { terms } from '../text/words';
import { handleOf } from './note-text';

const SKETCH_BYTES = 64;
const UNIQUE_ID_CHARS = 16;
/** How similar a text must be to count as a forgotten note: in general, and when it cites the same messages. */
const MIN_SIMILARITY = 0.8;
const MIN_SIMILARITY_SAME_TURNS = 0.3;

interface SourcedText {
  body: string;
  sources: NoteSource[];
}

/** What is left of a forgotten note. Both lists are sorted. */
export interface Tombstone {
  id: string;
  sketches: string[];
  messages: string[];
}

export const nameHash = (name: string) => sha256(`forgotten ${handleOf(name)}`);
/** A long message id is globally unique and survives a fork. A short one needs its conversation's id as a prefix. */
const messageKeysOf = (sources: NoteSource[]) =>
  sources.flatMap(({ conversation, messages }) =>
    messages.map((id) => (id.length >= UNIQUE_ID_CHARS ? id : `${conversation} ${id}`)),
  );

/**
 * A MinHash of a text's terms, cut to one byte for each hash. It estimates how similar two texts are, and is too coarse
 * to reveal any word.
 */
function sketch(text: string): Buffer {
  const lowest = new Uint32Array(SKETCH_BYTES).fill(0xffffffff);
  const found = terms(text);
  for (const term of new Set(found.length > 0 ? found : [text])) {
    const hashes = createHash('shake128', { outputLength: SKETCH_BYTES * 4 })
      .update(term)
      .digest();
    lowest.forEach((low, index) => (lowest[index] = Math.min(low, hashes.readUInt32LE(index * 4))));
  }
  return Buffer.from(Array.from(lowest, (low) => low & 0xff));
}

function similarity(a: Buffer, b: Buffer): number {
  return a.filter((byte, index) => byte === b[index]).length / SKETCH_BYTES;
}

export function addTombstone(store: Store, id: string, name: string, bodies: string[], sources: NoteSource[]): void {
  const sketches = [...new Set(bodies)].map((body) => sketch(body).toString('base64'));
  mergeTombstone(store, nameHash(name), { id, sketches, messages: messageKeysOf(sources) });
}

/** Saves a tombstone, merged with any stored one of the same id. */
export function mergeTombstone(store: Store, hash: string, { id, sketches, messages }: Tombstone): void {
  const existing = tombstonesOf(store, hash).find((other) => other.id === id);
  store.run('INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, ?)', [
    id,
    hash,
    union(sketches, existing?.sketches).join(' '),
    JSON.stringify(union(messages, existing?.messages)),
  ]);
}

/** One for each time that a note of this name was forgotten, in order of id. */
export function tombstonesOf(store: Store, hash: string): Tombstone[] {
  const sql = 'SELECT id, sketches, messages FROM tombstones WHERE name_hash = ? ORDER BY id';
  return store.all<Record<keyof Tombstone, string>>(sql, [hash]).map(({ id, sketches, messages }) => ({
    id,
    sketches: sketches.split(' ').filter(Boolean),
    messages: JSON.parse(messages) as string[],
  }));
}

/** Sorted, without repeats. */
export function union(a: readonly string[], b: readonly string[] = []): string[] {
  return [...new Set([...a, ...b])].sort();
}

/** Whether a tombstone is that of a note, which another store may hold under another id. */
export function isTombstoneOf({ id, sketches }: Tombstone, note: string, bodies: string[]): boolean {
  return id === note || bodies.some((body) => sketches.includes(sketch(body).toString('base64')));
}

export function isForgottenId(store: Store, id: string): boolean {
  return store.count('SELECT count(*) FROM tombstones WHERE id = ?', [id]) > 0;
}

export function isForgottenName(store: Store, name: string): boolean {
  return store.count('SELECT count(*) FROM tombstones WHERE name_hash = ?', [nameHash(name)]) > 0;
}

/** True when a note says what a forgotten one said, under any name. */
export function matchesForgottenNote(store: Store, { body, sources }: SourcedText): boolean {
  const tombstones = store.all<{ sketches: string; messages: string }>('SELECT sketches, messages FROM tombstones');
  if (tombstones.length === 0) return false;
  const bodySketch = sketch(body);
  const cited = new Set(messageKeysOf(sources));
  return tombstones.some(({ sketches, messages }) => {
    const sameTurns = (JSON.parse(messages) as string[]).some((message) => cited.has(message));
    const threshold = sameTurns ? MIN_SIMILARITY_SAME_TURNS : MIN_SIMILARITY;
    return sketches.split(' ').some((other) => similarity(bodySketch, Buffer.from(other, 'base64')) >= threshold);
  });
}

/** Removes the sentences that repeat a forgotten note, so that its words do not return as another note's cues. */
export function withoutForgotten(store: Store, texts: string[], sources: NoteSource[]): string[] {
  if (store.count('SELECT count(*) FROM tombstones') === 0) return texts;
  const sentences = texts.flatMap((text) => text.split(/\n|(?<=[.!?])\s/));
  return sentences.filter((body) => !matchesForgottenNote(store, { body, sources }));
}
