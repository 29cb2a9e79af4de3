import { existsSync, readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { isAbsolute } from 'node:path';
import type { ClientConfig } from 'pg';
import { WaymarkError } from '../../protocol/errors';
import { decodeText } from '../../text/decode';

const DEFAULT_PORT = 5432;
const CA_ONLY_MODES = ['require', 'verify-ca'];
const TLS_MODES = [...CA_ONLY_MODES, 'verify-full'];
const SSL_MODES = [...TLS_MODES, 'disable', 'allow', 'prefer'];
const TLS_FILE_OPTIONS = { sslrootcert: 'ca', sslcert: 'cert', sslkey: 'key' };

/** Errors never quote the connection string, which holds a password. */
const badConnectionString = (problem: string) =>
  new WaymarkError('bad-usage', `The connection string ${problem}.`, { action: 'edit-connection-string' });
const unparsable = () =>
  badConnectionString(
    'cannot be read. Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with marks such as # / ? % in the password percent-encoded',
  );

function parseConnectionString(text: string) {
  // A Unix socket's string has a user and no host, which `URL` rejects.
  const normalised = text.trim().replace(/^([^/]*\/\/[^/]*@)\//, '$1localhost/');
  try {
    const url = new URL(normalised);
    const query = url.searchParams;
    const part = (name: string, encoded: string) => query.get(name) ?? decodeURIComponent(encoded);
    const port = Number(part('port', url.port) || DEFAULT_PORT);
    // An @ after the host means that an unescaped character in the password ended the user part early.
    const truncated = (url.pathname + url.hash).includes('@') || [...query.keys()].some((name) => name.includes('@'));
    if (!/^postgres(ql)?:\/\//i.test(normalised) || truncated || !Number.isInteger(port) || port < 1 || port > 65_535)
      throw unparsable();
    return {
      host: part('host', url.hostname).replace(/^\[(.*)]$/, '$1') || 'localhost',
      port,
      user: part('user', url.username),
      password: part('password', url.password),
      database: part('dbname', url.pathname.slice(1)),
      query,
    };
  } catch {
    throw unparsable();
  }
}

function isLocal(host: string): boolean {
  return host.startsWith('/') || /^(?:localhost|::1)$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));
}

/** The server and the database, without the password. */
export function describeAddress(url: string): string {
  const { host, port, user, database } = parseConnectionString(url);
  return `${user && `${user}@`}${host.includes(':') ? `[${host}]` : host}:${port}/${database || user}`;
}

/**
 * The certificate's authority is always verified, and only a server on this machine may go without TLS. As in libpq,
 * `require` and `verify-ca` with a CA file skip the host's name. Without a file the name is checked in every mode, since
 * anyone can get a certificate from a public authority.
 */
export function clientConfig(url: string): ClientConfig {
  const { query, ...server } = parseConnectionString(url);
  const mode =
    query.get('sslmode') ?? (query.has('sslrootcert') || query.get('ssl') === 'true' ? 'verify-full' : 'prefer');
  const local = isLocal(server.host);
  if (!SSL_MODES.includes(mode) || (mode === 'disable' && !local)) {
    throw badConnectionString(
      'asks for a link without verified TLS, and only a server on this machine may go without TLS. Leave sslmode ' +
        'out, and for a private authority add sslrootcert=FILE',
    );
  }
  const options = query.get('options') ?? undefined;
  if (local && (server.host.startsWith('/') || !TLS_MODES.includes(mode))) return { ...server, options, ssl: false };
  const files = Object.entries(TLS_FILE_OPTIONS).flatMap(([name, option]): [string, string][] => {
    const path = query.get(name) ?? 'system';
    if (path === 'system') return [];
    if (!isAbsolute(path)) throw badConnectionString(`needs an absolute path for ${name}`);
    if (!existsSync(path)) throw badConnectionString(`names a file for ${name} that does not exist: ${path}`);
    return [[option, decodeText(readFileSync(path), path)]];
  });
  const tls = Object.fromEntries(files);
  const anyName = 'ca' in tls && CA_ONLY_MODES.includes(mode) ? { checkServerIdentity: () => undefined } : {};
  // Without the host, a certificate for an IP address would be checked against "localhost".
  return { ...server, options, ssl: { ...tls, ...anyName, host: server.host, rejectUnauthorized: true } };
}
