import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { machine } from '../sync/machines';
import { startCluster, startWire } from './cluster';

export const PASSPHRASE = 'correct horse battery staple';

/** One cluster for a file's tests, each of which takes a database of its own. */
export function usePostgres() {
  let cluster;
  beforeAll(async () => void (cluster = await startCluster()));
  afterAll(() => cluster?.stop());

  async function wire() {
    const started = await startWire(cluster.port);
    onTestFinished(started.close);
    return started;
  }

  /** A machine that has set up sync, over a wire of its own. */
  async function linked(db, { backup = undefined, ...options } = {}) {
    const [own, one] = [await wire(), await machine(options)];
    await one.call('sync/setup', { url: db.url({ port: own.port }), passphrase: PASSPHRASE, yes: true, backup });
    return { ...one, wire: own, sync: () => one.call('sync/now') };
  }

  return { cluster: () => cluster, database: () => cluster.database(), wire, linked };
}

export const countOf = async (db, table) => Number((await db.sql(`SELECT count(*) FROM ${table}`))[0].count);

/** A dump, with what it writes in hexadecimal or could hold in base64 decoded too. */
export function readable(dump) {
  const hex = [...dump.matchAll(/\\x([0-9a-f]+)/g)].map(([, digits]) => Buffer.from(digits, 'hex').toString('latin1'));
  const base64 = [...dump.matchAll(/[\w+/-]{16,}/g)].map(([text]) => Buffer.from(text, 'base64').toString('latin1'));
  return [dump, ...hex, ...base64].join('\n').toLowerCase();
}
