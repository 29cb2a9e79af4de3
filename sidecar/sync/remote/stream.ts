import type * as z from 'zod';
import { WaymarkError } from '../../protocol/errors';
import { newId } from '../../system/ids';
import type { Space } from './space';

const PAGE_RECORDS = 200;

/** The names that match a store to its stream on a server. */
export interface StreamIdentity {
  /** The names that it registers for its stream. */
  aliases: string[];
  /** The names that it looks a stream up by, preferred first. */
  lookupNames: string[];
  /** Whether a stream belongs to another project even though a name matches. */
  rejects?: (stream: { has: (name: string) => boolean; isTaken: () => boolean }) => boolean;
}

export interface StreamRow {
  id: string;
  aliases: string[];
  /** Changes when sequence numbers can no longer be trusted, as after the database is restored. */
  epoch: string;
  head: number;
}

const COLUMNS = 'id, aliases, epoch, head::float8 AS head';

export function listStreams(space: Space): Promise<StreamRow[]> {
  return space.query<StreamRow>(`SELECT ${COLUMNS} FROM ${space.schema}.streams ORDER BY id`);
}

export function hasAlias(space: Space, { aliases }: StreamRow, name: string): boolean {
  return aliases.includes(space.cipher.label('stream', name));
}

/**
 * Finds the stream with a store's preferred name, else the one that it last used, else the only one with another of its
 * names. `isTaken` tells whether a stream belongs to another project on this machine.
 */
export function findStream(
  space: Space,
  rows: StreamRow[],
  { lookupNames, rejects }: StreamIdentity,
  used?: string | null,
  isTaken: (row: StreamRow) => boolean = () => false,
): StreamRow | undefined {
  const [best = [], ...lesser] = lookupNames.map((name) => {
    const label = space.cipher.label('stream', name);
    return rows.filter(({ aliases }) => aliases.includes(label));
  });
  const isUsed = ({ id }: StreamRow) => id === used;
  const fits = (row: StreamRow) =>
    !rejects?.({ has: (name) => hasAlias(space, row, name), isTaken: () => isTaken(row) });
  return (
    best.find(isUsed) ??
    best.find(fits) ??
    rows.find(isUsed) ??
    lesser.map((some) => some.filter((row) => fits(row) && !isTaken(row))).find((some) => some.length === 1)?.[0]
  );
}

/** Creates the stream if there is none, and registers any of the store's names that it lacks. */
export async function openStream(
  space: Space,
  found: StreamRow | undefined,
  { aliases }: StreamIdentity,
): Promise<Stream> {
  const labels = aliases.map((name) => space.cipher.label('stream', name));
  if (found && labels.every((label) => found.aliases.includes(label))) return new Stream(space, found);
  const [row] = found
    ? await space.query<StreamRow>(
        `UPDATE ${space.schema}.streams SET aliases = ARRAY(SELECT DISTINCT unnest(aliases || $2::text[])) WHERE id = $1 RETURNING ${COLUMNS}`,
        [found.id, labels],
      )
    : await space.query<StreamRow>(
        `INSERT INTO ${space.schema}.streams VALUES ($1, $2, $3, $1, 0)
         ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING ${COLUMNS}`,
        [newId(), labels[0], labels],
      );
  if (!row) throw streamReplacedError();
  return new Stream(space, row);
}

/** An alias that no store looks up. On an abandoned stream, it points to the stream that the project moved to. */
const movedToAlias = ({ id }: StreamRow) => `left for ${id}`;

/**
 * Records that a project changed streams, so that erasing it reaches the old one too. Moving back undoes the record.
 */
export async function recordMove(space: Space, from: StreamRow, to: StreamRow): Promise<void> {
  const [onward, back] = [to, from].map((row) => space.cipher.label('stream', movedToAlias(row)));
  await space.query(
    `UPDATE ${space.schema}.streams
     SET aliases = CASE id WHEN $1 THEN array_append(array_remove(aliases, $3), $3) ELSE array_remove(aliases, $4) END
     WHERE id IN ($1, $2)`,
    [from.id, to.id, onward, back],
  );
}

