// The thread that does a large store's long work, so that the sidecar keeps answering. It does one job and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { loadSqlite } from './database';
import { layoutOf } from './layout';
import { loadStore } from './load';
import { Store } from './store';
import type { StoreJob } from './worker-jobs';

async function run(job: StoreJob): Promise<void> {
  const open = await loadSqlite();
  if (job.kind === 'vacuum') {
    const db = open(Buffer.from(job.image));
    db.script('VACUUM');
    const { buffer } = db.export();
    parentPort?.postMessage(buffer, [buffer]);
  } else {
    const { file, migrations, portable } = job;
    const layout = layoutOf(file);
    const loaded = loadStore({ layout, migrations, open, portable });
    new Store(layout, migrations.length, loaded, () => undefined).snapshot();
    parentPort?.postMessage(undefined);
  }
}

void run(workerData as StoreJob);
