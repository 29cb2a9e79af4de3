import { existsSync, readFileSync, rmSync } from 'node:fs';
import { failureOf, WaymarkError } from '../protocol/errors';
import { appendDurably, keepCopy, writeDurably } from '../system/files';
import { newId } from '../system/ids';
import { captureChanges, type TableChange } from './changes';
import type { Database, Parameter } from './database';
import { journalLine } from './journal';
import type { StoreLayout } from './layout';
import type { LoadedStore } from './load';
import { exportWithChecksum } from './snapshot';

/** A snapshot is taken when the journal outgrows both this and the last snapshot, so its cost per write is constant. */
const SNAPSHOT_AFTER_BYTES = 2 * 1024 * 1024;
/** Closing with a longer journal than this takes a snapshot, to keep the next start quick. */
const SNAPSHOT_ON_CLOSE_BYTES = 128 * 1024;

/** SQL over tables in memory. A write has reached the disk by the time it returns. */
export class Store {
  readonly file: string;
  private readonly db: Database;
  private readonly state: Omit<LoadedStore, 'db'>;
  private readonly listeners = new Set<(changes: TableChange[]) => void>();
  /** Set up by the first write, since making the triggers would slow every start. */
  private takeChanges?: () => TableChange[];
  private inTransaction = false;
  private scheduledSnapshot?: NodeJS.Immediate;

  constructor(
    private readonly layout: StoreLayout,
    private readonly format: number,
    { db, ...state }: LoadedStore,
    private readonly unlock: () => void,
  ) {
    this.file = layout.snapshot;
    this.db = db;
    this.state = state;
    this.flushPendingWrite();
  }

  all<Row>(sql: string, params?: readonly Parameter[]): Row[] {
    return this.db.all<Row>(sql, params);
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

  /** A transaction after which no snapshot or journal holds what it deleted or overwrote. */
  erase<T>(work: () => T): T {
    const result = this.commit(work, true);
    this.state.pendingWrite = 'rewrite';
    try {
      this.flushPendingWrite();
    } catch (error) {
      const { code, message, fix } = failureOf(error);
      throw new WaymarkError(
        code,
        `It is deleted, but stays in the files until they can be rewritten. ${message}`,
        fix,
      );
    }
    return result;
  }

  /** Calls back after each transaction that changed something. Returns a function that unsubscribes. */
  onCommit(listener: (changes: TableChange[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Brings the store's file up to date, so that it is complete without the journal. */
  snapshot(): void {
    if (this.state.snapshotStale) this.state.pendingWrite ??= 'snapshot';
    this.flushPendingWrite();
  }

  close(): void {
    clearImmediate(this.scheduledSnapshot);
    if (this.state.journalBytes > SNAPSHOT_ON_CLOSE_BYTES) this.trySnapshot();
    this.db.close();
    this.unlock();
  }

  private commit<T>(work: () => T, erase?: true): T {
    this.flushPendingWrite();
    const takeChanges = (this.takeChanges ??= captureChanges(this.db));
    this.db.run('BEGIN');
    this.inTransaction = true;
    let result: T;
    let changes: TableChange[];
    try {
      result = work();
      changes = takeChanges();
      if (changes.length > 0) this.append(changes, erase);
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

  private append(changes: TableChange[], erase?: true): void {
    const { state } = this;
    const line = journalLine({ number: state.number + 1, changes, erase });
    appendDurably(this.layout.journal, line);
    state.number++;
    state.snapshotStale = true;
    state.journalBytes += Buffer.byteLength(line);
    if (state.journalBytes > Math.max(SNAPSHOT_AFTER_BYTES, state.snapshotBytes)) {
      this.scheduledSnapshot ??= setImmediate(() => {
        this.scheduledSnapshot = undefined;
        this.trySnapshot();
      });
    }
  }

  private trySnapshot(): void {
    try {
      this.snapshot();
    } catch {
      // Nothing is lost, since the journal holds it all. The next write retries the snapshot and reports the error.
    }
  }

  /** Every step replaces one file whole, and the files open to the same state after a crash between any two. */
  private flushPendingWrite(): void {
    const { state } = this;
    if (!state.pendingWrite) return;
    if (state.pendingWrite === 'adopt') this.adopt();
    else this.writeSnapshot(state.pendingWrite === 'rewrite');
    state.journalBytes = 0;
    state.snapshotStale = false;
    state.pendingWrite = undefined;
  }

  private adopt(): void {
    const header = journalLine({ format: this.format, base: this.state.base, parent: '' });
    this.resetFallbackFiles(readFileSync(this.layout.snapshot), header);
    writeDurably(this.layout.journal, header);
  }

  private writeSnapshot(rewrite: boolean): void {
    const { layout, state } = this;
    // Moving rows between pages leaves stray copies that secure_delete does not clear.
    if (rewrite) this.db.script('VACUUM');
    const mark = { id: newId(), parent: state.base, number: state.number };
    const header = journalLine({ format: this.format, base: mark.id, parent: mark.parent });
    const image = exportWithChecksum(this.db, mark);
    this.takeChanges = undefined;

    if (rewrite) this.resetFallbackFiles(image, header);
    else keepCopy(layout.snapshot, layout.previousSnapshot);
    writeDurably(layout.snapshot, image, layout.draft);
    if (!rewrite && existsSync(layout.journal)) keepCopy(layout.journal, layout.previousJournal);
    writeDurably(layout.journal, header);
    state.base = mark.id;
    state.snapshotBytes = image.length;
  }

  /** Replaces the fallback files with a copy of the present state, and leaves nothing of the older ones. */
  private resetFallbackFiles(image: Buffer, header: string): void {
    const { previousSnapshot, previousJournal, draft } = this.layout;
    writeDurably(previousSnapshot, image, draft);
    for (const path of [previousSnapshot, previousJournal]) rmSync(`${path}.tmp`, { force: true });
    writeDurably(previousJournal, header);
  }
}
