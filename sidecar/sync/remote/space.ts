import { WaymarkError } from '../../protocol/errors';
import { newId } from '../../system/ids';
import { Cipher, deriveKey } from './cipher';
import { SPACE_1 } from './formats/space-1';
import { withConnection, type ServerConnection } from './postgres-connection';

const FORMAT = 1;

/** Everything that a machine needs to use a space. The passphrase itself is never stored. */
export interface SpaceAccess {
  url: string;
  schema: string;
  salt: string;
  key: string;
}

/** One PostgreSQL schema, encrypted under one passphrase. It belongs to one user or to a team. */
export interface Space extends ServerConnection {
  /** The schema's name, quoted for SQL. */
  schema: string;
  salt: string;
  cipher: Cipher;
}

/** The one row of the `space` table. `proof` is a keyed hash that checks the passphrase. */
interface SpaceHeader {
  format: number;
  salt: string;
  proof: string;
}

const quoteIdentifier = (name: string) => `"${name.replaceAll('"', '""')}"`;
const proofOf = (key: string) => new Cipher(key).label('proof');

/** Checks a passphrase against a space, and creates the space with it if there is none. */
export function openOrCreateSpace(
  { url, schema, passphrase }: { url: string; schema: string; passphrase: string },
  signal: AbortSignal,
): Promise<{ access: SpaceAccess; created: boolean }> {
  if (passphrase.trim() === '')
    throw new WaymarkError('bad-usage', 'The passphrase is empty. Type one, or give it on standard input.');
  return withConnection(url, signal, async (server) => {
    const found = await readHeader(server, schema);
    const salt = found?.salt ?? newId();
    let key = await deriveKey(passphrase, salt);
    const heading = found ?? (await createSpace(server, schema, { format: FORMAT, salt, proof: proofOf(key) }));
    // Another machine may have created it in the same moment.
    if (heading.salt !== salt) key = await deriveKey(passphrase, heading.salt);
    if (heading.proof !== proofOf(key)) {
      throw new WaymarkError(
        'sync-passphrase',
        `That is not the passphrase of ${schema} on ${server.where}. Give the one that it was first set up with.`,
      );
    }
    return { access: { url, schema, salt: heading.salt, key }, created: !found && heading.salt === salt };
  });
}

/** Connects to a space for the duration of `work`. Fails if the space was erased or recreated since it was linked. */
export function withSpace<T>(access: SpaceAccess, signal: AbortSignal, work: (space: Space) => Promise<T>): Promise<T> {
  return withConnection(access.url, signal, async (server) => {
    if ((await readHeader(server, access.schema))?.salt !== access.salt) {
      throw new WaymarkError(
        'sync-passphrase',
        `Everything in ${access.schema} on ${server.where} has been erased. Your memory here is whole. ` +
          'Give the connection string and a passphrase again to upload it afresh, or leave.',
      );
    }
    return work({
      ...server,
      schema: quoteIdentifier(access.schema),
      salt: access.salt,
      cipher: new Cipher(access.key),
    });
  });
}

/** Deletes a space's rows, unless it has been recreated since. The tables stay, because the role may not own them. */
export function eraseSpace({ url, schema, salt }: SpaceAccess, signal: AbortSignal): Promise<void> {
  return withConnection(url, signal, async (server) => {
    if ((await readHeader(server, schema))?.salt !== salt) return;
    await server.query(`DELETE FROM ${quoteIdentifier(schema)}.space; DELETE FROM ${quoteIdentifier(schema)}.streams`);
  });
}

async function readHeader(server: ServerConnection, schema: string): Promise<SpaceHeader | undefined> {
  if (!(await hasTables(server, schema))) return undefined;
  const [heading] = await server.query<SpaceHeader>(`SELECT format, salt, proof FROM ${quoteIdentifier(schema)}.space`);
  if (!heading || heading.format <= FORMAT) return heading;
  throw new WaymarkError(
    'sync-server',
    `A newer Waymark has written to ${schema} on ${server.where}. Update this one.`,
  );
}

async function hasTables(server: ServerConnection, schema: string): Promise<boolean> {
  const sql = `SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'backup_parts'`;
  return (await server.query(sql, [schema])).length > 0;
}

async function createSpace(server: ServerConnection, name: string, heading: SpaceHeader): Promise<SpaceHeader> {
  const schema = quoteIdentifier(name);
  if (!(await hasTables(server, name))) {
    // Even with IF NOT EXISTS, CREATE SCHEMA needs a privilege that a role which was given its schema may lack.
    const [exists] = await server.query('SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1', [name]);
    const createSchema = exists ? '' : `CREATE SCHEMA IF NOT EXISTS ${schema};`;
    await server.query(`SELECT pg_advisory_xact_lock(hashtext('waymark')); ${createSchema} ${SPACE_1(schema)}`);
  }
  await server.query(`INSERT INTO ${schema}.space (format, salt, proof) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, [
    heading.format,
    heading.salt,
    heading.proof,
  ]);
  return (await readHeader(server, name)) ?? heading;
}
