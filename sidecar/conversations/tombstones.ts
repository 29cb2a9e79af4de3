/** Records deleted conversations and their messages, so that no later import brings them back. */
import { SOURCES } from '../protocol/kinds';
import type { ConversationRef } from '../protocol/recall';
import type { Store } from '../store/store';
import { titleFrom } from '../transcripts/draft';
import type { Transcript } from '../transcripts/transcript';

export function isDeleted(store: Store, key: string): boolean {
  return store.count('SELECT 1 FROM deleted_conversations WHERE key = ?', [key]) > 0;
}

/** Checks the id under every source, because it stays the same through the gateway and when continued in `@waymark`. */
export function wasDeleted(store: Store, { source, id }: ConversationRef): boolean {
  return source !== 'plain' && SOURCES.some((one) => isDeleted(store, `${one}:${id}`));
}

/** Removes a conversation from the catalogue permanently. The ledger keeps its marks, which hold no text. */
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

/** Records messages that were never stored, so that a fork does not bring them in either. */
export function barMessages(store: Store, conversation: string, messages: readonly { key: string }[]): void {
  const keys = JSON.stringify(messages.map(({ key }) => key));
  store.run('INSERT OR IGNORE INTO deleted_messages SELECT value, ?, 0 FROM json_each(?)', [conversation, keys]);
}

/**
 * The part of a transcript that may be stored: nothing of a deleted conversation, and only the new turns of a later
 * fork of one. `key` is the key that it would be stored under.
 */
export function withoutDeleted(store: Store, transcript: Transcript, key: string): Transcript | undefined {
  const anyDeleted = 'SELECT 1 FROM deleted_conversations UNION ALL SELECT 1 FROM deleted_messages LIMIT 1';
  if (store.count(anyDeleted) === 0) return transcript;
  const stored = store.count('SELECT 1 FROM conversations WHERE key = ?', [key]) > 0;
  if (isDeleted(store, key) || (!stored && wasDeleted(store, transcript))) return undefined;
  const { messages, source, compacted } = transcript;
  const deletedMessages = store.all<{ key: string; conversation: string; last: number; stillStored: number }>(
    `SELECT key, conversation, last, EXISTS (SELECT 1 FROM messages WHERE key = gone.key) AS stillStored
     FROM deleted_messages AS gone WHERE key IN (SELECT value FROM json_each(?))`,
    [JSON.stringify(messages.map((message) => message.key))],
  );
  if (deletedMessages.length === 0) return transcript;

  // Unrelated plain transcripts that open alike share message keys, so apply the last-message rule of `storedKeyOf`.
  if (source === 'plain') {
    const same = deletedMessages.some(
      (one) => one.conversation.startsWith('plain:') && (one.last === 1 || one.key === messages.at(-1)?.key),
    );
    return same && !stored ? undefined : transcript;
  }
  const gone = new Set(deletedMessages.flatMap((one) => (one.stillStored ? [] : one.key)));
  const withoutRemoved = (some: Transcript['messages']) => some.filter((message) => !gone.has(message.key));
  const title = titleFrom(withoutRemoved(messages));
  if (title === undefined) return undefined;
  return {
    ...transcript,
    title,
    messages: withoutRemoved(messages),
    compacted: withoutRemoved(messages.slice(0, compacted)).length,
  };
}
