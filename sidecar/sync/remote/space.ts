import { WaymarkError } from '../../protocol/errors';
import { newId } from '../../system/ids';
import { Cipher, deriveKey } from './cipher';
import { withServer, type Server } from './server';

const FORMAT = 1;

/** All that a machine needs to use a space. The passphrase itself is kept nowhere. */
export interface Access {
  url: string;
  schema: string;
  salt: string;
  key: string;
}

/** One PostgreSQL schema, encrypted under one passphrase: a person's own, or a team's. */
export interface Space extends Server {
  /** The schema's name, quoted for SQL. */
  schema: string;
  cipher: Cipher;
}

/** Every id, name and key is random or a label, and every body is sealed. */
const tables = (schema: string) => `
  CREATE TABLE IF NOT EXISTS ${schema}.space (
    one boolean PRIMARY KEY DEFAULT true CHECK (one), format integer NOT NULL, salt text NOT NULL, proof text NOT NULL);
  CREATE TABLE IF NOT EXISTS ${schema}.streams (
    id text PRIMARY KEY, name text NOT NULL UNIQUE, aliases text[] NOT NULL, epoch text NOT NULL, head bigint NOT NULL);
  CREATE TABLE IF NOT EXISTS ${schema}.records (
    stream text REFERENCES ${schema}.streams ON DELETE CASCADE, key text COLLATE "C", seq bigint NOT NULL, body bytea NOT NULL,
    PRIMARY KEY (stream, key), UNIQUE (stream, seq));
  CREATE TABLE IF NOT EXISTS ${schema}.backups (
    stream text REFERENCES ${schema}.streams ON DELETE CASCADE, conversation text, deleted boolean NOT NULL, parts integer NOT NULL,
    private boolean NOT NULL DEFAULT false, PRIMARY KEY (stream, conversation));
  CREATE TABLE IF NOT EXISTS ${schema}.backup_parts (
    stream text, conversation text, part text, number integer NOT NULL, body bytea NOT NULL,
    PRIMARY KEY (stream, conversation, part), FOREIGN KEY (stream, conversation) REFERENCES ${schema}.backups ON DELETE CASCADE)`;

interface Heading {
  format: number;
  salt: string;
  proof: string;
}

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
const proofOf = (key: string) => new Cipher(key).label('proof');

/** Checks a passphrase against a space, which is created with it if there is none. */
export function enterSpace(
  { url, schema, passphrase }: { url: string; schema: string; passphrase: string },
  signal: AbortSignal,
): Promise<{ access: Access; created: boolean }> {
  if (passphrase.trim() === '')
    throw new WaymarkError('bad-usage', 'The passphrase is empty. Type one, or give it on standard input.');
  return withServer(url, signal, async (server) => {
    const found = await headingOf(server, schema);
    const salt = found?.salt ?? newId();
    let key = await deriveKey(passphrase, salt);
    const heading = found ?? (await create(server, schema, { format: FORMAT, salt, proof: proofOf(key) }));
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

export function withSpace<T>(access: Access, signal: AbortSignal, work: (space: Space) => Promise<T>): Promise<T> {
  return withServer(access.url, signal, async (server) => {
    if ((await headingOf(server, access.schema))?.salt !== access.salt) {
      throw new WaymarkError(
        'sync-passphrase',
        `Everything in ${access.schema} on ${server.where} has been erased. Your memory here is whole. ` +
          'Give the connection string and a passphrase again to upload it afresh, or leave.',
      );
    }
    return work({ ...server, schema: quoted(access.schema), cipher: new Cipher(access.key) });
  });
}

/** The tables stay, since the role may not own them. It does nothing to a space that has since been made anew. */
export function eraseSpace({ url, schema, salt }: Access, signal: AbortSignal): Promise<void> {
  return withServer(url, signal, async (server) => {
    if ((await headingOf(server, schema))?.salt !== salt) return;
    await server.query(`DELETE FROM ${quoted(schema)}.space; DELETE FROM ${quoted(schema)}.streams`);
  });
}

async function headingOf(server: Server, schema: string): Promise<Heading | undefined> {
  if (!(await hasTables(server, schema))) return undefined;
  const [heading] = await server.query<Heading>(`SELECT format, salt, proof FROM ${quoted(schema)}.space`);
  if (!heading || heading.format <= FORMAT) return heading;
  throw new WaymarkError(
    'sync-server',
    `A newer Waymark has written to ${schema} on ${server.where}. Update this one.`,
  );
}

async function hasTables(server: Server, schema: string): Promise<boolean> {
  const sql = `SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'backup_parts'`;
  return (await server.query(sql, [schema])).length > 0;
}

async function create(server: Server, name: string, heading: Heading): Promise<Heading> {
  const schema = quoted(name);
  if (!(await hasTables(server, name))) {
    // Even with IF NOT EXISTS, creating a schema takes a right that a role with a schema of its own may lack.
    const [given] = await server.query('SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1', [name]);
    const first = given ? '' : `CREATE SCHEMA IF NOT EXISTS ${schema};`;
    await server.query(`SELECT pg_advisory_xact_lock(hashtext('waymark')); ${first} ${tables(schema)}`);
  }
  await server.query(`INSERT INTO ${schema}.space (format, salt, proof) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, [
    heading.format,
    heading.salt,
    heading.proof,
  ]);
  return (await headingOf(server, name)) ?? heading;
}
