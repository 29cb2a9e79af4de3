import { conversationInfo, titleOf, type Conversation } from '../conversations/catalogue';
import { markDeleted } from '../conversations/tombstones';
import type { Privacy } from '../conversations/privacy';
import { eraseEverywhere } from '../library/forget';
import type { Memory } from '../memory/memory';
import type { Deletion } from '../protocol/history';
import type { NoteSource } from '../protocol/notes';

/** Erases our copy of a conversation, its title and its recalls, from every snapshot and journal too. */
export function deleteConversation(
  memory: Memory,
  privacy: Privacy,
  conversation: Conversation,
  { forgetNotes, dryRun }: { forgetNotes: boolean; dryRun: boolean },
): Deletion {
  const { store, catalogue, ledger, erasureListeners } = memory;
  const { key } = conversation;
  const notes = notesOnlyFrom(memory, conversation);
  const forks = catalogue.forksOf(key);
  const deletion = {
    conversation: conversationInfo(conversation, ledger.owed().has(key)),
    notes: notes.flatMap(({ name, shown }) => (shown ? name : [])),
    forgotten: forgetNotes && !dryRun,
    sharedWith: forks.map(titleOf),
  };
  if (dryRun) return deletion;

  // Forks become private, or deleting this conversation would expose the turns that they share with it.
  for (const fork of conversation.private ? forks : []) privacy.mark(catalogue, fork.key, true);
  store.erase(() => {
    // If the log cannot be purged the conversation stays, so that deleting can be tried again.
    for (const listener of erasureListeners) listener.conversationWithdrawn?.(memory.id, conversation);
    markDeleted(store, key);
    for (const { name } of forgetNotes ? notes : []) eraseEverywhere(memory, name);
  });
  catalogue.text?.remove(key);
  return deletion;
}

/** Removes any text that a crash in the middle of a deletion left behind. */
export function finishDeletions({ store, catalogue }: Memory): void {
  const keys = store.all<{ key: string }>(
    'SELECT key FROM deleted_conversations WHERE key NOT IN (SELECT key FROM conversations)',
  );
  for (const { key } of keys) catalogue.text?.remove(key);
}

/** The notes whose every version the walker filed from this conversation. `shown` is false for one that a redo withdrew. */
function notesOnlyFrom({ store }: Memory, { id, key, path }: Conversation): { name: string; shown: boolean }[] {
  const rows = store.all<{ name: string; shown: number; author: string; sources: string; elsewhere: number }>(
    `SELECT name, notes.version IS NOT NULL AS shown, author, sources,
       EXISTS (SELECT 1 FROM walks WHERE id = walk AND conversation != ?2) AS elsewhere
     FROM versions JOIN notes ON notes.id = note
     WHERE note IN (SELECT note FROM versions WHERE instr(sources, ?1)) ORDER BY handle`,
    [JSON.stringify(id), key],
  );
  // Plain transcripts can share an id, and even a path.
  const isThisConversation = (source: NoteSource) =>
    source.conversation === id && (!key.startsWith('plain:') || (source.path ?? null) === path);
  const withOtherSources = rows.filter(({ author, sources, elsewhere }) => {
    const all = JSON.parse(sources) as NoteSource[];
    return author !== 'walker' || elsewhere === 1 || all.length === 0 || !all.every(isThisConversation);
  });
  const notes = new Map(rows.map(({ name, shown }) => [name, { name, shown: shown === 1 }]));
  for (const { name } of withOtherSources) notes.delete(name);
  return [...notes.values()];
}
