/** Reads and writes the `notes` and `versions` tables. A note is saved by `addVersion`. */

import { WaymarkError } from '../protocol/errors';
import type { Applies, RepositoryState, Note, NoteContent, NoteRecord, NoteSource, Version } from '../protocol/notes';
import type { Parameter } from '../store/database';
import type { Store } from '../store/store';
import { isAhead, pullBack } from '../system/clock';
import { newId } from '../system/ids';
import { currentVersion, latest } from './version-order';
import { handleOf } from './note-text';
import { eachInSlices } from '../system/time-slices';

type ContentRow = Omit<NoteContent, 'files' | 'applies' | 'sources' | 'reason' | keyof RepositoryState> & {
  branch: string | null;
  commit_id: string | null;
  hashes: string | null;
  files: string;
  applies: string | null;
  sources: string;
  reason: string | null;
};
type NoteRow = ContentRow &
  Pick<Note, 'id' | 'name' | 'version'> & {
    pinned: number;
    suggestion: string | null;
    disputed: number;
    shared_by: string | null;
  };
type VersionRow = ContentRow & { id: string; parent: string | null; restores: string | null; conflicts: number };

const MAX_RETIRED_LISTED = 30;
const CONTENT_COLUMNS =
  'description, body, kind, author, cues, files, date, sources, state, reason, branch, commit_id, hashes, applies';
const SELECT_NOTES = `SELECT notes.id, name, pinned, version, suggestion, disputed, shared_by, ${CONTENT_COLUMNS}
  FROM notes JOIN versions ON versions.id = notes.version`;

function contentOf(row: ContentRow): NoteContent {
  const { description, body, kind, author, cues, date, state } = row;
  const [files, sources] = [JSON.parse(row.files) as string[], JSON.parse(row.sources) as NoteSource[]];
  const content: NoteContent = {
    description,
    body,
    kind,
    author,
    cues,
    files,
    date,
    sources,
    state,
    reason: row.reason ?? undefined,
  };
  if (row.branch !== null) content.branch = row.branch;
  if (row.commit_id !== null) content.commit = row.commit_id;
  if (row.hashes !== null) content.hashes = JSON.parse(row.hashes) as RepositoryState['hashes'];
  if (row.applies !== null) content.applies = JSON.parse(row.applies) as Applies;
  return content;
}

function toNote(row: NoteRow): Note {
  return {
    name: row.name,
    ...contentOf(row),
    pinned: row.pinned === 1,
    id: row.id,
    version: row.version,
    suggestion: row.suggestion ?? undefined,
    disputed: row.disputed === 1,
    ...(row.shared_by !== null && { sharedBy: row.shared_by }),
  };
}

/** In order of name. Notes that are not active are left out unless `all` is set. */
export function listNotes(store: Store, all = false): Note[] {
  return store.all<NoteRow>(`${SELECT_NOTES} WHERE ? OR state = 'active' ORDER BY handle`, [all]).map(toNote);
}

/** Every note in order of name, read as it is reached, for work that gives way. */
export function* eachNote(store: Store): Generator<Note> {
  const sql = `${SELECT_NOTES.replace('SELECT', 'SELECT handle,')} WHERE handle > ? ORDER BY handle`;
  for (const row of store.scan<NoteRow & { handle: string }>(sql, ({ handle }) => handle)) yield toNote(row);
}

/** Like `listNotes`, for a store that may be large. Each note is as it was at some time during the call. */
export async function listInSlices(store: Store, isWanted: (note: Note) => boolean): Promise<Note[]> {
  const notes: Note[] = [];
  await eachInSlices(eachNote(store), (note) => isWanted(note) && notes.push(note));
  return notes;
}

/** The notes that meet an SQL condition on `notes` and their current `versions`. It may end in ORDER BY and LIMIT. */
export function notesWhere(store: Store, condition: string, params: readonly Parameter[] = []): Note[] {
  return store.all<NoteRow>(`${SELECT_NOTES} WHERE notes.id = versions.note AND ${condition}`, params).map(toNote);
}

/** The most recently retired notes whose retirement was recorded on a branch. */
export function retiredOnBranches(store: Store): Note[] {
  return notesWhere(store, `state = 'retired' AND branch IS NOT NULL ORDER BY date DESC LIMIT ${MAX_RETIRED_LISTED}`);
}

/** Counts the active notes, episodes aside. */
export function countNotes(store: Store): number {
  return store.count(
    `SELECT (SELECT count(*) FROM notes) - (SELECT count(*) FROM notes WHERE version IS NULL) - count(*)
     FROM versions CROSS JOIN notes ON notes.id = note AND versions.id = version
     WHERE state != 'active' OR kind = 'episode'`,
  );
}

export function disputedNames(store: Store): string[] {
  return store.all<{ name: string }>('SELECT name FROM notes WHERE disputed').map((row) => row.name);
}

export function noteById(store: Store, id: string): Note | undefined {
  return store.all<NoteRow>(`${SELECT_NOTES} WHERE notes.id = ?`, [id]).map(toNote)[0];
}

