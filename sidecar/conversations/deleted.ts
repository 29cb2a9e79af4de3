import { SOURCES } from '../protocol/kinds';
import type { ConversationRef } from '../protocol/recall';
import type { Store } from '../store/store';
import { titleFrom } from '../transcripts/draft';
import type { Transcript } from '../transcripts/transcript';

export function isDeleted(store: Store, key: string): boolean {
  return store.count('SELECT 1 FROM deleted_conversations WHERE key = ?', [key]) > 0;
}

/** An agent's conversation keeps its id when it passes through the gateway or is continued in `@waymark`. */
export function wasDeleted(store: Store, { source, id }: ConversationRef): boolean {
  return source !== 'plain' && SOURCES.some((one) => isDeleted(store, `${one}:${id}`));
}

/** Takes a conversation out of the catalogue for good. The ledger keeps its marks, which hold no words. */
export function markDeleted(store: Store, key: string): void {
  store.transact(() => {
    store.run('INSERT OR IGNORE INTO deleted_conversations VALUES (?, ?)', [key, new Date().toISOString()]);
    store.run(
      `INSERT OR IGNORE INTO deleted_messages
       SELECT key, conversation, position = max(position) OVER () FROM messages WHERE conversation = ?`,
      [key],
    );
    for (const table of ['messages', 'notices', 'transcripts'])
      store.run(`DELETE FROM ${table} WHERE conversation = ?`, [key]);
    store.run('DELETE FROM conversations WHERE key = ?', [key]);
  });
}

/**
 * What may be stored of a transcript: nothing of a deleted conversation, and of a later fork of one only its own turns.
 * `key` is the one that it would be stored under.
 */
export function undeleted(store: Store, transcript: Transcript, key: string): Transcript | undefined {
  if (store.count('SELECT 1 FROM deleted_conversations LIMIT 1') === 0) return transcript;
  const stored = store.count('SELECT 1 FROM conversations WHERE key = ?', [key]) > 0;
  if (isDeleted(store, key) || (!stored && wasDeleted(store, transcript))) return undefined;
  const { messages, source, compacted } = transcript;
  const repeats = store.all<{ key: string; conversation: string; last: number; held: number }>(
    `SELECT key, conversation, last, EXISTS (SELECT 1 FROM messages WHERE key = gone.key) AS held
     FROM deleted_messages AS gone WHERE key IN (SELECT value FROM json_each(?))`,
    [JSON.stringify(messages.map((message) => message.key))],
  );
  if (repeats.length === 0) return transcript;

  // Two plain transcripts that merely open alike share a key, so they are told apart as namesakes are.
  if (source === 'plain') {
    const same = repeats.some(
      (one) => one.conversation.startsWith('plain:') && (one.last === 1 || one.key === messages.at(-1)?.key),
    );
    return same && !stored ? undefined : transcript;
  }
  const gone = new Set(repeats.flatMap((one) => (one.held ? [] : one.key)));
  const kept = (some: Transcript['messages']) => some.filter((message) => !gone.has(message.key));
  const title = titleFrom(kept(messages));
  if (title === undefined) return undefined;
  return { ...transcript, title, messages: kept(messages), compacted: kept(messages.slice(0, compacted)).length };
}
