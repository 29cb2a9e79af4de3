/**
 * The conversations that an earlier release stored are read again, once. This tracks how far each has got, and which of
 * the messages that were found no distiller has yet seen.
 */
import type { Store } from '../store/store';
import type { Message } from '../transcripts/transcript';
import { isProgramPrompt } from '../transcripts/voice';

/** `unavailable` means that the transcript was not found. A scan may still find it elsewhere. */
export type RereadState = 'due' | 'unavailable' | 'read';

/** `words` are the plans, answers and comments that a model has not been shown. `all` adds what only the extractor uses. */
export type MissedKind = 'words' | 'all';

const UNDISTILLED = `(words OR ?1 = 'all') AND NOT EXISTS (
    SELECT 1 FROM ledger JOIN walks ON walks.id = ledger.walk WHERE ledger.message = missed.key AND walks.at >= missed.at)
  AND missed.key NOT IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))`;

export function rereadsIn(store: Store, state: RereadState): string[] {
  const sql = 'SELECT key FROM rereads JOIN conversations USING (key) WHERE state = ? ORDER BY first_at';
  return store.all<{ key: string }>(sql, [state]).map(({ key }) => key);
}

export function awaitsReread(store: Store, conversation: string): boolean {
  return store.count(`SELECT 1 FROM rereads WHERE key = ? AND state != 'read'`, [conversation]) > 0;
}

/** Call it as a transcript is saved, with the messages that changed and the keys that were stored `before`. */
export function recordReread(store: Store, conversation: string, changed: Message[], before: string[]): void {
  if (!awaitsReread(store, conversation)) return;
  store.run(`UPDATE rereads SET state = 'read' WHERE key = ?`, [conversation]);
  const known = new Set(before);
  for (const message of changed) {
    const { key, call, voices } = message;
    const isNew = !known.has(key);
    const gained = isNew || call?.error !== undefined || voices?.some(({ voice }) => voice === 'assistant');
    if (!gained || isProgramPrompt(message)) continue;
    // A message with no mark is owed in the usual way.
    store.run('INSERT OR IGNORE INTO missed SELECT ?1, ?2, ?3 WHERE EXISTS (SELECT 1 FROM ledger WHERE message = ?1)', [
      key,
      isNew && (call === undefined || call.shown !== undefined),
      new Date().toISOString(),
    ]);
  }
}

/** The conversations with missed messages that have not been distilled since. */
export function conversationsWithMissed(store: Store, kind: MissedKind): Set<string> {
  const sql = `SELECT DISTINCT conversation FROM missed JOIN messages USING (key) WHERE ${UNDISTILLED}`;
  return new Set(store.all<{ conversation: string }>(sql, [kind]).map(({ conversation }) => conversation));
}

/** The keys of all the messages in the turns that hold such a message. */
export function turnsWithMissed(store: Store, messages: readonly Message[], kind: MissedKind): Set<string> {
  const sql = `SELECT key FROM missed WHERE key IN (SELECT value FROM json_each(?2)) AND ${UNDISTILLED}`;
  const rows = store.all<{ key: string }>(sql, [kind, JSON.stringify(messages.map(({ key }) => key))]);
  const missed = new Set(rows.map(({ key }) => key));
  const turns: string[][] = [];
  for (const { role, key } of messages) {
    if (role === 'user' || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(key);
  }
  return new Set(turns.filter((keys) => keys.some((key) => missed.has(key))).flat());
}
