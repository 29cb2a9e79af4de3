import type * as z from 'zod';
import { newId } from '../../system/ids';
import type { Space } from './space';
import { streamReplacedError, type StreamRow } from './stream-names';

const PAGE_RECORDS = 200;
/** SQL for the random bytes that a record's body begins with, which tell one write from any other. */
const NONCE = `encode(substring(body for 12), 'hex')`;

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

  /** Moves the head on, so that other machines sync although no record has changed. */
  async announceChange(): Promise<void> {
    await this.space.query(`UPDATE ${this.space.schema}.streams SET head = head + 1 WHERE id = $1`, [this.id]);
  }

  /** Identifies the last write up to a sequence number. Null if there is none. */
  async anchorAt(cursor: number): Promise<string | null> {
    const [row] = await this.space.query<{ anchor: string }>(
      `SELECT concat_ws(' ', key, seq, ${NONCE}) AS anchor FROM ${this.space.schema}.records
       WHERE stream = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1`,
      [this.id, cursor],
    );
    return row?.anchor ?? null;
  }

  /** Whether an anchor's write is still there, or its record was written again later. */
  async holds(anchor: string): Promise<boolean> {
    const found = await this.space.query(
      `SELECT FROM ${this.space.schema}.records WHERE stream = $1 AND key = $2 AND (seq > $3 OR ${NONCE} = $4)`,
      [this.id, ...anchor.split(' ')],
    );
    return found.length > 0;
  }

  /** Starts a new epoch, which makes every machine compare all of its records with the server again. */
  async startNewEpoch(): Promise<void> {
    this.epoch = newId();
    await this.space.query(`UPDATE ${this.space.schema}.streams SET epoch = $2 WHERE id = $1`, [this.id, this.epoch]);
  }
}
