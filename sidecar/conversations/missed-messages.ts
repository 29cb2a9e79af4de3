import type { Store } from '../store/store';
import type { Message } from '../transcripts/transcript';

/**
 * Settles the messages that a newer reader found among those stored `before`. Each has just been added at the end. It
 * moves to its place in the file and takes the date and the marks of its neighbour, so that a filed conversation does
 * not become owed. A redo distils it with the rest.
 */
export function placeMissedMessages(
  store: Store,
  conversation: string,
  messages: readonly Message[],
  before: readonly string[],
): void {
  const known = new Set(before);
  /** The new messages that come just before each known one. */
  const missed = new Map<string, string[]>();
  let added: Message[] = [];
  let last: Message | undefined;
  for (const message of messages) {
    if (!known.has(message.key)) added.push(message);
    else {
      if (added.length > 0) missed.set(message.key, keysOf(added));
      [added, last] = [[], message];
    }
  }
  // A decision is recorded with its call's result, so it is no newer than the call.
  const decisions = added.filter(({ id }) => last?.call && id.startsWith(`${last.id}#`));
  if (last) inherit(store, conversation, keysOf(decisions), last.key);
  if (missed.size === 0) return;

  for (const [neighbour, keys] of missed) inherit(store, conversation, keys, neighbour);
  const order = [...before.flatMap((key) => [...(missed.get(key) ?? []), key]), ...keysOf(added)];
  for (const [index, key] of order.entries())
    store.run('UPDATE messages SET position = ? WHERE conversation = ? AND key = ?', [index + 1, conversation, key]);
}

const keysOf = (messages: Message[]) => messages.map(({ key }) => key);

function inherit(store: Store, conversation: string, keys: string[], neighbour: string): void {
  for (const key of keys) {
    store.run('INSERT OR IGNORE INTO ledger SELECT ?, walk FROM ledger WHERE message = ?', [key, neighbour]);
    store.run(
      `UPDATE messages SET at = (SELECT at FROM messages WHERE conversation = ?1 AND key = ?3)
       WHERE conversation = ?1 AND key = ?2`,
      [conversation, key, neighbour],
    );
  }
}
