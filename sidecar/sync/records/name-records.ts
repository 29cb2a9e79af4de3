import { eraseEverywhere } from '../../library/forget';
import type { Memory } from '../../memory/memory';
import { eraseVersion } from '../../notes/erase-note';
import { refreshCurrentVersion } from '../../notes/note-storage';
import { mergeTombstone, nameHash, tombstonesOf } from '../../notes/tombstones';
import { recordPinChange } from '../../notes/pins';
import { handleOf } from '../../notes/note-text';
import type { Store } from '../../store/store';
import { newId } from '../../system/ids';
import type { NameRecord, SyncedNote, VersionRecord } from './record-schemas';
import { eachInSlices } from '../../system/time-slices';

/** Reading one JSON value from sql.js is much faster than reading each column. */
const SELECT_NOTE = `SELECT json_object('id', id, 'name', name, 'pinned', json(iif(pinned, 'true', 'false')), 'repins', repins,
  'versions', json((SELECT json_group_array(json_object(
    'id', id, 'parent', parent, 'state', state, 'description', description, 'body', body, 'kind', kind,
    'author', author, 'date', date, 'cues', cues, 'files', json(files), 'sources', json(sources), 'reason', reason,
    'branch', branch, 'commit', commit_id, 'hashes', json(hashes), 'gc', gc, 'restores', restores,
    'conflicts', json(iif(conflicts, 'true', 'false')), 'walk', walk, 'said', said, 'withdrawnBy', withdrawn_by,
    'withdrawals', withdrawals, 'applies', json(applies)) ORDER BY id) FROM versions WHERE note = notes.id))) AS json FROM notes`;

const ADD_VERSION = `INSERT OR IGNORE INTO versions (id, note, parent, state, description, body, kind, author, date, cues,
  files, sources, reason, branch, commit_id, hashes, gc, restores, conflicts, walk, said, withdrawn_by, withdrawals,
  applies) VALUES (?${', ?'.repeat(23)})`;

/** Reads a store's name records. It caches name hashes, so make one for each sync or export. */
export class NameRecordReader {
  private readonly hashes = new Map<string, string>();
  private handles?: Map<string, string>;
  private following = false;

  constructor(private readonly store: Store) {}

  ofNote(id: string): NameRecord | undefined {
    const note = this.noteWhere('id', id);
    return note ? this.record(nameHash(note.name), note) : undefined;
  }

  /** Pass `name` if it is known. Otherwise every note's name is hashed to find the key. */
  ofKey(key: string, name?: string): NameRecord {
    const handle = name === undefined ? this.handleFor(key) : handleOf(name);
    return this.record(key, handle === undefined ? null : this.noteWhere('handle', handle));
  }

  /** Call it whenever notes may have been added since the last read. */
  refresh(): void {
    if (!this.following) this.handles = undefined;
  }

  /** Hashes every name in slices, and keeps the hashes up to date during `work`, so that no read there has to. */
  async withHashedNames<T>(work: () => Promise<T>): Promise<T> {
    const handles = new Map<string, string>();
    const add = (handle: unknown) => typeof handle === 'string' && handles.set(nameHash(handle), handle);
    const stop = this.store.onCommit((changes) => {
      for (const [, , handle] of changes.find(({ table }) => table === 'notes')?.rows ?? []) add(handle);
    });
    try {
      const sql = 'SELECT handle FROM notes WHERE handle > ? ORDER BY handle';
      await eachInSlices(
        this.store.scan<{ handle: string }>(sql, ({ handle }) => handle),
        ({ handle }) => add(handle),
      );
      [this.handles, this.following] = [handles, true];
      return await work();
    } finally {
      this.following = false;
      stop();
    }
  }

  private record(key: string, note: SyncedNote | null): NameRecord {
    const erased = this.store.all<{ id: string }>('SELECT id FROM erased_versions WHERE name_hash = ? ORDER BY id', [
      key,
    ]);
    const tombstones = tombstonesOf(this.store, key);
    return { type: 'name', key, note, tombstones, erasedVersions: erased.map(({ id }) => id) };
  }

  private noteWhere(column: 'id' | 'handle', value: string): SyncedNote | null {
    const [row] = this.store.all<{ json: string }>(`${SELECT_NOTE} WHERE ${column} = ?`, [value]);
    return row ? (JSON.parse(row.json) as SyncedNote) : null;
  }

