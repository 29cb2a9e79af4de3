import type { Failure } from '../protocol/errors';
import type { Store } from '../store/store';
import { plural } from '../wording/format';
import type { Stream } from './remote/stream';

/** How far a store has got in its stream on the server: the one row of its `stream` table. */
export interface StreamPosition {
  id: string;
  link: string;
  epoch: string;
  /** The sequence number of the last record that was merged. */
  cursor: number;
  /** 1 once triggers add every change to the outbox. */
  queuing: number;
  /** 1 once everything that was already in the store has been added to the outbox too. */
  queued: number;
  unreadable: number;
  /** The last write that the store saw, from `Stream.anchorAt`. */
  anchor: string | null;
}

/** Undefined until the store has synced through this link. */
export function savedPosition(store: Store, link: string): StreamPosition | undefined {
  return store.all<StreamPosition>('SELECT * FROM stream WHERE link = ?', [link])[0];
}

/** Returns the saved position, or resets it if the link, the stream or its epoch has changed. */
export async function resumeStream(store: Store, link: string, stream: Stream): Promise<StreamPosition> {
  const known = savedPosition(store, link);
  if (known?.id === stream.id && known.epoch === stream.epoch) {
    // A head that has gone backwards, or a write that has vanished, means that an older copy was restored.
    if (known.cursor <= stream.head && (known.anchor === null || (await stream.holds(known.anchor)))) return known;
    await stream.startNewEpoch();
  }
  const { id, epoch } = stream;
  store.transact(() => {
    store.run('DELETE FROM stream');
    store.run('INSERT INTO stream VALUES (?, ?, ?, 0, 0, 0, 0, NULL)', [id, link, epoch]);
    resendBackupRemovals(store);
    // If the stream is the same, earlier backups are checked and uploaded again where needed.
    if (known?.id !== id) store.run(`DELETE FROM backups WHERE state = 'kept'`);
    store.run('UPDATE backups SET title = NULL');
  });
  return { id, link, epoch, cursor: 0, queuing: 0, queued: 0, unreadable: 0, anchor: null };
}

/** Forgets which deletions and private marks the server has, so that the next sync sends them all. */
export function resendBackupRemovals(store: Store): void {
  store.run(`UPDATE backups SET state = 'was-private' WHERE state IN ('private', 'private-elsewhere')`);
  store.run(`DELETE FROM backups WHERE state NOT IN ('was-private', 'kept')`);
}

/** The changes that have not been uploaded through a link. */
export function countUnsent(store: Store, link: string): number {
  return store.count(`SELECT count(*) FROM ${savedPosition(store, link)?.queued ? 'outbox' : 'notes'}`);
}

export function unreadableRecordsFailure(count: number): Failure {
  const cause = `${plural(count, 'record')} on the sync server could not be decrypted.`;
  const advice = 'Set up sync again on a machine that has the notes.';
  return { code: 'sync-server', message: `${cause} ${advice}`, fix: { action: 'set-up-sync' } };
}

/** Saves how far the stream has been read, and adds to the count of unreadable records. */
export function saveCursor(store: Store, cursor: number, unreadable = 0): void {
  store.run('UPDATE stream SET cursor = ?1, unreadable = unreadable + ?2 WHERE cursor != ?1 OR ?2', [
    cursor,
    unreadable,
  ]);
}

/** Call at the end of an exchange, so that the next can tell whether the server still has this one. */
export async function saveAnchor(store: Store, stream: Stream, cursor: number): Promise<void> {
  store.run('UPDATE stream SET anchor = ?1 WHERE anchor IS NOT ?1', [await stream.anchorAt(cursor)]);
}
