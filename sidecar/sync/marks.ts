import type { Store } from '../store/store';
import type { StreamRow } from './remote/stream';

export interface Mark {
  stream: string | null;
  /** The stream's epoch and head. */
  seen: string;
  /** Whether the store has changed since. */
  changed: number;
  at: number;
}

const seenOf = (row?: Pick<StreamRow, 'epoch' | 'head'>) => (row ? `${row.epoch} ${row.head}` : '');

/** How each store stood after its last sync. It is in the machine's store, so one with nothing to do is not opened. */
export class Marks {
  /** Counts changes, to tell whether one came during a sync. */
  private readonly changes = new Map<string, number>();

  private readonly checks = new Map<string, number>();

  constructor(private readonly machine: Store) {}

  of(store: string): Mark | undefined {
    return this.machine.all<Mark>('SELECT * FROM synced WHERE store = ?', [store])[0];
  }

  /** When the store and its stream were last known to be level. */
  levelAt(store: string): number | undefined {
    const at = this.of(store)?.at;
    return at && Math.max(at, this.checks.get(store) ?? 0);
  }

  /** Whether the store or its stream has changed since they were last level. */
  isDue(store: string, row: Pick<StreamRow, 'epoch' | 'head'> | undefined): boolean {
    const mark = this.of(store);
    if (mark?.changed !== 0 || mark.seen !== seenOf(row)) return true;
    this.checks.set(store, Date.now());
    return false;
  }

  /** With no store, for all of them. */
  changed(store?: string): void {
    this.changes.set(store ?? '', (this.changes.get(store ?? '') ?? 0) + 1);
    this.machine.run('UPDATE synced SET changed = 1 WHERE store = coalesce(?, store) AND NOT changed', [store]);
  }

  /** Call it as a store's sync begins, and what it gives once that is done. */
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
