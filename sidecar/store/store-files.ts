import { existsSync, readFileSync, rmSync } from 'node:fs';
import { appendDurably, keepCopy, renameDurably, writeDraft, writeDurably } from '../system/files';
import { newId } from '../system/ids';
import { giveWay } from '../system/time-slices';
import type { TableChange } from './changes';
import type { Database } from './database';
import { journalLine } from './journal';
import type { StoreLayout } from './layout';
import type { LoadedStore } from './load';
import { checksumInSlices, exportMarked, seal, type SnapshotMark } from './snapshot';
import { LARGE_STORE_BYTES, vacuumInWorker } from './worker-jobs';

/** A snapshot is taken when the journal outgrows both this and the last snapshot, so its cost per write is constant. */
const SNAPSHOT_AFTER_BYTES = 2 * 1024 * 1024;
/** Closing with a longer journal than this takes a snapshot, to keep the next start quick. */
const SNAPSHOT_ON_CLOSE_BYTES = 128 * 1024;

/** A snapshot on its way to the disk. */
interface NextSnapshot {
  mark: SnapshotMark;
  /** Whether it also replaces the fallback files, so that no old data remains. */
  rewrite: boolean;
  /** How many erasures it includes. */
  erasures: number;
  /** The journal's lines since it was taken, which begin the journal that follows it. */
  later: string[];
}

/** Writes a store's journal and snapshots. */
export class StoreFiles {
  /** How many erasing transactions were committed, and how many of them the files are free of. */
  private readonly erasures = { committed: 0, finished: 0 };
  /** Moving rows between pages leaves stray copies that secure_delete does not clear, until a vacuum. */
  private hasStrayCopies = false;
  /** The snapshot that is being written in the background. It is given up by unsetting this. */
  private next?: NextSnapshot;
  private background?: Promise<void>;
  private closed = false;
  /** The number of the last transaction in the latest snapshot that this has written. */
  private snapshotNumber = 0;

  constructor(
    private readonly layout: StoreLayout,
    private readonly format: number,
    private readonly db: Database,
    private readonly state: Omit<LoadedStore, 'db'>,
    private readonly onExport: () => void,
  ) {
    this.giveUpNext();
    this.flushPendingWrite();
  }

  append(changes: TableChange[], erase?: true): void {
    const { state } = this;
    const line = journalLine({ number: state.number + 1, changes, erase });
    appendDurably(this.layout.journal, line);
    this.next?.later.push(line);
    state.number++;
    state.snapshotStale = true;
    state.journalBytes += Buffer.byteLength(line);
    // If it fails nothing is lost, since the journal holds it all. The next write retries it and reports the error.
    if (state.journalBytes > Math.max(SNAPSHOT_AFTER_BYTES, state.snapshotBytes) && !this.background)
      this.snapshotInBackground().catch(() => undefined);
  }

  /** From now on, the next snapshot of any kind replaces every file. */
  noteErasure(): void {
    this.erasures.committed++;
    this.hasStrayCopies = true;
  }

  /** Resolves when no file holds what has been erased so far. */
  async finishErasures(): Promise<void> {
    const { erasures } = this;
    for (const wanted = erasures.committed; erasures.finished < wanted;) {
      if (this.closed) throw new Error('The store was closed first.');
      if (this.isLarge()) await (this.background ?? this.snapshotInBackground());
      else this.snapshot();
    }
  }

  /** Resolves when the snapshot holds every transaction so far. */
  async catchUp(): Promise<void> {
    const { state } = this;
    for (
      const wanted = state.number;
      state.snapshotStale && this.snapshotNumber < wanted && this.isLarge() && !this.closed;
    )
      await (this.background ?? this.snapshotInBackground());
    if (!this.isLarge() && !this.closed) this.snapshot();
  }

  snapshot(): void {
    if (this.state.snapshotStale || this.owesErasure()) this.state.pendingWrite ??= 'snapshot';
    this.flushPendingWrite();
  }

  close(): void {
    this.closed = true;
    try {
      this.giveUpNext();
      if (this.state.journalBytes > SNAPSHOT_ON_CLOSE_BYTES || this.owesErasure()) this.snapshot();
    } catch {
      // The journal holds it all, and the next open finishes any erasure.
    }
  }

