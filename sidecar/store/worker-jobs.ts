import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Migrations } from './load';

/** Below this size, a store's work is over before a thread would have started. */
export const LARGE_STORE_BYTES = 1024 * 1024;

export type StoreJob =
  { kind: 'vacuum'; image: ArrayBuffer } | { kind: 'settle'; file: string; migrations: Migrations; portable: boolean };

/** The image without stray copies of deleted rows. The one that is passed in cannot be used afterwards. */
export async function vacuumInWorker({ buffer }: Buffer<ArrayBuffer>): Promise<Buffer<ArrayBuffer>> {
  return Buffer.from(await inWorker<ArrayBuffer>({ kind: 'vacuum', image: buffer }, [buffer]));
}

/** Replays, migrates and writes a store, so that opening it has only a snapshot to read. The caller holds the lock. */
export function settleInWorker(file: string, migrations: Migrations, portable: boolean): Promise<void> {
  return inWorker({ kind: 'settle', file, migrations, portable });
}

/** Settles only once the thread has ended, so that it can no longer touch a file. */
function inWorker<Result>(workerData: StoreJob, transferList: ArrayBuffer[] = []): Promise<Result> {
  return new Promise((resolve, reject) => {
    let finish = () => reject(new Error("The store's thread ended without an answer"));
    new Worker(join(__dirname, 'store-worker.js'), { workerData, transferList })
      .on('message', (result: Result) => (finish = () => resolve(result)))
      .on('error', (error: Error) => (finish = () => reject(error)))
      .on('exit', () => finish());
  });
}
