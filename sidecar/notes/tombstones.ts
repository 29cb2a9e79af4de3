/**
 * Tombstones keep a forgotten note's statement from being filed again, without keeping its text. Name hashes are stored
 * and synced, so `handleOf` must keep giving the same results.
 */

import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { sha256 } from '../system/ids';
import { handleOf } from './note-text';
import { encodeSketch, sketchOf } from './sketch';

const UNIQUE_ID_CHARS = 16;

/** What is left of a forgotten note. Both lists are sorted. */
export interface Tombstone {
  id: string;
  sketches: string[];
  messages: string[];
}

export const nameHash = (name: string) => sha256(`forgotten ${handleOf(name)}`);
/** A long message id is globally unique and survives a fork. A short one needs its conversation's id as a prefix. */
export const messageKeysOf = (sources: NoteSource[]) =>
  sources.flatMap(({ conversation, messages }) =>
    messages.map((id) => (id.length >= UNIQUE_ID_CHARS ? id : `${conversation} ${id}`)),
  );

export function addTombstone(store: Store, id: string, name: string, bodies: string[], sources: NoteSource[]): void {
  const sketches = [...new Set(bodies)].map((body) => encodeSketch(sketchOf(body)));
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

export function isForgottenId(store: Store, id: string): boolean {
  return store.count('SELECT count(*) FROM tombstones WHERE id = ?', [id]) > 0;
}
