import type { Store } from '../store/store';
import type { StreamRow } from './remote/stream';

export interface Mark {
  stream: string | null;
  /** The stream's epoch and head at the end of the sync. */
  seen: string;
  /** 1 if the store has changed since. */
  changed: number;
  at: number;
}

const seenOf = (row?: Pick<StreamRow, 'epoch' | 'head'>) => (row ? `${row.epoch} ${row.head}` : '');

/**
 * Each store's state after its last sync. It is kept in the machine store, so an unchanged store need not be opened.
 */
export class Marks {
  /** Changes per store, to detect one made during a sync. The key '' counts changes to every store. */
  private readonly changes = new Map<string, number>();

  /** When each store was last found to need no sync. */
  private readonly checks = new Map<string, number>();

  constructor(private readonly machine: Store) {}

  of(store: string): Mark | undefined {
    return this.machine.all<Mark>('SELECT * FROM synced WHERE store = ?', [store])[0];
  }

  /** When the store was last known to be in sync. */
  levelAt(store: string): number | undefined {
    const at = this.of(store)?.at;
    return at && Math.max(at, this.checks.get(store) ?? 0);
  }

  /** Whether the store or its stream has changed since the last sync. */
  isDue(store: string, row: Pick<StreamRow, 'epoch' | 'head'> | undefined): boolean {
    const mark = this.of(store);
    if (mark?.changed !== 0 || mark.seen !== seenOf(row)) return true;
    this.checks.set(store, Date.now());
    return false;
  }

  /** With no store, marks every store as changed. */
  changed(store?: string): void {
    this.changes.set(store ?? '', (this.changes.get(store ?? '') ?? 0) + 1);
    this.machine.run('UPDATE synced SET changed = 1 WHERE store = coalesce(?, store) AND NOT changed', [store]);
  }

  /** Call when a store's sync starts, and call the returned function when it succeeds. */
  begin(store: string): (row?: Pick<StreamRow, 'id' | 'epoch' | 'head'>) => void {
    const count = () => (this.changes.get(store) ?? 0) + (this.changes.get('') ?? 0);
    const before = count();
    return (row) => {
      const values = [store, row?.id, seenOf(row), count() !== before, Date.now()];
      this.machine.run('INSERT OR REPLACE INTO synced VALUES (?, ?, ?, ?, ?)', values);
    };
  }

  clear(): void {
    this.machine.run('DELETE FROM synced');
  }
}
