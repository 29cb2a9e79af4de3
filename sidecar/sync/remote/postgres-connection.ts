import { systemErrorCode, WaymarkError } from '../../protocol/errors';
import type { Fix } from '../../protocol/fixes';
import { clientConfig, describeAddress } from './connection-string';

const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 60_000;

/** One connection. Each statement commits by itself, so a client that stalls holds no lock. */
export interface ServerConnection {
  /** The user, host and database, without the password. */
  where: string;
  /** `Row` is not validated, since it describes our own tables. */
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
}

/** Opens a connection for the duration of `work`. Aborting closes it at once. */
export async function withConnection<T>(
  url: string,
  signal: AbortSignal,
  work: (server: ServerConnection) => Promise<T>,
): Promise<T> {
  const where = describeAddress(url);
  const { Client } = await import('pg');
  const client = new Client({
    ...clientConfig(url),
    application_name: 'waymark',
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
  });
  // A broken connection also rejects the current or next query, which is where it is reported.
  client.on('error', () => undefined);
  const destroy = () => client.connection.stream.destroy();

  async function withClearErrors<R>(call: () => Promise<R>): Promise<R> {
    try {
      signal.throwIfAborted();
      return await call();
    } catch (error) {
      throw signal.aborted ? new WaymarkError('cancelled', 'The sync was cancelled.') : toSyncError(error, where);
    }
  }

  signal.addEventListener('abort', destroy);
  try {
    await withClearErrors(() => client.connect());
    return await work({
      where,
      query: <Row>(sql: string, params?: unknown[]) =>
        withClearErrors(async () => (await client.query(sql, params)).rows as Row[]),
    });
  } finally {
    signal.removeEventListener('abort', destroy);
    // A clean close keeps errors out of the server's log. It is not awaited, because a hung server would never answer.
    client.end().catch(() => undefined);
    setTimeout(destroy, 1000).unref();
  }
}

function toSyncError(error: unknown, where: string): WaymarkError {
  const code = systemErrorCode(error) ?? '';
  const reason = (error instanceof Error && error.message) || code;
  const denied = (advice: string) =>
    new WaymarkError('sync-denied', `The sync server ${where} refused: ${reason}. ${advice}`);
  const failed = (problem: string, advice: string, fix?: Fix) =>
    new WaymarkError('sync-server', `The sync server ${where} ${problem}: ${reason}. ${advice}`, fix);

  if (code === '42501') return denied("Ask the database's owner for the grants in Waymark's sync guide.");
  if (code.startsWith('28') || reason.startsWith('SASL'))
    return denied('Check the user and the password in the connection string, and give it again.');
  if (code === '3D000') return failed('has no such database', 'Create it, or correct the connection string.');
  const fix: Fix = { action: 'edit-connection-string' };
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const advice = 'Use that name, or trust its authority whatever the name, with sslmode=verify-ca&sslrootcert=FILE.';
    return failed('has a certificate for another name', advice, fix);
  }
  if (/CERT_(?:HAS_EXPIRED|NOT_YET_VALID)/.test(code))
    return failed('has a certificate that is out of date', "Renew it, or check this machine's clock.");
  if (/CERT|SIGNATURE/.test(code)) {
    const advice =
      "It needs its authority's CA file, as Supabase and Amazon RDS do. Download that from your host, " +
      'and add sslrootcert=/path/to/ca.pem to the connection string.';
    return failed('has a certificate that cannot be verified', advice, fix);
  }
  if (reason.includes('does not support SSL')) return failed('has no TLS', 'Turn on "ssl" in its settings.');
  const answered = error instanceof Error && 'severity' in error;
  return failed(
    answered ? 'failed' : 'cannot be reached',
    'Check the server and the network. Memory goes on working here.',
  );
}
