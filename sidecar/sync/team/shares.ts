import * as z from 'zod';
import { noteById, requireNote, versionsOf } from '../../notes/notes';
import { WaymarkError } from '../../protocol/errors';
import { NOTE_KINDS } from '../../protocol/kinds';
import type { Note, Version } from '../../protocol/notes';
import type { SharedNote } from '../../protocol/sync';
import type { Store } from '../../store/store';
import { Instant } from '../records/shapes';

/** All that a team gets of a note. Its cues, sources, branch and earlier versions stay with its author. */
export const TeamRecord = z.object({
  key: z.string(),
  /** Null once it has been taken back. */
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

interface Share {
  id: string;
  note: string;
  version: string | null;
  sent: string | null;
}

/** All or none. */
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
        throw new WaymarkError('not-found', `"${note.name}" is not shared. "waymark team list" shows what is.`);
    }
  });
}

/**
 * What the team should have. The person's own edits follow by themselves. Nobody has read the walker's or an agent's,
 * so the last version that the person chose or wrote stands until they share the note again.
 */
function dueTo(store: Store, { note: id, version: chosen, sent }: Share): { note: Note; version: Version } | undefined {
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
    const due = dueTo(store, one);
    if (!due) return [];
    const { description, kind, date, body } = due.version;
    return { name: due.note.name, description, body, kind, date, author, own: true, outdated: body !== due.note.body };
  });
}

/** The records that the team lacks, each with the version that it carries. */
export function unsent(store: Store, author: string): { record: TeamRecord; version: string }[] {
  return allShares(store).flatMap((one): ReturnType<typeof unsent> => {
    const due = dueTo(store, one);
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
 * Takes in a record if it is one of the person's own, from this machine or another, and gives whether it was. Any of
 * their machines can then take it back, and one that has forgotten the note does so at once. Memory sync may have yet
 * to bring the note, so a record under their name is remembered as a share of no note, which sends nothing.
 */
export function claim(store: Store, { key, note: given }: TeamRecord, author: string): boolean {
  store.run(`DELETE FROM shares WHERE id = ? AND note = ''`, [key]);
  if (store.count('SELECT 1 FROM shares WHERE id = ?', [key]) > 0) {
    if (!given) store.run(`DELETE FROM shares WHERE id = ? AND sent != ''`, [key]);
    return true;
  }
  if (given?.author !== author) return false;
  if (adopt(store, key, given.body)) return true;
  store.run(`INSERT INTO shares VALUES (?, '', NULL, '')`, [key]);
  return false;
}

/** Claims the records whose notes have arrived since, and gives their keys. */
export function claimLate(store: Store, bodyOf: (key: string) => string | undefined): string[] {
  const waiting = store.all<{ id: string }>(`SELECT id FROM shares WHERE note = ''`);
  return waiting.flatMap(({ id }) => (adopt(store, id, bodyOf(id)) ? id : []));
}

function adopt(store: Store, key: string, sharedBody: string | undefined): boolean {
  const [found] = store.all<{ id: string }>(
    `SELECT id FROM notes WHERE id = ?1 UNION ALL SELECT note FROM former_ids WHERE id = ?1
     UNION ALL SELECT id FROM tombstones WHERE id = ?1`,
    [key],
  );
  if (!found) return false;
  const version = versionsOf(store, found.id).findLast(({ body }) => body === sharedBody)?.id;
  // A version that has not reached this machine yet is no reason to take the note back, or to send an older one.
  const current = noteById(store, found.id)?.version;
  store.run('INSERT OR REPLACE INTO shares VALUES (?, ?, ?3, ?3)', [key, found.id, version ?? current]);
  return true;
}
