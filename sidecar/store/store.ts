import { failureOf, WaymarkError } from '../protocol/errors';
import { captureChanges, type TableChange } from './changes';
import type { Database, Parameter } from './database';
import type { StoreLayout } from './layout';
import type { LoadedStore } from './load';
import { StoreFiles } from './store-files';

const ROWS_PER_PAGE = 100;

/** SQL over tables in memory. A write has reached the disk by the time it returns. */
export class Store {
  readonly file: string;
  private readonly db: Database;
  private readonly files: StoreFiles;
  private readonly listeners = new Set<(changes: TableChange[]) => void>();
  /** Set up by the first write, since making the triggers would slow every start. */
  private takeChanges?: () => TableChange[];
  private inTransaction = false;

  constructor(
    layout: StoreLayout,
    format: number,
    { db, ...state }: LoadedStore,
    private readonly unlock: () => void,
  ) {
    this.file = layout.snapshot;
    this.db = db;
    this.files = new StoreFiles(layout, format, db, state, () => (this.takeChanges = undefined));
  }

  all<Row>(sql: string, params?: readonly Parameter[]): Row[] {
    return this.db.all<Row>(sql, params);
  }

  /** Yields rows, and reads them a page at a time, for work that gives way. `sql` ends in `KEY > ? ORDER BY KEY`. */
  *scan<Row>(sql: string, keyOf: (row: Row) => string, params: readonly Parameter[] = []): Generator<Row> {
    for (let after = ''; ;) {
      const rows = this.all<Row>(`${sql} LIMIT ${ROWS_PER_PAGE}`, [...params, after]);
      yield* rows;
      const last = rows[ROWS_PER_PAGE - 1];
      if (last === undefined) return;
      after = keyOf(last);
    }
  }

  /** The first column of the first row as a number, or zero. */
  count(sql: string, params?: readonly Parameter[]): number {
    return Number(this.db.values(sql, params)[0]?.[0] ?? 0);
  }

  /** Returns the number of rows changed. Outside a transaction, it runs in one of its own. */
  run(sql: string, params?: readonly Parameter[]): number {
    return this.transact(() => this.db.run(sql, params));
  }

  /** Commits all of some synchronous work, or none of it if it throws. A transaction inside another is part of it. */
  transact<T>(work: () => T): T {
    return this.inTransaction ? work() : this.commit(work);
  }

  /** A transaction after which no snapshot or journal holds what it deleted or overwrote. A large store blocks for long. */
  erase<T>(work: () => T): T {
    const result = this.beginErasing(work);
    try {
      this.files.snapshot();
    } catch (error) {
      stillInFiles(error);
    }
    return result;
  }

  /** The transaction of `erase` alone. Await `finishErasing` before telling anybody that the data is gone. */
  beginErasing<T>(work: () => T): T {
    const result = this.commit(work, true);
    this.files.noteErasure();
    return result;
  }

  /** Rewrites the files once for all the erasures begun so far. The store can be read and written meanwhile. */
  finishErasing(): Promise<void> {
    return this.files.finishErasures().catch(stillInFiles);
  }

  /** Calls back after each transaction that changed something. Returns a function that unsubscribes. */
  onCommit(listener: (changes: TableChange[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Brings the store's file up to date, so that it is complete without the journal. */
  snapshot(): void {
    this.files.snapshot();
  }

  /** Like `snapshot`, but a large store can be read and written meanwhile. */
  snapshotInBackground(): Promise<void> {
    return this.files.catchUp();
  }

  close(): void {
    this.files.close();
    this.db.close();
    this.unlock();
  }

  private commit<T>(work: () => T, erase?: true): T {
    this.files.flushPendingWrite();
    const takeChanges = (this.takeChanges ??= captureChanges(this.db));
    this.db.run('BEGIN');
    this.inTransaction = true;
    let result: T;
    let changes: TableChange[];
    try {
      result = work();
      changes = takeChanges();
      if (changes.length > 0) this.files.append(changes, erase);
    } catch (error) {
      this.db.run('ROLLBACK');
      takeChanges();
      throw error;
    } finally {
      this.inTransaction = false;
    }
    this.db.run('COMMIT');
    if (changes.length > 0) for (const listener of this.listeners) listener(changes);
    return result;
  }
}

function stillInFiles(error: unknown): never {
  const { code, message, fix } = failureOf(error);
  throw new WaymarkError(code, `It is deleted, but stays in the files until they can be rewritten. ${message}`, fix);
}
