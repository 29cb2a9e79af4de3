import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import initSqlJs from 'sql.js';
import { describe, expect, test } from 'vitest';
import { layoutOf } from '../../sidecar/store/layout';
import { openStore } from '../../sidecar/store/open';
import { damageReports } from '../../sidecar/store/set-aside';
import { filesHolding, readTree } from '../support/files';
import { scratchFolder } from '../support/scratch';

const FORMAT = [
  `CREATE TABLE things (id TEXT PRIMARY KEY, value, rank INTEGER UNIQUE);
   CREATE TABLE pairs (a TEXT, b INTEGER, PRIMARY KEY (a, b)) WITHOUT ROWID;`,
];
const put = (store, id, value = id) => store.run('INSERT OR REPLACE INTO things VALUES (?, ?, NULL)', [id, value]);
const ids = (store) => store.all('SELECT id FROM things ORDER BY id').map((row) => row.id);

/** A closed store: a and b in the previous snapshot, c in the current one, d and e in the journal alone. */
async function storeWithHistory() {
  const file = join(scratchFolder(), 'store.sqlite');
  const store = await openStore(file, FORMAT);
  for (const batch of [['a', 'b'], ['c']]) {
    for (const id of batch) put(store, id);
    store.snapshot();
  }
  put(store, 'd');
  put(store, 'e');
  store.close();
  return layoutOf(file);
}

async function reopened(file, format = FORMAT, options = {}) {
  const store = await openStore(file, format, options);
  const found = ids(store);
  store.close();
  return found;
}

function flip(path, offset) {
  const bytes = fs.readFileSync(path);
  bytes[offset] ^= 0x10;
  fs.rmSync(path);
  fs.writeFileSync(path, bytes);
  return bytes;
}

test('parameters keep their type and their number, and a question mark in text is no parameter', async () => {
  const store = await openStore(join(scratchFolder(), 'store.sqlite'), FORMAT);
  const sql = `SELECT 'it''s?' AS "what?", ?2 AS text, -- isn't it?
    typeof(?1) AS bytes, 3 - ?3 AS number, ?4 IS NULL AS absent LIMIT ?3`;
  expect(store.all(sql, [Buffer.from('7'), '007', 1, undefined])).toEqual([
    { 'what?': "it's?", text: '007', bytes: 'blob', number: 2, absent: 1 },
  ]);
  expect(store.all('EXPLAIN QUERY PLAN SELECT * FROM things WHERE id = ?', ['a'])[0].detail).toContain('USING INDEX');
  store.close();
});

test('any mix of writes, rollbacks and snapshots reopens to the same rows', async () => {
  const folder = scratchFolder();
  const key = fc.constantFrom('a', 'b', 'ü"\n', '');
  const value = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.uint8Array(),
  );
  const step = fc.oneof(
    fc.tuple(fc.constant('INSERT OR REPLACE INTO things VALUES (?, ?, ?)'), fc.tuple(key, value, fc.nat(2))),
    fc.tuple(fc.constant('UPDATE OR REPLACE things SET id = ? WHERE id = ?'), fc.tuple(key, key)),
    fc.tuple(fc.constant('INSERT OR IGNORE INTO pairs VALUES (?, ?)'), fc.tuple(key, fc.maxSafeInteger())),
    fc.tuple(fc.constantFrom('DELETE FROM things', 'DELETE FROM pairs'), fc.constant([])),
  );
  const transaction = fc.tuple(fc.array(step), fc.constantFrom('commit', 'commit', 'rollback', 'snapshot', 'erase'));
  const dump = (store) => [store.all('SELECT * FROM things ORDER BY id'), store.all('SELECT * FROM pairs')];
  let run = 0;

  await fc.assert(
    fc.asyncProperty(fc.array(transaction), async (transactions) => {
      const file = join(folder, `${run++}.sqlite`);
      const store = await openStore(file, FORMAT);
      for (const [steps, end] of transactions) {
        const work = () => {
          for (const [sql, params] of steps) store.run(sql, params);
          if (end === 'rollback') throw new Error('changed my mind');
        };
        if (end === 'rollback') expect(() => store.transact(work)).toThrow('changed my mind');
        else if (end === 'erase') store.erase(work);
        else store.transact(work);
        if (end === 'snapshot') store.snapshot();
      }
      const before = dump(store);
      store.close();
      const again = await openStore(file, FORMAT);
      expect(dump(again)).toEqual(before);
      again.close();
    }),
    { numRuns: 40 },
  );
});

