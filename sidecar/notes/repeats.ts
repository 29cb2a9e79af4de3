/** Finds the note that a new text only repeats, so that no other name brings back or doubles a statement. */

import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';
import { findNote, noteById, notesWhere } from './note-storage';
import { NAME_LIMIT_CHARS, sameWords } from './note-text';
import { changesValue, countAgreed, includes, sameStatement, statementOf, type Statement } from './statement';

/** A note is no twin of a much longer one that happens to contain its words. */
const MIN_TWIN_SIZE_RATIO = 0.4;
/** The share of the shorter text that two accounts of the same messages must agree on. */
const MIN_RETOLD_SHARE = 0.5;

/** True when `kept` says all that `dropped` does, and not much else. */
export function makesRedundant(kept: string, dropped: string): boolean {
  const [whole, part] = [statementOf(kept), statementOf(dropped)];
  if (sameWords(kept, dropped) || sameStatement(whole, part)) return true;
  return includes(whole, part) && part.size >= Math.max(2, whole.size * MIN_TWIN_SIZE_RATIO);
}

export function saysTheSame(a: string, b: string): boolean {
  return sameWords(a, b) || sameStatement(statementOf(a), statementOf(b));
}

/** The rejected note that states the same as `body`, if there is one. */
export function findRejected(store: Store, body: string): Note | undefined {
  const rejected = notesWhere(
    store,
    `versions.id IN (SELECT id FROM versions WHERE state = 'rejected' AND kind != 'episode')`,
  );
  return rejected.find((note) => saysTheSame(note.body, body));
}

/**
 * The name to file a new statement under. A note that was rejected or put away on purpose outranks whatever is added
 * to it, so it keeps its name and the statement gets a numbered one.
 */
export function openName(store: Store, name: string, isClosed: (note: Note) => boolean): string {
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name.slice(0, NAME_LIMIT_CHARS - `-${number}`.length)}-${number}`;
    const note = findNote(store, candidate);
    if (!note || note.state === 'active' || !isClosed(note)) return candidate;
  }
}

/**
 * The note that the walker once filed from these messages, and that `body` tells again in whatever words. `version` is
 * what it filed then, which a redo may have withdrawn.
 */
export function findRetold(
  store: Store,
  body: string,
  messageKeys: readonly string[],
): { note: Note; version: string } | undefined {
  const filed = store.all<{ id: string; note: string; body: string }>(
    `SELECT id, note, body FROM versions
     WHERE said IN (SELECT value FROM json_each(?)) AND author = 'walker' AND state = 'active' AND kind != 'episode'
     ORDER BY id`,
    [JSON.stringify(messageKeys)],
  );
  const told = statementOf(body);
  const [closest] = filed
    .map((version) => ({ ...version, closeness: closeness(told, statementOf(version.body)) }))
    .sort((a, b) => b.closeness - a.closeness);
  const note = closest && closest.closeness > 0 ? noteById(store, closest.note) : undefined;
  return closest && note && { note, version: closest.id };
}

/** The share of all their claims that two accounts agree on, or 0 if `a` does not retell `b`. */
function closeness(a: Statement, b: Statement): number {
  const agreed = countAgreed(a, b);
  const shorter = Math.min(a.size, b.size);
  const values = [...b].filter(([, { value }]) => value);
  const keepsValue = values.length === 0 || values.some(([term]) => a.has(term));
  const enough = agreed >= Math.max(Math.min(2, shorter), shorter * MIN_RETOLD_SHARE, 1);
  return enough && keepsValue && !changesValue(a, b) ? agreed / (a.size + b.size - agreed) : 0;
}
