/** A newer reader finds messages that an older one missed. They must not make a filed conversation owed. */
import { AGENTS } from '../protocol/kinds';
import type { Store } from '../store/store';
import type { Message, Transcript } from '../transcripts/transcript';
import { awaitsReread } from './rereads';

/** The keys of a conversation's stored messages, in order. */
export function storedKeys(store: Store, conversation: string): string[] {
  const sql = 'SELECT key FROM messages WHERE conversation = ? ORDER BY position';
  return store.all<{ key: string }>(sql, [conversation]).map(({ key }) => key);
}

/** The key of each new message that lies among the `stored` ones, with the key of its stored neighbour. */
export function missedMessages(
  store: Store,
  conversation: string,
  { source, messages }: Transcript,
  stored: readonly string[] = storedKeys(store, conversation),
): Map<string, string> {
  const missed = new Map<string, string>();
  // Other sources are edited by people or come a turn at a time, so whatever is new in them is really new.
  if (!AGENTS.some((agent) => agent === source)) return missed;
  const known = new Set(stored);
  let added: Message[] = [];
  let last: Message | undefined;
  for (const message of messages) {
    if (!known.has(message.key)) added.push(message);
    else {
      for (const { key } of added) missed.set(key, message.key);
      [added, last] = [[], message];
    }
  }
  // A decision is recorded with its call's result, so it is no newer than the call.
  for (const { id, key } of added) if (last?.call && id.startsWith(`${last.id}#`)) missed.set(key, last.key);
  // A last turn that an older reader saw end cannot have grown since, so a plan at its end was missed too.
  const hadEnded = () => store.count('SELECT 1 FROM conversations WHERE key = ? AND NOT replying', [conversation]) > 0;
  if (last && added.length > 0 && awaitsReread(store, conversation) && hadEnded()) {
    const nextTurn = added.findIndex(({ role }) => role === 'user');
    for (const { key } of nextTurn === -1 ? added : added.slice(0, nextTurn)) missed.set(key, last.key);
  }
  return missed;
}

/**
 * Call it once the transcript is saved, with the keys that were stored `before`. Each missed message moves to its
 * place in the file, and takes the date and the marks of its neighbour. A run can distil it later.
 */
export function placeMissedMessages(store: Store, conversation: string, transcript: Transcript, before: string[]) {
  const missed = missedMessages(store, conversation, transcript, before);
  if (missed.size === 0) return;
  const inFile = new Map(transcript.messages.map(({ key }, index) => [key, index]));
  const inStore = new Map(storedKeys(store, conversation).map((key, index) => [key, index]));
  const rank = (key: string) => inStore.get(missed.get(key) ?? key) ?? 0;
  const order = [...inStore.keys()].sort((a, b) => rank(a) - rank(b) || (inFile.get(a) ?? 0) - (inFile.get(b) ?? 0));
  for (const [index, key] of order.entries())
    store.run('UPDATE messages SET position = ? WHERE conversation = ? AND key = ?', [index + 1, conversation, key]);

  for (const [key, neighbour] of missed) {
    store.run('INSERT OR IGNORE INTO ledger SELECT ?, walk FROM ledger WHERE message = ?', [key, neighbour]);
    store.run(
      `UPDATE messages SET at = (SELECT at FROM messages WHERE conversation = ?1 AND key = ?3)
       WHERE conversation = ?1 AND key = ?2`,
      [conversation, key, neighbour],
    );
  }
}
