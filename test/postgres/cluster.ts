import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65_534;
export const PASSWORD = 'p@ss/w0rd #1';

function binaries() {
  const [newest] = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).sort((a, b) => Number(b) - Number(a));
  const folder = process.env.WAYMARK_POSTGRES ?? join(DEBIAN, newest ?? '', 'bin');
  if (existsSync(join(folder, 'initdb'))) return folder;
  throw new Error('No PostgreSQL server was found. Run .ci/install-tools, or set WAYMARK_POSTGRES to its bin folder.');
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/**
 * A PostgreSQL of its own, in a scratch folder and on a free loopback port, with a self-signed certificate. It needs no
 * test runner, so benchmarks use it too. The server refuses to run as root, so root runs it as nobody.
 */
export async function startCluster({ durable = false } = {}) {
  const bin = binaries();
  const folder = mkdtempSync(join(tmpdir(), 'waymark-postgres-'));
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, HOME: folder, PGPASSWORD: PASSWORD } };
  const run = (program, ...args) =>
    execFileSync(program, args, { ...options, stdio: 'pipe', maxBuffer: 2 ** 30 }).toString();
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  run(
    join(bin, 'initdb'),
    '-D',
    'data',
    '-U',
    'admin',
    '--pwfile=password',
    '-A',
    'scram-sha-256',
    '-E',
    'UTF8',
    '--no-sync',
  );
  const [certificate, key] = [join(folder, 'server.crt'), join(folder, 'server.key')];
  const subject = ['-subj', '/CN=waymark-test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  run('openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', certificate, ...subject);
  chmodSync(key, 0o600);

  const probe = createServer();
  const port = await listening(probe);
  await once(probe.close(), 'close');
  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: folder,
    fsync: durable,
    ssl: true,
    ssl_cert_file: certificate,
    ssl_key_file: key,
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const server = spawn(join(bin, 'postgres'), ['-D', 'data', ...flags], {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(server, 'exit');
  let log = '';
  await new Promise((resolve, reject) => {
    server.stderr.on(
      'data',
      (chunk) => (log = (log + chunk).slice(-4000)).includes('ready to accept') && resolve(undefined),
    );
    exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)));
  });

  const url = (database, { role = 'admin', port: through = port } = {}) =>
    `postgres://${role}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${through}/${database}`;
  async function session(database, role = 'admin') {
    const client = new pg.Client({ connectionString: url(database, { role }), ssl: false });
    await client.on('error', () => {}).connect();
    return client;
  }
  async function sql(database, text, role = 'admin') {
    const client = await session(database, role);
    return client
      .query(text)
      .then(({ rows }) => rows)
      .finally(() => client.end());
  }

  let databases = 0;
  return {
    port,
    folder,
    certificate,
    sql,
    /** A new, empty database. */
    async database() {
      const name = `db${++databases}`;
      await sql('postgres', `CREATE DATABASE ${name}`);
      const client = ['-h', '127.0.0.1', '-p', String(port), '-U', 'admin', '-d', name];
      return {
        name,
        url: (more?) => url(name, more),
        sql: (text, role?) => sql(name, text, role),
        session: () => session(name),
        dump: () => run(join(bin, 'pg_dump'), ...client, '--clean'),
        load: (dump) =>
          execFileSync(join(bin, 'psql'), [...client, '-v', 'ON_ERROR_STOP=1'], { ...options, input: dump }),
      };
    },
    async stop() {
      server.kill('SIGQUIT');
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * The network between one machine and a cluster. Its `state` is 'up', 'down' (it hangs up) or 'silent' (it accepts and
 * never answers). With `cutAfter`, it kills a connection once that many more packets have passed, in either direction.
 */
export async function startWire(port) {
  const sockets = new Set();
  const server = createServer((near) => {
    wire.connections++;
    sockets.add(near.on('error', () => {}).on('close', () => sockets.delete(near)));
    if (wire.state === 'down') near.destroy();
    if (wire.state !== 'up') return;
    const far = connect(port, '127.0.0.1').on('error', () => {});
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.setNoDelay().on('close', () => to.end());
      from.on('data', (chunk) => {
        wire.bytes += chunk.length;
        if (wire.cutAfter-- !== 0) return to.write(chunk);
        wire.cuts++;
        near.destroy();
        return far.destroy();
      });
    }
  });
  const wire = {
    port: await listening(server),
    state: 'up',
    cutAfter: Infinity,
    connections: 0,
    bytes: 0,
    cuts: 0,
    hangUp: () => sockets.forEach((socket) => socket.destroy()),
    close() {
      wire.hangUp();
      server.close();
    },
  };
  return wire;
}
