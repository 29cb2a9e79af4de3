import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { WaymarkError } from '../protocol/errors';
import { ifPresent, makePrivateFolder, statIfPresent, writeDurably } from '../system/files';
import { takeLock } from '../system/lock';
import { loadSqlite } from './database';
import { layoutOf, type StoreLayout } from './layout';
import { loadStore, refuseNewer, type LoadOptions, type Migrations } from './load';
import { checksumInSlices, formatOf } from './snapshot';
import { Store } from './store';
import { LARGE_STORE_BYTES, settleInWorker } from './worker-jobs';

const LOCK_POLL_MS = 50;

export interface OpenOptions {
  /** True for a file that the user names, and may delete or replace between commands. */
  portable?: boolean;
  /** How long to wait for another writer to finish. */
  lockWaitMs?: number;
}

/** Opens a store as its only writer, creating it if need be. A file that is refused is left exactly as it was. */
export async function openStore(file: string, migrations: Migrations, options: OpenOptions = {}): Promise<Store> {
  const layout = layoutOf(file);
  refuseUnreadable(layout, migrations);
  const open = await loadSqlite();

  makePrivateFolder(layout.folder);
  const lock = await waitForLock(layout, options.lockWaitMs ?? 0);
  try {
    if (!existsSync(layout.gitignore)) writeDurably(layout.gitignore, '*\n');
    const { portable = false } = options;
    // If the thread fails, the same work is done below, which reports why.
    if (isSlowToLoad(layout, migrations)) await settleInWorker(file, migrations, portable).catch(() => undefined);
    const loaded = loadStore({ layout, migrations, open, portable, read: await readIfLarge(layout.snapshot) });
    return new Store(layout, migrations.length, loaded, () => lock.release());
  } catch (error) {
    lock.release();
    throw error;
  }
}

const sizeOf = (path: string) => statIfPresent(path)?.size ?? 0;

/** Whether there is a long journal to replay, or a large snapshot to migrate. */
function isSlowToLoad({ snapshot, journal }: StoreLayout, migrations: Migrations): boolean {
  if (sizeOf(journal) > LARGE_STORE_BYTES) return true;
  return sizeOf(snapshot) > LARGE_STORE_BYTES && formatOf(readHead(snapshot)) !== migrations.length;
}

async function readIfLarge(snapshot: string): Promise<LoadOptions['read']> {
  if (sizeOf(snapshot) <= LARGE_STORE_BYTES) return undefined;
  const image = await readFile(snapshot);
  return { image, checksum: await checksumInSlices(image) };
}

function refuseUnreadable(layout: StoreLayout, migrations: Migrations): void {
  const head = ifPresent(() => readHead(layout.snapshot));
  if (!head?.length) return;
  const format = formatOf(head);
  refuseNewer(layout.snapshot, format, migrations);
  if (format === undefined && !existsSync(layout.previousSnapshot)) {
    throw new WaymarkError(
      'bad-input',
      `${layout.snapshot} is not a Waymark store, and was left untouched. Name a store, or a file that does not exist yet.`,
    );
  }
}

function readHead(path: string): Buffer {
  const file = openSync(path, 'r');
  try {
    const head = Buffer.alloc(128);
    return head.subarray(0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

async function waitForLock(layout: StoreLayout, waitMs: number) {
  const deadline = performance.now() + waitMs;
  for (;;) {
    const lock = takeLock(layout.lock);
    if (lock.kind === 'taken') return lock;
    // A claim with no pid is still being written or was left by a crash. Either resolves within seconds, so keep
    // waiting.
    if (lock.pid !== undefined && performance.now() >= deadline) {
      const advice = 'Try again once it is done.';
      throw new WaymarkError('store-locked', `${layout.snapshot} is in use by process ${lock.pid}. ${advice}`);
    }
    await sleep(LOCK_POLL_MS);
  }
}
