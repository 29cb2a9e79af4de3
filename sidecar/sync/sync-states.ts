import type { Store } from '../store/store';
import type { StreamRow } from './remote/stream-names';

export interface SyncState {
  stream: string | null;
  /** The stream's epoch and head at the end of the sync. */
  seen: string;
  /** 1 if the store has changed since. */
  changed: number;
  at: number;
}

const streamVersion = (row?: Pick<StreamRow, 'epoch' | 'head'>) => (row ? `${row.epoch} ${row.head}` : '');

/**
 * Each store's state after its last sync. It is kept in the machine store, so an unchanged store need not be opened.
 */
export class SyncStates {
  /** Changes per store, to detect one made during a sync. The key '' counts changes to every store. */
  private readonly changeCounts = new Map<string, number>();

  /** When each store was last found to need no sync. */
  private readonly checkedAt = new Map<string, number>();

  constructor(private readonly machine: Store) {}

  get(store: string): SyncState | undefined {
    return this.machine.all<SyncState>('SELECT * FROM synced WHERE store = ?', [store])[0];
  }

  /** When the store was last known to be in sync. */
  lastSyncedAt(store: string): number | undefined {
    const at = this.get(store)?.at;
    return at && Math.max(at, this.checkedAt.get(store) ?? 0);
  }

  /** Whether the store or its stream has changed since the last sync. */
  needsSync(store: string, row: Pick<StreamRow, 'epoch' | 'head'> | undefined): boolean {
    const state = this.get(store);
    if (state?.changed !== 0 || state.seen !== streamVersion(row)) return true;
    this.checkedAt.set(store, Date.now());
    return false;
  }

  /** With no store, marks every store as changed. */
  markChanged(store?: string): void {
    this.changeCounts.set(store ?? '', (this.changeCounts.get(store ?? '') ?? 0) + 1);
    this.machine.run('UPDATE synced SET changed = 1 WHERE store = coalesce(?, store) AND NOT changed', [store]);
  }

  /** Call when a store's sync starts, and call the returned function when it succeeds. */
  beginSync(store: string): (row?: Pick<StreamRow, 'id' | 'epoch' | 'head'>) => void {
    const count = () => (this.changeCounts.get(store) ?? 0) + (this.changeCounts.get('') ?? 0);
    const before = count();
    return (row) => {
      const values = [store, row?.id, streamVersion(row), count() !== before, Date.now()];
      this.machine.run('INSERT OR REPLACE INTO synced VALUES (?, ?, ?, ?, ?)', values);
    };
  }

  clear(): void {
    this.machine.run('DELETE FROM synced');
  }
}
