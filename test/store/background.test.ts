import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { layoutOf } from '../../sidecar/store/layout';
import { damageReports } from '../../sidecar/store/set-aside';
import { filesHolding } from '../support/files';
import { scratchFolder } from '../support/scratch';

const FORMAT = ['CREATE TABLE things (id TEXT PRIMARY KEY, value)'];
const put = (store, id, value = id) => store.run('INSERT OR REPLACE INTO things VALUES (?, ?)', [id, value]);
const count = (store) => store.count('SELECT count(*) FROM things');
const erase = (store, word) => store.beginErasing(() => store.run('DELETE FROM things WHERE instr(value, ?)', [word]));

/** The store finds its worker beside itself, so it is bundled as the sidecar is. */
let openStore;
beforeAll(() => {
  const outdir = fs.mkdtempSync(join(tmpdir(), 'waymark-store-'));
  const entryPoints = { open: 'sidecar/store/open.ts', 'store-worker': 'sidecar/store/worker.ts' };
  buildSync({ entryPoints, outdir, bundle: true, platform: 'node' });
  fs.copyFileSync('node_modules/sql.js/dist/sql-wasm.wasm', join(outdir, 'sql-wasm.wasm'));
  ({ openStore } = createRequire(import.meta.url)(join(outdir, 'open.js')));
  return () => fs.rmSync(outdir, { recursive: true });
});

/** 600 rows that fill 1.5 MB, of which 12 say zebrafinch and 12 say quagga. */
async function largeStore() {
  const folder = scratchFolder();
  const file = join(folder, 'store.sqlite');
  const store = await openStore(file, FORMAT);
  store.transact(() => {
    for (let at = 0; at < 600; at++)
      put(store, `row ${(at * 7) % 600}`, `${['zebrafinch', 'quagga'][at % 50] ?? ''} ${'x'.repeat(at * 8)}`);
  });
  return { folder, file, store };
}

const copyUnlocked = (from, to) => fs.cpSync(from, to, { recursive: true, filter: (path) => !path.endsWith('lock') });

/** Opens a copy of the files as they are now, as after a crash, and counts its rows with and without the snapshot. */
async function rowsAfterCrash(folder, absent = undefined) {
  const copies = [scratchFolder(), scratchFolder()];
  for (const copy of copies) copyUnlocked(folder, copy);
  fs.rmSync(join(copies[1], 'store.sqlite'));
  const counts = [];
  for (const copy of copies) {
    const store = await openStore(join(copy, 'store.sqlite'), FORMAT);
    counts.push(count(store));
    expect(damageReports(store.file).filter(({ lossy }) => lossy)).toEqual([]);
    if (absent) expect(filesHolding(copy, absent)).toEqual([]);
    store.close();
  }
  return counts;
}

/** Writes a row in each turn of the event loop until the work is done, and says how many. */
async function writeDuring(store, work) {
  let [written, done] = [0, false];
  const finished = work.finally(() => (done = true));
  for (; !done; await nextTurn()) if (written < 30) put(store, `meanwhile ${written++}`);
  await finished;
  return written;
}

test('a large store takes writes while it erases, and keeps them all and none of what was erased', async () => {
  const { folder, store } = await largeStore();
  store.snapshot();
  erase(store, 'zebrafinch');
  expect(await writeDuring(store, store.finishErasing())).toBe(30);
  expect(filesHolding(folder, 'zebrafinch')).toEqual([]);
  expect(fs.readFileSync(layoutOf(store.file).journal, 'utf8')).toContain('meanwhile 29');
  expect(await rowsAfterCrash(folder)).toEqual([618, 618]);

  // The database in memory was not vacuumed, and must not bring the text back.
  await store.snapshotInBackground();
  put(store, 'later');
  store.snapshot();
  expect(filesHolding(folder, 'zebrafinch')).toEqual([]);
  store.close();
});

test('an erasure that begins during a snapshot or another erasure is finished too', async () => {
  const { folder, store } = await largeStore();
  const snapshot = store.snapshotInBackground();
  for (const word of ['zebrafinch', 'quagga']) {
    while (!fs.existsSync(layoutOf(store.file).nextSnapshot)) await nextTurn();
    erase(store, word);
    const erasing = store.finishErasing();
    await (word === 'quagga' ? erasing : snapshot);
  }
  expect([...filesHolding(folder, 'zebrafinch'), ...filesHolding(folder, 'quagga')]).toEqual([]);
  expect(await rowsAfterCrash(folder)).toEqual([576, 576]);
  store.close();
});

test.each(['crash', 'close'])('a %s while drafts are being written leaves an erasure finished', async (end) => {
  const { folder, file, store } = await largeStore();
  const snapshot = store.snapshotInBackground();
  while (!fs.existsSync(layoutOf(file).nextSnapshot)) await nextTurn();
  erase(store, 'zebrafinch');
  if (end === 'close') store.close();
  expect(await rowsAfterCrash(folder, 'zebrafinch')).toEqual([588, 588]);
  await snapshot;
  if (end === 'crash') store.close();
  expect(filesHolding(folder, 'zebrafinch')).toEqual([]);
});

test('when a draft cannot be written, the erasure says that the text remains, and is finished later', async () => {
  const { folder, file, store } = await largeStore();
  const { nextPrevious } = layoutOf(file);
  fs.mkdirSync(nextPrevious);
  erase(store, 'zebrafinch');
  await expect(store.finishErasing()).rejects.toThrow('It is deleted, but stays in the files');
  fs.rmdirSync(nextPrevious);
  put(store, 'next');
  expect(filesHolding(folder, 'zebrafinch')).toEqual([]);
  store.close();
});

test('a long journal is replayed and migrated in the worker, once, and a step that fails is reported', async () => {
  const { folder, store } = await largeStore();
  const file = join(scratchFolder(), 'store.sqlite');
  copyUnlocked(folder, join(file, '..'));
  store.close();
  const opened = await openStore(file, [...FORMAT, `INSERT INTO things VALUES (random(), 'migrated')`]);
  expect(count(opened)).toBe(601);
  opened.close();
  await expect(openStore(file, [...FORMAT, '', 'DELETE FROM nowhere'])).rejects.toThrow('no such table');
});