  private handleFor(key: string): string | undefined {
    if (!this.handles) {
      const [row] = this.store.all<{ json: string }>('SELECT json_group_array(handle) AS json FROM notes');
      this.handles = new Map();
      for (const handle of JSON.parse(row?.json ?? '[]') as string[]) {
        const hash = this.hashes.get(handle) ?? nameHash(handle);
        this.hashes.set(handle, hash);
        this.handles.set(hash, handle);
      }
    }
    return this.handles.get(key);
  }
}

/** Whether a merge removes any text, which must then be erased from the files on disk too. */
export function removesText({ note }: NameRecord, merged: NameRecord): boolean {
  const kept = new Map(merged.note?.versions.map(({ id, cues }) => [id, cues]));
  return note?.versions.some(({ id, cues }) => kept.get(id) !== cues) ?? false;
}

/** Updates a store from `own`, its present record, to `merged`. Call it inside `Store.erase` if that removes text. */
export function writeNameRecord(memory: Memory, own: NameRecord, merged: NameRecord): void {
  const { store } = memory;
  const newTombstone = merged.tombstones.find(({ id }) => !own.tombstones.some((known) => known.id === id));
  if (newTombstone && own.note) eraseEverywhere(memory, own.note.name, newTombstone.id);
  for (const tombstone of merged.tombstones) mergeTombstone(store, merged.key, tombstone);
  for (const id of merged.erasedVersions) eraseVersion(store, id, merged.key);

  const before = newTombstone ? null : own.note;
  if (!merged.note) {
    if (before) store.run('DELETE FROM notes WHERE id = ?', [before.id]);
    return;
  }
  const id = writeNote(store, before, merged.note);
  const known = new Set(before?.versions.map((version) => version.id));
  for (const version of merged.note.versions) (known.has(version.id) ? updateVersion : addVersion)(store, id, version);
  refreshCurrentVersion(store, id);
  if (before && before.pinned !== merged.note.pinned) recordPinChange(store, id);
}

function writeNote(store: Store, before: SyncedNote | null, { id: wanted, name, pinned, repins }: SyncedNote): string {
  const taken = wanted !== before?.id && store.count('SELECT 1 FROM notes WHERE id = ?', [wanted]) > 0;
  const id = taken ? (before?.id ?? newId()) : wanted;
  if (before && before.id !== id) changeId(store, before.id, id);
  store.run(
    `INSERT INTO notes (id, name, handle, pinned, repins) VALUES (?1, ?2, ?3, ?4, ?5)
     ON CONFLICT DO UPDATE SET name = ?2, pinned = ?4, repins = ?5`,
    [id, name, handleOf(name), pinned, repins],
  );
  return id;
}

function changeId(store: Store, from: string, to: string): void {
  store.run(
    `UPDATE walks SET footprint = replace(footprint, json_quote(?1), json_quote(?2))
     WHERE id IN (SELECT walk FROM versions WHERE note = ?1)`,
    [from, to],
  );
  for (const table of ['versions', 'former_ids', 'shares', 'pin_changes'])
    store.run(`UPDATE ${table} SET note = ? WHERE note = ?`, [to, from]);
  store.run('INSERT OR REPLACE INTO former_ids VALUES (?, ?)', [from, to]);
  store.run('DELETE FROM notes WHERE id = ?', [from]);
}

function addVersion(store: Store, note: string, version: VersionRecord): void {
  const { id, parent, state, description, body, kind, author, date, cues, reason, branch, commit, hashes } = version;
  const { files, sources, gc, restores, conflicts, walk, said, withdrawnBy, withdrawals, applies } = version;
  store.run(ADD_VERSION, [
    ...[id, note, parent, state, description, body, kind, author, date, cues],
    ...[JSON.stringify(files), JSON.stringify(sources), reason, branch, commit, hashes && JSON.stringify(hashes)],
    ...[gc, restores, conflicts, walk, said, withdrawnBy, withdrawals, applies && JSON.stringify(applies)],
  ]);
}

function updateVersion(
  store: Store,
  _note: string,
  { id, cues, withdrawnBy, withdrawals, body, description, date }: VersionRecord,
): void {
  store.run(
    `UPDATE versions SET cues = ?2, withdrawn_by = ?3, withdrawals = ?4, body = ?5, description = ?6, date = ?7
     WHERE id = ?1 AND (cues, withdrawn_by, withdrawals, body, description, date) IS NOT (?2, ?3, ?4, ?5, ?6, ?7)`,
    [id, cues, withdrawnBy, withdrawals, body, description, date],
  );
}