/** The given streams, plus every stream that was abandoned for one of them, directly or indirectly. */
export function withPredecessors(space: Space, rows: StreamRow[], some: StreamRow[]): StreamRow[] {
  const found = new Set(some);
  for (const later of found) for (const row of rows) if (hasAlias(space, row, movedToAlias(later))) found.add(row);
  return [...found];
}

export async function eraseStreams(space: Space, rows: StreamRow[]): Promise<void> {
  await space.query(`DELETE FROM ${space.schema}.streams WHERE id = ANY($1)`, [rows.map(({ id }) => id)]);
}

const streamReplacedError = () =>
  new WaymarkError('sync-server', 'The uploads were erased or replaced during this sync. Sync again.');

/**
 * One store's records on a server, each in its latest state. A write takes sequence numbers from the stream's head and
 * holds that row's lock until it commits. Numbers therefore become visible in order, and a reader that continues from
 * the last one it saw misses nothing.
 */
export class Stream {
  readonly id: string;
  epoch: string;
  /** The highest number known to have been committed. */
  head: number;

  constructor(
    readonly space: Space,
    { id, epoch, head }: StreamRow,
  ) {
    [this.id, this.epoch, this.head] = [id, epoch, head];
  }

  /** Reads the next page after a sequence number. `values` omits records that cannot be decrypted. */
  async read<T>(after: number, schema: z.ZodType<T>): Promise<{ values: T[]; unreadable: number; cursor: number }> {
    const rows = await this.space.query<{ key: string; number: number; body: Buffer }>(
      `SELECT key, seq::float8 AS number, body FROM ${this.space.schema}.records
       WHERE stream = $1 AND seq > $2 ORDER BY seq LIMIT ${PAGE_RECORDS}`,
      [this.id, after],
    );
    const values = rows.flatMap(({ key, body }) => this.space.cipher.decrypt(body, `${this.id} ${key}`, schema) ?? []);
    const last = rows.at(-1)?.number ?? after;
    const more = rows.length === PAGE_RECORDS;
    this.head = Math.max(this.head, last);
    return { values, unreadable: rows.length - values.length, cursor: more ? last : this.head };
  }

  /**
   * Writes records, skipping any that changed on the server after `cursor`, which must be merged first. Returns the
   * keys that were accepted and the new cursor, which moves past this write only if no other write came between.
   */
  async write(records: { key: string }[], cursor: number): Promise<{ taken: Set<string>; cursor: number }> {
    const { schema, cipher } = this.space;
    const labelled = new Map(records.map((record) => [cipher.label('record', this.id, record.key), record]));
    const bodies = [...labelled].map(([label, record]) => cipher.encrypt(record, `${this.id} ${label}`));
    const [row] = await this.space.query<{ head: number; taken: string[] }>(
      `WITH stream AS (UPDATE ${schema}.streams SET head = head + $3 WHERE id = $1 AND epoch = $2 RETURNING id, head),
       written AS (
         INSERT INTO ${schema}.records AS known
         SELECT id, key, head - $3 + number, body FROM stream, unnest($4::text[], $5::bytea[]) WITH ORDINALITY AS given (key, body, number)
         ON CONFLICT (stream, key) DO UPDATE SET seq = excluded.seq, body = excluded.body WHERE known.seq <= $6
         RETURNING key)
       SELECT head::float8 AS head, ARRAY(SELECT key FROM written) AS taken FROM stream`,
      [this.id, this.epoch, labelled.size, [...labelled.keys()], bodies, cursor],
    );
    if (!row) throw streamReplacedError();
    this.head = row.head;
    const taken = new Set(row.taken.flatMap((label) => labelled.get(label)?.key ?? []));
    return { taken, cursor: row.head - labelled.size === cursor ? row.head : cursor };
  }

  /** Starts a new epoch, which makes every machine compare all of its records with the server again. */
  async startNewEpoch(): Promise<void> {
    this.epoch = newId();
    await this.space.query(`UPDATE ${this.space.schema}.streams SET epoch = $2 WHERE id = $1`, [this.id, this.epoch]);
  }
}