export function findNote(store: Store, name: string): Note | undefined {
  return store.all<NoteRow>(`${SELECT_NOTES} WHERE handle = ?`, [handleOf(name)]).map(toNote)[0];
}

export function requireNote(store: Store, name: string): Note {
  const note = findNote(store, name);
  if (note) return note;
  throw new WaymarkError('not-found', `There is no note named "${name}".`, { action: 'list-notes' });
}

/** In the order that they were filed. Versions that a redo or an undone run withdrew are left out, unless asked for. */
export function versionsOf(store: Store, noteId: string, { withdrawn = false } = {}): Version[] {
  const rows = store.all<VersionRow>(
    `SELECT id, parent, restores, conflicts, ${CONTENT_COLUMNS} FROM versions WHERE note = ? AND (? OR withdrawn_by IS NULL) ORDER BY id`,
    [noteId, withdrawn],
  );
  return rows.map((row) => ({
    id: row.id,
    parent: row.parent ?? undefined,
    ...contentOf(row),
    restores: row.restores ?? undefined,
    conflicts: row.conflicts === 1 || undefined,
  }));
}

export function withVersions(store: Store, note: Note): NoteRecord {
  return { ...note, versions: versionsOf(store, note.id) };
}

/** The id of the note with this name, which is created if there is none. A note is invisible until it has a version. */
export function ensureNote(store: Store, name: string, id = newId()): string {
  const handle = handleOf(name);
  const [existing] = store.all<{ id: string }>('SELECT id FROM notes WHERE handle = ?', [handle]);
  if (existing) return existing.id;
  store.run('INSERT INTO notes (id, name, handle) VALUES (?, ?, ?)', [id, name, handle]);
  return id;
}

export type NewVersion = Omit<Version, 'id'> & {
  /** The id of the walk that filed it. */
  walk?: string;
  /** The key of the last message that it came from. */
  said?: string;
};

/** Saves a version and returns the updated note. `version-order.ts` decides whether the new version is current. */
export function addVersion(store: Store, noteId: string, version: NewVersion, id = newId()): Note {
  return store.transact(() => {
    const { description, body, kind, author, cues, state, reason, parent, restores, walk, said } = version;
    const date = isAhead(version.date) ? new Date().toISOString() : version.date;
    pullBackVersions(store, noteId);
    const [files, sources] = [JSON.stringify(version.files), JSON.stringify(version.sources)];
    const content = [description, body, kind, author, cues, files, date, sources, state, reason];
    const basis = [version.branch, version.commit, version.hashes && JSON.stringify(version.hashes)];
    const applies = version.applies && JSON.stringify(version.applies);
    store.run(
      `INSERT INTO versions (${CONTENT_COLUMNS}, id, note, parent, restores, conflicts, walk, said) VALUES (?${', ?'.repeat(20)})`,
      [...content, ...basis, applies, id, noteId, parent, restores, version.conflicts ?? false, walk, said],
    );
    refreshCurrentVersion(store, noteId);
    const note = noteById(store, noteId);
    if (!note) throw new Error('A version was added to a note that does not exist');
    return note;
  });
}

/** A note's versions were made before the one being added, even if another machine's clock dated them in the future. */
function pullBackVersions(store: Store, noteId: string): void {
  const dates = store
    .all<{ date: string }>('SELECT date FROM versions WHERE note = ?', [noteId])
    .map(({ date }) => date);
  if (!dates.some(isAhead)) return;
  for (const [was, became] of pullBack(dates))
    store.run('UPDATE versions SET date = ? WHERE note = ? AND date = ?', [became, noteId, was]);
}

/** Recomputes a note's current version, suggestion and dispute. Call it after any change to its versions. */
export function refreshCurrentVersion(store: Store, noteId: string): void {
  type Row = Pick<Version, 'id' | 'author' | 'date' | 'state'> & {
    parent: string;
    restores: string | null;
    conflicts: number;
  };
  const versions = store.all<Row>(
    `SELECT id, coalesce(parent, '') AS parent, restores, author, date, state, conflicts
     FROM versions WHERE note = ? AND withdrawn_by IS NULL`,
    [noteId],
  );
  const current = currentVersion(versions);
  // Going back to a carve brings back the suggestion that was waiting on it.
  const carves = new Set<string>();
  for (let at = current; at && at.author !== 'walker' && !carves.has(at.id);) {
    const { id, restores } = at;
    carves.add(id);
    at = versions.find((version) => version.id === restores);
  }
  const suggestion = latest(versions.filter(({ author, parent }) => author === 'walker' && carves.has(parent)));
  // Something said before the carve never disputes it, even if it was filed afterwards.
  const disputed = current?.state === 'active' && suggestion?.conflicts === 1 && suggestion.date >= current.date;
  store.run('UPDATE notes SET version = ?, suggestion = ?, disputed = ? WHERE id = ?', [
    current?.id,
    suggestion?.id,
    disputed,
    noteId,
  ]);
}
