import { strict as assert } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { MEMORY_FORMAT } from '../../sidecar/store/memory-format';
import { openStore } from '../../sidecar/store/open';
import { startCluster, startWire } from '../postgres/cluster';
import { sandboxIn } from '../support/sandbox';
import { inScratch, ms, percentile, timed, verdict } from './measure';
import { crowd } from './sync-crowd';

const SMALL = 1000;
const CHANGES = 25;
const ROWS_PER_INSERT = 200;

const seconds = (value) => `${(value / 1000).toFixed(1)} s`;
const NUMBERS = `WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ?)`;

/** Written in bulk, since carving them one by one would take longer than syncing them. */
function seed(store, notes) {
  store.run(
    `${NUMBERS} INSERT INTO notes (id, name, handle, version)
     SELECT printf('a%031x', n), 'note-' || n, 'note-' || n, printf('b%031x', n) FROM numbers`,
    [notes],
  );
  store.run(
    `INSERT INTO versions (id, note, state, description, body, kind, author, date, cues, files, sources, conflicts)
     SELECT version, id, 'active', body, body, 'fact', 'user', '2026-03-04T10:00:00.000Z', '', '[]', '[]', 0 FROM (
       SELECT *, printf('Service %d retries %d times, and then gives up and pages whoever is on call.', rowid, rowid % 9) AS body
       FROM notes)`,
  );
}

/** A real sidecar whose user scope starts with some notes. */
async function machine(root, notes, cleanUps) {
  const box = sandboxIn(root);
  const store = await openStore(join(box.home, 'user', 'store.sqlite'), MEMORY_FORMAT);
  if (notes > 0) seed(store, notes);
  store.snapshot();
  store.close();
  await box.data(['status']);
  const connection = wrapSocket(await dial(box.home), box.home);
  cleanUps.push(box.stop, () => connection.close());
  const call = (method, params = {}) =>
    connection.request(method, { target: { cwd: box.project, scope: 'user' }, ...params });
  await call('sidecar/status');
  return call;
}

/** Times a sync, and how long other calls to that sidecar wait meanwhile. */
async function firstSync(call, url) {
  await call('sync/setup', { url, passphrase: 'a passphrase for the benchmark', yes: true });
  const waits = [];
  let synced;
  const syncing = timed(() =>
    call('sync/now').then(
      (result) => (synced = result),
      (error) => (synced = error),
    ),
  );
  for (; !synced; await sleep(50)) waits.push(await timed(() => call('projects/list')));
  if (synced instanceof Error) throw synced;
  return {
    synced,
    time: seconds(await syncing),
    'other calls, p95': ms(percentile(waits, 0.95)),
    'other calls, worst': ms(percentile(waits, 1)),
  };
}

/** The peer: as many rows of the same size, with no encryption, merging or local store. */
async function plainInserts(db, rows) {
  const client = await db.session();
  const [{ bytes }] = (await client.query('SELECT avg(length(body))::int AS bytes FROM waymark.records')).rows;
  const bodies = Array.from({ length: ROWS_PER_INSERT }, () => randomBytes(bytes));
  await client.query('CREATE TABLE peer (id serial PRIMARY KEY, body bytea)');
  const time = await timed(async () => {
    for (let done = 0; done < rows; done += ROWS_PER_INSERT)
      await client.query('INSERT INTO peer (body) SELECT unnest($1::bytea[])', [bodies]);
  });
  await client.end();
  return { time: seconds(time) };
}

/** `npm run bench -- sync [NOTES] [CLIENTS]` */
export async function sync([large = 100_000, clients = 50] = []) {
  const cluster = await startCluster({ durable: true });
  await inScratch(async (folder) => {
    const cleanUps = [cluster.stop];
    try {
      const pairs = [];
      const firsts = {};
      for (const size of [SMALL, Number(large)]) {
        const [db, wire] = [await cluster.database(), await startWire(cluster.port)];
        cleanUps.push(wire.close);
        const from = await machine(join(folder, `from-${size}`), size, cleanUps);
        const to = await machine(join(folder, `to-${size}`), 0, cleanUps);
        const { synced: up, ...upload } = await firstSync(from, db.url({ port: wire.port }));
        const { synced: down, ...download } = await firstSync(to, db.url({ port: wire.port }));
        assert.deepEqual([up.sent, down.received], [size, size]);
        Object.assign(firsts, {
          [`${size} notes, up`]: upload,
          [`${size} notes, down and indexed`]: download,
          [`${size} plain rows, up`]: await plainInserts(db, size),
        });
        pairs.push({ size, from, to, wire, times: [], bytes: [] });
      }
      console.table(firsts);

      for (let change = 0; change < CHANGES; change++) {
        for (const { from, to, wire, times, bytes } of pairs) {
          const body = `It changed, for time ${change}.`;
          await from('notes/remember', { name: `note-${change}`, body });
          const before = wire.bytes;
          times.push(await timed(() => from('sync/now').then(() => to('sync/now'))));
          bytes.push(wire.bytes - before);
          assert.equal((await to('notes/show', { name: `note-${change}` })).body, body);
        }
      }
      const medians = pairs.map(({ size, times, bytes }) => ({
        size,
        time: percentile(times, 0.5),
        bytes: percentile(bytes, 0.5),
      }));
      console.table(
        Object.fromEntries(
          medians.map(({ size, time, bytes }) => [`${size} notes`, { 'one change, up and down': ms(time), bytes }]),
        ),
      );
      const ratio = medians[1].time / medians[0].time;
      console.log(
        `One change at ${large} notes costs ${ratio.toFixed(2)} times one at ${SMALL}. At most 1.5: ${verdict(ratio <= 1.5)}.`,
      );

      await crowd(cluster, folder, Number(clients));
    } finally {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    }
  });
}
