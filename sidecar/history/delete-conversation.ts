import type { Conversation } from '../conversations/catalogue';
import { conversationInfo } from '../conversations/conversation-info';
import { titleOf } from '../conversations/titles';
import { markDeleted } from '../conversations/tombstones';
import type { Privacy } from '../conversations/privacy';
import { eraseEverywhere } from '../library/forget';
import type { Memory } from '../memory/memory';
import { eraseEpisodesFrom } from '../notes/erase-note';
import { watchingVersions } from '../notes/trace-finder';
import { WaymarkError } from '../protocol/errors';
import type { Deletion } from '../protocol/history';
import type { NoteSource } from '../protocol/notes';
import { eachInSlices } from '../system/time-slices';

/** Erases our copy of a conversation, its title, its episodes and its recalls, from every snapshot and journal too. */
export async function deleteConversation(
  memory: Memory,
  privacy: Privacy,
  conversation: Conversation,
  options: { forgetNotes: boolean; dryRun: boolean },
): Promise<Deletion> {
  const { store, traces } = memory;
  const deletion = await watchingVersions(store, async (citing) => {
    const everyVersion = store.scan<{ id: string; cites: number }>(
      'SELECT id, instr(sources, ?) AS cites FROM versions WHERE id > ? ORDER BY id',
      ({ id }) => id,
      [JSON.stringify(conversation.id)],
    );
    await eachInSlices(everyVersion, ({ id, cites }) => cites > 0 && citing.add(id));
    const notes = options.forgetNotes && !options.dryRun ? notesOnlyFrom(memory, conversation, citing) : [];
    return traces.before(
      notes.map(({ name }) => name),
      () => beginDeleting(memory, privacy, conversation.key, citing, options),
    );
  });
  if (!options.dryRun) await store.finishErasing();
  return deletion;
}

/** `citing` has the id of every version that names the conversation, among others. */
function beginDeleting(
  memory: Memory,
  privacy: Privacy,
  key: string,
  citing: ReadonlySet<string>,
  { forgetNotes, dryRun }: { forgetNotes: boolean; dryRun: boolean },
): Deletion {
  const { store, catalogue, ledger, erasureListeners } = memory;
  const conversation = catalogue.get(key);
  if (!conversation) throw new WaymarkError('not-found', 'That conversation has just been deleted.');
  const all = notesOnlyFrom(memory, conversation, citing);
  const notes = all.filter(({ kept }) => !kept);
  const forks = catalogue.forksOf(key);
  const deletion = {
    conversation: conversationInfo(conversation, ledger.owed().has(key)),
    notes: notes.flatMap(({ name, shown }) => (shown ? name : [])),
    forgotten: forgetNotes && !dryRun,
    kept: all.flatMap(({ name, shown, kept }) => (shown && kept ? name : [])),
    sharedWith: forks.map(titleOf),
  };
  if (dryRun) return deletion;

  // Forks become private, or deleting this conversation would expose the turns that they share with it.
  for (const fork of conversation.private ? forks : []) privacy.mark(catalogue, fork.key, true);
  memory.conversationIndex.withdraw([key]);
  store.beginErasing(() => {
    // If the log cannot be purged the conversation stays, so that deleting can be tried again.
    for (const listener of erasureListeners) listener.conversationWithdrawn?.(memory.id, conversation);
    for (const episode of eraseEpisodesFrom(store, key)) {
      for (const listener of erasureListeners) listener.noteForgotten?.(episode);
    }
    markDeleted(store, key);
    for (const { name } of forgetNotes ? notes : []) eraseEverywhere(memory, name);
    eraseCuesFrom(memory, conversation, citing);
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

/** Plain transcripts can share an id, and even a path. */
function isSource({ id, key, path }: Conversation, source: NoteSource): boolean {
  return source.conversation === id && (!key.startsWith('plain:') || (source.path ?? null) === path);
}

/** A note's cues are words of the turns that it came from, so they go with the conversation even if the note stays. */
function eraseCuesFrom({ store }: Memory, conversation: Conversation, citing: ReadonlySet<string>): void {
  const rows = store.all<{ id: string; sources: string }>(
    `SELECT id, sources FROM versions WHERE cues != '' AND id IN (SELECT value FROM json_each(?))`,
    [JSON.stringify([...citing])],
  );
  for (const { id, sources } of rows) {
    if ((JSON.parse(sources) as NoteSource[]).some((source) => isSource(conversation, source)))
      store.run(`UPDATE versions SET cues = '' WHERE id = ?`, [id]);
  }
}

interface SourcedNote {
  name: string;
  /** False for a note that a redo withdrew. */
  shown: boolean;
  /** True when somebody has pinned, edited or shared it. */
  kept: boolean;
}

/** The notes that came from this conversation and no other. */
function notesOnlyFrom({ store }: Memory, conversation: Conversation, citing: ReadonlySet<string>): SourcedNote[] {
  const rows = store.all<{ name: string; shown: number; kept: number; sources: string; elsewhere: number }>(
    `SELECT name, notes.version IS NOT NULL AS shown, sources,
       pinned OR notes.id IN (SELECT note FROM shares WHERE version IS NOT NULL)
         OR EXISTS (SELECT 1 FROM versions WHERE note = notes.id AND author != 'walker') AS kept,
       EXISTS (SELECT 1 FROM walks WHERE id = walk AND conversation != ?2) AS elsewhere
     FROM versions JOIN notes ON notes.id = note
     WHERE note IN (SELECT note FROM versions
       WHERE id IN (SELECT value FROM json_each(?3)) AND instr(sources, ?1) AND kind != 'episode') ORDER BY handle`,
    [JSON.stringify(conversation.id), conversation.key, JSON.stringify([...citing])],
  );
  const withOtherSources = rows.filter(({ sources, elsewhere }) => {
    const all = JSON.parse(sources) as NoteSource[];
    return elsewhere === 1 || all.length === 0 || !all.every((source) => isSource(conversation, source));
  });
  const notes = new Map(rows.map(({ name, shown, kept }) => [name, { name, shown: shown === 1, kept: kept === 1 }]));
  for (const { name } of withOtherSources) notes.delete(name);
  return [...notes.values()];
}