  /** Does, at once, what must be written before the journal accepts another record. */
  flushPendingWrite(): void {
    const { state, layout } = this;
    if (!state.pendingWrite) return;
    this.giveUpNext();
    if (state.pendingWrite === 'adopt') {
      this.adopt();
      return;
    }
    if (this.hasStrayCopies || state.pendingWrite === 'rewrite') this.db.script('VACUUM');
    this.hasStrayCopies = false;
    const next = this.planSnapshot();
    const image = seal(this.export(next));
    this.install(next, image.length, (path) => writeDurably(path, image, layout.draft));
  }

  private isLarge(): boolean {
    return this.state.snapshotBytes + this.state.journalBytes > LARGE_STORE_BYTES;
  }

  private owesErasure(): boolean {
    return this.erasures.finished < this.erasures.committed;
  }

  /** If the background fails, the snapshot is taken the plain way, which either works or reports why not. */
  private snapshotInBackground(): Promise<void> {
    return (this.background = this.writeNext()
      .catch(() => (this.closed ? undefined : this.snapshot()))
      .finally(() => (this.background = undefined)));
  }

  /** Transactions go on meanwhile. Only the last step, which is synchronous, touches a file that opening reads. */
  private async writeNext(): Promise<void> {
    const { nextSnapshot, nextPrevious, snapshot } = this.layout;
    await giveWay();
    if (this.closed) return;
    const next = (this.next = this.planSnapshot());
    const exported = this.export(next);
    await giveWay();
    const image = this.hasStrayCopies ? await vacuumInWorker(exported) : exported;
    seal(image, await checksumInSlices(image));
    for (const draft of next.rewrite ? [nextPrevious, nextSnapshot] : [nextSnapshot])
      if (this.next === next) await writeDraft(draft, image);
    if (this.next !== next) return;
    this.next = undefined;
    this.state.pendingWrite = next.rewrite ? 'rewrite' : 'snapshot';
    this.install(next, image.length, (path) => renameDurably(path === snapshot ? nextSnapshot : nextPrevious, path));
  }

  private giveUpNext(): void {
    this.next = undefined;
    for (const draft of [this.layout.nextSnapshot, this.layout.nextPrevious]) rmSync(draft, { force: true });
  }

  private planSnapshot(): NextSnapshot {
    const { base, number, pendingWrite } = this.state;
    const rewrite = pendingWrite === 'rewrite' || this.owesErasure();
    return { mark: { id: newId(), parent: base, number }, rewrite, erasures: this.erasures.committed, later: [] };
  }

  private export({ mark }: NextSnapshot): Buffer<ArrayBuffer> {
    this.onExport();
    return exportMarked(this.db, mark);
  }

  /** Every step replaces one file whole, and the files open to the same state after a crash between any two. */
  private install(next: NextSnapshot, bytes: number, putImage: (path: string) => void): void {
    const { layout, state } = this;
    const { mark, rewrite } = next;
    const header = journalLine({ format: this.format, base: mark.id, parent: mark.parent });
    const later = next.later.join('');
    if (rewrite) this.resetFallbackFiles(putImage, header);
    else keepCopy(layout.snapshot, layout.previousSnapshot);
    putImage(layout.snapshot);
    if (!rewrite && existsSync(layout.journal)) keepCopy(layout.journal, layout.previousJournal);
    writeDurably(layout.journal, header + later);
    if (rewrite) this.erasures.finished = next.erasures;
    this.snapshotNumber = mark.number;
    state.base = mark.id;
    state.snapshotBytes = bytes;
    this.startJournal(later);
  }

  private adopt(): void {
    const { layout } = this;
    const header = journalLine({ format: this.format, base: this.state.base, parent: '' });
    this.resetFallbackFiles((path) => writeDurably(path, readFileSync(layout.snapshot), layout.draft), header);
    writeDurably(layout.journal, header);
    this.startJournal('');
  }

  private startJournal(records: string): void {
    this.state.journalBytes = Buffer.byteLength(records);
    this.state.snapshotStale = records !== '';
    this.state.pendingWrite = undefined;
  }

  /** Replaces the fallback files with a copy of the present state, and leaves nothing of the older ones. */
  private resetFallbackFiles(putImage: (path: string) => void, header: string): void {
    const { previousSnapshot, previousJournal, draft } = this.layout;
    putImage(previousSnapshot);
    for (const path of [draft, `${previousSnapshot}.tmp`, `${previousJournal}.tmp`]) rmSync(path, { force: true });
    writeDurably(previousJournal, header);
  }
}
