import type { Store } from '../store/store';
import type { Stream } from './remote/stream';

/** A store's place in its stream. */
export interface Binding {
  id: string;
  link: string;
  epoch: string;
  cursor: number;
  queuing: number;
  queued: number;
  unreadable: number;
}

/** Undefined until the store has synced through this link. */
export function bindingOf(store: Store, link: string): Binding | undefined {
  return store.all<Binding>('SELECT * FROM stream WHERE link = ?', [link])[0];
}

/** Goes on from where the store left off, or starts over if this is not the stream that it knew. */
export async function bind(store: Store, link: string, stream: Stream): Promise<Binding> {
  const known = bindingOf(store, link);
  if (known?.id === stream.id && known.epoch === stream.epoch) {
    // A head that has gone backwards means that the database was restored from an older copy.
    if (known.cursor <= stream.head) return known;
    await stream.renew();
  }
  const { id, epoch } = stream;
  store.transact(() => {
    store.run('DELETE FROM stream');
    store.run('INSERT INTO stream VALUES (?, ?, ?, 0, 0, 0, 0)', [id, link, epoch]);
    // In the same stream, what had a backup is checked and sent again if need be.
    store.run(`UPDATE backups SET state = 'was-private' WHERE state = 'private'`);
    store.run(`DELETE FROM backups WHERE state != 'was-private' AND (state != 'kept' OR ?)`, [known?.id !== id]);
    store.run('UPDATE backups SET title = NULL');
  });
  return { id, link, epoch, cursor: 0, queuing: 0, queued: 0, unreadable: 0 };
}

export function moveCursor(store: Store, cursor: number, unreadable = 0): void {
  store.run('UPDATE stream SET cursor = ?1, unreadable = unreadable + ?2 WHERE cursor != ?1 OR ?2', [
    cursor,
    unreadable,
  ]);
}
