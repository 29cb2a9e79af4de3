import type { Store } from '../../store/store';
import type { SyncedWalkRecord } from './record-schemas';

const SELECT_WALK = `SELECT json_object('conversation', conversation, 'message', message, 'distiller', distiller, 'run', run,
  'at', at, 'footprint', json(footprint), 'bill', json(bill),
  'marks', json((SELECT json_group_array(message ORDER BY message) FROM ledger WHERE walk = walks.id))) AS json
  FROM walks WHERE id = ?`;

/** Returns undefined for a walk that the store does not know. */
export function readWalk(store: Store, key: string): SyncedWalkRecord | undefined {
  if (store.count('SELECT 1 FROM undone_walks WHERE id = ?', [key]) > 0) return { type: 'walk', key, walk: null };
  const [row] = store.all<{ json: string }>(SELECT_WALK, [key]);
  return row && { type: 'walk', key, walk: JSON.parse(row.json) as SyncedWalkRecord['walk'] };
}

/**
 * A walk never changes except to be undone, which is final. Returns whether the store changed, and the walk's state.
 */
export function mergeWalk(store: Store, { key, walk }: SyncedWalkRecord): { changed: boolean; undone: boolean } {
  const own = readWalk(store, key);
  if (own && (own.walk === null || walk !== null)) return { changed: false, undone: own.walk === null };
  if (walk === null) {
    store.run('DELETE FROM ledger WHERE walk = ?', [key]);
    store.run('DELETE FROM walks WHERE id = ?', [key]);
    store.run('INSERT OR IGNORE INTO undone_walks VALUES (?)', [key]);
    return { changed: true, undone: true };
  }
  const { conversation, message, distiller, run, at, footprint, bill, marks } = walk;
  store.run(
    'INSERT INTO walks (id, conversation, message, distiller, run, at, footprint, bill) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
    [key, conversation, message, distiller, run, at, footprint && JSON.stringify(footprint), JSON.stringify(bill)],
  );
  for (const mark of marks) store.run('INSERT OR IGNORE INTO ledger VALUES (?, ?)', [mark, key]);
  return { changed: true, undone: false };
}
