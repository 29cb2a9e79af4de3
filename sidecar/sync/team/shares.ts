import * as z from 'zod';
import { noteById, requireNote, versionsOf } from '../../notes/note-storage';
import { WaymarkError } from '../../protocol/errors';
import { NOTE_KINDS } from '../../protocol/kinds';
import type { Note, Version } from '../../protocol/notes';
import type { SharedNote } from '../../protocol/sync';
import type { Store } from '../../store/store';
import { Instant } from '../records/record-schemas';

/** Everything that a team receives of a note. Its cues, sources, branch and earlier versions stay with its author. */
export const TeamRecord = z.object({
  key: z.string(),
  /** Null once it has been unshared. */
  note: z
    .object({
      author: z.string(),
      name: z.string(),
      description: z.string(),
      body: z.string(),
      kind: z.enum(NOTE_KINDS),
      date: Instant,
      files: z.array(z.string()),
      hashes: z.record(z.string(), z.string()).optional(),
    })
    .nullable(),
});
export type TeamRecord = z.infer<typeof TeamRecord>;

/** A row of `shares`. `id` is the record's key on the server, and `note` is '' until the note reaches this machine. */
interface Share {
  id: string;
  note: string;
  /** The version that the user chose to share. Null once unshared. */
  version: string | null;
  /** The version on the server: '' if it has none, and null before the first upload. */
  sent: string | null;
}

/** Shares all of the notes, or none if one cannot be shared. */
export function share(store: Store, names: string[]): void {
  store.transact(() => {
    for (const note of names.map((name) => requireNote(store, name))) {
      if (note.state !== 'active')
        throw new WaymarkError('bad-input', `"${note.name}" is ${note.state}. Undo that first.`);
      if (store.run('UPDATE shares SET version = ? WHERE note = ?', [note.version, note.id]) === 0)
        store.run('INSERT OR REPLACE INTO shares VALUES (?1, ?1, ?2, NULL)', [note.id, note.version]);
    }
  });
}

export function unshare(store: Store, names: string[]): void {
  store.transact(() => {
    for (const note of names.map((name) => requireNote(store, name))) {
      if (store.run('UPDATE shares SET version = NULL WHERE note = ? AND version IS NOT NULL', [note.id]) === 0)
        throw new WaymarkError('not-found', `"${note.name}" is not shared.`, { action: 'list-shared-notes' });
    }
  });
}

/**
 * The version that the team should have. The user's own edits are shared automatically. Edits by the walker or an agent
 * are unreviewed, so they wait until the user shares the note again.
 */
function versionToShare(
  store: Store,
  { note: id, version: chosen, sent }: Share,
): { note: Note; version: Version } | undefined {
  const note = chosen === null ? undefined : noteById(store, id);
  if (note?.state !== 'active') return undefined;
  const versions = versionsOf(store, id);
  const wanted = note.author === 'user' ? [note.version] : [chosen, sent];
  const [version] = wanted.flatMap((one) => versions.find(({ id }) => id === one) ?? []);
  return version && { note, version };
}

const allShares = (store: Store) => store.all<Share>('SELECT * FROM shares');

export function sharedNotes(store: Store, author: string): SharedNote[] {
  return allShares(store).flatMap((one) => {
    const due = versionToShare(store, one);
    if (!due) return [];
    const { description, kind, date, body } = due.version;
    return { name: due.note.name, description, body, kind, date, author, own: true, outdated: body !== due.note.body };
  });
}

/** The records to upload, each with the id of the version that it carries. */
export function unsentShares(store: Store, author: string): { record: TeamRecord; version: string }[] {
  return allShares(store).flatMap((one): ReturnType<typeof unsentShares> => {
    const due = versionToShare(store, one);
    if ((due?.version.id ?? '') === one.sent) return [];
    if (!due) return [{ record: { key: one.id, note: null }, version: '' }];
    const { id, description, body, kind, date, files, hashes } = due.version;
    const note = { author, name: due.note.name, description, body, kind, date, files, hashes };
    return [{ record: { key: one.id, note }, version: id }];
  });
}

export function markSent(store: Store, key: string, version: string): void {
  store.run('UPDATE shares SET sent = ? WHERE id = ?', [version, key]);
  store.run(
    `DELETE FROM shares WHERE id = ? AND sent = '' AND (version IS NULL OR note NOT IN (SELECT id FROM notes))`,
    [key],
  );
}

/**
 * Returns true if a downloaded record is the user's own, from any of their machines, and tracks it as a share. Any of
 * their machines can then unshare it, and one that has forgotten the note does so at once. If the record has their name
 * but memory sync has not brought the note yet, a placeholder is saved, which uploads nothing.
 */
export function claimOwnRecord(store: Store, { key, note: given }: TeamRecord, author: string): boolean {
  store.run(`DELETE FROM shares WHERE id = ? AND note = ''`, [key]);
  if (store.count('SELECT 1 FROM shares WHERE id = ?', [key]) > 0) {
    if (!given) store.run(`DELETE FROM shares WHERE id = ? AND sent != ''`, [key]);
    return true;
  }
  if (given?.author !== author) return false;
  if (linkShareToNote(store, key, given.body)) return true;
  store.run(`INSERT INTO shares VALUES (?, '', NULL, '')`, [key]);
  return false;
}

/** Links placeholder shares to notes that have since arrived, and returns their keys. */
export function claimArrivedNotes(store: Store, bodyOf: (key: string) => string | undefined): string[] {
  const waiting = store.all<{ id: string }>(`SELECT id FROM shares WHERE note = ''`);
  return waiting.flatMap(({ id }) => (linkShareToNote(store, id, bodyOf(id)) ? id : []));
}

function linkShareToNote(store: Store, key: string, sharedBody: string | undefined): boolean {
  const [found] = store.all<{ id: string }>(
    `SELECT id FROM notes WHERE id = ?1 UNION ALL SELECT note FROM former_ids WHERE id = ?1
     UNION ALL SELECT id FROM tombstones WHERE id = ?1`,
    [key],
  );
  if (!found) return false;
  const version = versionsOf(store, found.id).findLast(({ body }) => body === sharedBody)?.id;
  // If the shared version has not arrived yet, record the current one as sent, so that nothing is unshared or
  // downgraded.
  const current = noteById(store, found.id)?.version;
  store.run('INSERT OR REPLACE INTO shares VALUES (?, ?, ?3, ?3)', [key, found.id, version ?? current]);
  return true;
}
