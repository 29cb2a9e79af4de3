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

interface StoredNote {
  id: string;
  name: string;
  versions: (VersionText & { id: string })[];
}

const SELECT_NOTES = `SELECT json_object('id', id, 'name', name, 'versions', json((
  SELECT json_group_array(json_object('id', id, 'description', description, 'body', body, 'cues', cues,
    'files', json(files), 'reason', reason, 'branch', branch, 'hashes', json(hashes)))
  FROM versions WHERE note = notes.id))) AS json FROM notes`;

/** It first learns every secret, since a note or a title may repeat one that only a conversation names. */
export async function scrubStoreIfDue(memory: Memory): Promise<void> {
  const { store, catalogue } = memory;
  if (store.count('SELECT count(*) FROM scrub_due') === 0) return;
  const known = new KnownSecrets();
  const notes = store.all<{ json: string }>(SELECT_NOTES).map(({ json }) => JSON.parse(json) as StoredNote);
  const conversations = catalogue.all();
  for (const { body, description } of notes.flatMap(({ versions }) => versions)) {
    known.learn(body);
    known.learn(description);
  }
  for (const { key } of conversations) learnFrom((await catalogue.text?.read(key))?.values() ?? [], known);

  // The conversations go last, so that a run that is interrupted learns their secrets again.
  for (const listener of memory.erasureListeners) listener.secretsFound?.(memory.id, known);
  for (const index of [memory.index, memory.episodeIndex]) index.eraseFile();
  memory.conversationIndex.erase();
  store.erase(() => {
    for (const note of notes) saveNote(store, note, scrubNoteAgain(note, known));
    for (const { key, title } of conversations) catalogue.update(key, 'title', known.scrubExcerpt(title));
  });
  for (const { key } of conversations) await scrubConversation(memory, key, known);
  store.run('DELETE FROM scrub_due');
}

function saveNote(store: Store, before: StoredNote, { id, name, versions }: StoredNote): void {
  const changed = versions.filter((version, at) => !isDeepStrictEqual(version, before.versions[at]));
  if (name === before.name && changed.length === 0) return;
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