test('a commit writes as many bytes in a large store as in a small one', async () => {
  const written = [];
  for (const rows of [1000, 9000]) {
    const layout = layoutOf(join(scratchFolder(), 'store.sqlite'));
    const store = await openStore(layout.snapshot, FORMAT);
    store.transact(() => Array.from({ length: rows }, (_, index) => put(store, `row ${index}`)));
    store.snapshot();
    const [snapshot, before] = [fs.readFileSync(layout.snapshot), fs.statSync(layout.journal).size];
    put(store, 'one more');
    written.push(fs.statSync(layout.journal).size - before);
    expect(fs.readFileSync(layout.snapshot).equals(snapshot)).toBe(true);
    store.close();
  }
  expect(written[1]).toBe(written[0]);
});

test('a snapshot is an ordinary SQLite file, and is complete without its folder', async () => {
  const layout = await storeWithHistory();
  const store = await openStore(layout.snapshot, FORMAT);
  store.snapshot();
  store.close();
  fs.rmSync(layout.folder, { recursive: true });

  const plain = new (await initSqlJs()).Database(fs.readFileSync(layout.snapshot));
  expect(plain.exec('PRAGMA integrity_check')[0].values).toEqual([['ok']]);
  expect(await reopened(layout.snapshot)).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('opening a copied snapshot leaves its bytes alone, and what is then written is safe', async () => {
  const layout = layoutOf(join(scratchFolder(), 'copy.sqlite'));
  fs.copyFileSync((await storeWithHistory()).snapshot, layout.snapshot);
  const before = fs.readFileSync(layout.snapshot);
  const store = await openStore(layout.snapshot, FORMAT, { portable: true });
  store.snapshot();
  expect(fs.readFileSync(layout.snapshot).equals(before)).toBe(true);
  put(store, 'z');
  store.close();
  flip(layout.snapshot, 5000);
  expect(await reopened(layout.snapshot)).toEqual([...'abcz']);
});

test('text with a NUL or half a surrogate pair is kept to its end', async () => {
  const store = await openStore(join(scratchFolder(), 'store.sqlite'), FORMAT);
  put(store, 'a', 'before\0middle\ud800after');
  expect(store.all('SELECT value FROM things')).toEqual([{ value: 'before\ufffdmiddle\ufffdafter' }]);
  store.close();
});

test('a second writer is refused until the first has closed', async () => {
  const { snapshot } = await storeWithHistory();
  const first = await openStore(snapshot, FORMAT);
  await expect(openStore(snapshot, FORMAT)).rejects.toMatchObject({ code: 'store-locked' });
  const waiting = reopened(snapshot, FORMAT, { lockWaitMs: 30_000 });
  put(first, 'f');
  first.close();
  expect(await waiting).toContain('f');
});

test('a copy of a closed store is not locked by the process that had it open', async () => {
  const [{ snapshot }, copy] = [await storeWithHistory(), scratchFolder()];
  fs.cpSync(join(snapshot, '..'), copy, { recursive: true });
  expect(await reopened(join(copy, 'store.sqlite'))).toHaveLength(5);
});

test('a write that cannot reach the journal is rolled back', async () => {
  const layout = await storeWithHistory();
  const store = await openStore(layout.snapshot, FORMAT);
  fs.renameSync(layout.journal, `${layout.journal}.away`);
  fs.mkdirSync(layout.journal);
  expect(() => put(store, 'lost')).toThrow();
  fs.rmdirSync(layout.journal);
  fs.renameSync(`${layout.journal}.away`, layout.journal);
  put(store, 'f');
  expect(ids(store)).not.toContain('lost');
  store.close();
  expect(await reopened(layout.snapshot)).toEqual(['a', 'b', 'c', 'd', 'e', 'f']);
});

test('erasing leaves the text in no file', async () => {
  const folder = scratchFolder();
  const store = await openStore(join(folder, 'store.sqlite'), FORMAT);
  for (let index = 0; index < 300; index++) {
    put(store, `row ${(index * 7) % 300}`, index % 50 === 0 ? `zebrafinch ${'x'.repeat(index * 30)}` : 'y'.repeat(200));
    if (index % 100 === 99) store.snapshot();
  }
  put(store, 'last', 'zebrafinch');
  expect(filesHolding(folder, 'zebrafinch')).toHaveLength(4);
  store.erase(() => store.run(`DELETE FROM things WHERE value LIKE 'zebrafinch%'`));
  expect(filesHolding(folder, 'zebrafinch')).toEqual([]);
  expect(ids(store)).toHaveLength(294);
  store.close();
});

test("git ignores a store's folder", async () => {
  const { snapshot } = await storeWithHistory();
  const git = (...args) => execFileSync('git', args, { cwd: join(snapshot, '..'), encoding: 'utf8', stdio: 'pipe' });
  git('init');
  expect(git('status', '--porcelain')).toBe('?? store.sqlite\n');
});

describe('formats', () => {
  const NEXT = [...FORMAT, `ALTER TABLE things ADD COLUMN label TEXT; UPDATE things SET label = upper(id)`];

  test('the journal is replayed under its own format, and then the store is migrated', async () => {
    const { snapshot } = await storeWithHistory();
    const store = await openStore(snapshot, NEXT);
    expect(store.all('SELECT label FROM things ORDER BY id').map((row) => row.label)).toEqual([...'ABCDE']);
    store.run(`INSERT INTO things VALUES ('f', 1, 1, 'F')`);
    store.close();
    flip(snapshot, 5000);
    expect(await reopened(snapshot, NEXT)).toEqual([...'abcdef']);
  });

  test('a migration that fails changes nothing', async () => {
    const { snapshot } = await storeWithHistory();
    await expect(openStore(snapshot, [...FORMAT, 'DELETE FROM things; NOT SQL'])).rejects.toThrow();
    expect(await reopened(snapshot)).toEqual([...'abcde']);
  });

  test('a newer format is refused untouched', async () => {
    const { snapshot } = await storeWithHistory();
    await reopened(snapshot, NEXT);
    const before = readTree(join(snapshot, '..'));
    await expect(openStore(snapshot, FORMAT)).rejects.toMatchObject({ code: 'store-too-new' });
    expect(readTree(join(snapshot, '..'))).toEqual(before);
  });

  test("someone else's file is refused untouched", async () => {
    const folder = scratchFolder();
    fs.writeFileSync(join(folder, 'notes.txt'), 'my shopping list');
    await expect(openStore(join(folder, 'notes.txt'), FORMAT)).rejects.toThrow('is not a Waymark store');
    expect(readTree(folder)).toEqual({ 'notes.txt': 'my shopping list' });
  });
});

describe('damage', () => {
  test.each([0, 70, 4200, 8100, 12_000])('a snapshot with byte %i flipped is set aside and rebuilt', async (offset) => {
    const layout = await storeWithHistory();
    const damaged = flip(layout.snapshot, offset);
    expect(await reopened(layout.snapshot)).toEqual([...'abcde']);
    const [report] = damageReports(layout.snapshot);
    expect(report.lossy).toBe(false);
    expect(fs.readFileSync(report.path).equals(damaged)).toBe(true);
  });

  test.each([0, 6000])('a snapshot cut to %i bytes is rebuilt', async (length) => {
    const layout = await storeWithHistory();
    fs.truncateSync(layout.snapshot, length);
    expect(await reopened(layout.snapshot)).toEqual([...'abcde']);
  });

  test('with both snapshots damaged, nothing is overwritten', async () => {
    const layout = await storeWithHistory();
    const damaged = flip(layout.snapshot, 9000);
    flip(layout.previousSnapshot, 9000);
    await expect(openStore(layout.snapshot, FORMAT)).rejects.toMatchObject({ code: 'store-damaged' });
    expect(fs.readFileSync(layout.snapshot).equals(damaged)).toBe(true);
  });

  test('a torn tail is set aside, and later writes are kept', async () => {
    const layout = await storeWithHistory();
    fs.appendFileSync(layout.journal, '0123456789abcdef {"number":6,"chan');
    const store = await openStore(layout.snapshot, FORMAT);
    put(store, 'f');
    store.close();
    expect(await reopened(layout.snapshot)).toEqual([...'abcdef']);
    expect(damageReports(layout.snapshot)).toMatchObject([{ lossy: false }]);
  });

  test('a damaged record costs only itself, and is reported', async () => {
    const layout = await storeWithHistory();
    flip(layout.journal, fs.readFileSync(layout.journal).indexOf('["d"') + 2);
    expect(await reopened(layout.snapshot)).toEqual([...'abce']);
    expect(damageReports(layout.snapshot)).toMatchObject([{ lossy: true }]);
  });

  test('a damaged header costs nothing', async () => {
    const layout = await storeWithHistory();
    flip(layout.journal, 30);
    expect(await reopened(layout.snapshot)).toEqual([...'abcde']);
  });

  test('a file that was put back to an earlier copy opens as that copy', async () => {
    const layout = await storeWithHistory();
    fs.copyFileSync(layout.previousSnapshot, layout.snapshot);
    expect(await reopened(layout.snapshot, FORMAT, { portable: true })).toEqual(['a', 'b']);
    expect(damageReports(layout.snapshot)).toHaveLength(1);
  });

  test('a deleted file starts afresh if a person named it, and is rebuilt otherwise', async () => {
    const [named, ours] = [await storeWithHistory(), await storeWithHistory()];
    for (const layout of [named, ours]) fs.rmSync(layout.snapshot);
    expect(await reopened(named.snapshot, FORMAT, { portable: true })).toEqual([]);
    expect(await reopened(ours.snapshot)).toEqual([...'abcde']);
  });
});
