/** Scrubs all that an earlier release left in a store and beside it, once, before anything reads it. */
import { isDeepStrictEqual } from 'node:util';
import { checksumOf } from '../conversations/conversation-text';
import { handleOf } from '../notes/note-text';
import { scrubNoteAgain, type VersionText } from '../notes/scrub-again';
import type { Store } from '../store/store';
import { KnownSecrets } from '../text/known-secrets';
import { wordsHash } from '../system/ids';
import { learnFrom, scrubMessage } from '../transcripts/scrub-messages';
import type { Memory } from './memory';
import { eachInSlices, mapInSlices, timeSlicer } from '../system/time-slices';

interface StoredNote {
  id: string;
  name: string;
  versions: (VersionText & { id: string })[];
}

const SELECT_NOTES = `SELECT id, json_object('id', id, 'name', name, 'versions', json((
  SELECT json_group_array(json_object('id', id, 'description', description, 'body', body, 'cues', cues,
    'files', json(files), 'reason', reason, 'branch', branch, 'hashes', json(hashes)))
  FROM versions WHERE note = notes.id))) AS json FROM notes WHERE id > ? ORDER BY id`;

export const isScrubDue = (store: Store) => store.count('SELECT count(*) FROM scrub_due') > 0;

/** It first learns every secret, since a note or a title may repeat one that only a conversation names. */
export async function scrubStoreIfDue(memory: Memory, onNotesScrubbed: () => void): Promise<void> {
  const { store, catalogue } = memory;
  if (!isScrubDue(store)) {
    onNotesScrubbed();
    return;
  }
  const known = new KnownSecrets();
  const pause = timeSlicer();
  const notes: StoredNote[] = [];
  const conversations = catalogue.all();
  await eachInSlices(
    store.scan<{ id: string; json: string }>(SELECT_NOTES, ({ id }) => id),
    ({ json }) => {
      const note = JSON.parse(json) as StoredNote;
      notes.push(note);
      for (const { body, description } of note.versions) for (const text of [body, description]) known.learn(text);
    },
  );
  for (const { key } of conversations) {
    for (const message of (await catalogue.text?.read(key))?.values() ?? []) {
      learnFrom([message], known);
      await pause();
    }
  }
  const changed: [before: StoredNote, after: StoredNote][] = [];
  await eachInSlices(notes, (note) => {
    const scrubbed = scrubNoteAgain(note, known);
    if (!isDeepStrictEqual(scrubbed, note)) changed.push([note, scrubbed]);
  });
  const titles = await mapInSlices(conversations, ({ key, title }) => ({
    key,
    title,
    safe: known.scrubExcerpt(title),
  }));

  // The conversations go last, so that a run that is interrupted learns their secrets again.
  for (const listener of memory.erasureListeners) listener.secretsFound?.(memory.id, known);
  for (const index of [memory.index, memory.episodeIndex]) index.eraseFile();
  memory.conversationIndex.erase();
  store.beginErasing(() => {
    for (const [before, after] of changed) saveNote(store, before, after);
    for (const { key, title, safe } of titles) if (safe !== title) catalogue.update(key, 'title', safe);
  });
  onNotesScrubbed();
  await store.finishErasing();
  for (const { key } of conversations) await scrubConversation(memory, key, known);
  store.run('DELETE FROM scrub_due');
}

function saveNote(store: Store, before: StoredNote, { id, name, versions }: StoredNote): void {
  const changed = versions.filter((version, at) => !isDeepStrictEqual(version, before.versions[at]));
  store.run('UPDATE notes SET name = ?, handle = ? WHERE id = ?', [name, handleOf(name), id]);
  for (const { id: version, description, body, cues, files, reason, branch, hashes } of changed) {
    store.run(
      'UPDATE versions SET description = ?, body = ?, cues = ?, files = ?, reason = ?, branch = ?, hashes = ? WHERE id = ?',
      [description, body, cues, JSON.stringify(files), reason, branch, hashes && JSON.stringify(hashes), version],
    );
  }
  store.run('DELETE FROM vectors WHERE note = ?', [id]);
  // The team's copy is replaced at the next sync.
  store.run(`UPDATE shares SET sent = NULL WHERE note = ? AND sent != ''`, [id]);
}

async function scrubConversation({ store, catalogue }: Memory, key: string, known: KnownSecrets): Promise<void> {
  const changed = (await catalogue.text?.rewrite(key, (message) => scrubMessage(message, known))) ?? [];
  if (changed.length === 0) return;
  store.transact(() => {
    for (const { before, after } of changed) {
      const digest = checksumOf(JSON.stringify(after));
      store.run('UPDATE messages SET digest = ? WHERE conversation = ? AND key = ?', [digest, key, after.key]);
      const hashes = [wordsHash(after.text), key, wordsHash(before.text)];
      store.run('UPDATE checkpoints SET words = ? WHERE conversation = ? AND words = ?', hashes);
    }
    // This has the conversation backed up again.
    store.run('UPDATE backups SET title = NULL WHERE conversation = ?', [key]);
  });
}
