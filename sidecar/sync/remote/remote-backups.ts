import * as z from 'zod';
import { SOURCES } from '../../protocol/kinds';
import { VOICES } from '../../protocol/voices';
import { newId } from '../../system/ids';
import { Instant } from '../records/record-schemas';
import type { Stream } from './stream';

const BackupMessage = z.object({
  id: z.string(),
  key: z.string(),
  role: z.enum(['user', 'assistant', 'tool']),
  text: z.string(),
  voices: z.array(z.object({ voice: z.enum(VOICES), length: z.number().int().min(0) })).optional(),
  at: Instant,
  agent: z.enum(SOURCES).optional().catch(undefined),
  /** Its position in the conversation. */
  place: z.number(),
  call: z.looseObject({ name: z.string() }).optional(),
});

/** The messages added to a conversation since its last upload, with its metadata at that time. */
const Part = z.object({
  key: z.string(),
  id: z.string(),
  source: z.enum(SOURCES),
  title: z.string(),
  cwd: z.string().nullable(),
  branch: z.string().nullable(),
  path: z.string().nullable(),
  compacted: z.string().nullable(),
  /** The key of its first message. It tells apart plain transcripts that have the same name on different machines. */
  opening: z.string(),
  messages: z.array(BackupMessage),
});
export type BackupPart = z.infer<typeof Part>;

/** Why the server refuses backups of a conversation. Only `private` can be lifted. */
export type BlockReason = 'deleted' | 'private';

/** One project's conversation backups on the server. Each is a sequence of encrypted parts. */
export class RemoteBackups {
  constructor(private readonly stream: Stream) {}

  /** The keyed hash that stands for a conversation on the server. */
  labelOf(key: string): string {
    return this.stream.space.cipher.label('conversation', this.stream.id, key);
  }

  /** The conversations that have a backup, with the ids of their parts. */
  async list(only?: string): Promise<Map<string, string[]>> {
    const rows = await this.stream.space.query<{ conversation: string; parts: string[] }>(
      `SELECT conversation, array_agg(part) AS parts FROM ${this.stream.space.schema}.backup_parts
       WHERE stream = $1 AND ($2::text IS NULL OR conversation = $2) GROUP BY conversation`,
      [this.stream.id, only],
    );
    return new Map(rows.map(({ conversation, parts }) => [conversation, parts]));
  }

  /**
   * Returns the part's id, or undefined if any machine has blocked the conversation. Adding it twice stores it once.
   */
  async add(part: BackupPart): Promise<string | undefined> {
    const { id, space } = this.stream;
    const conversation = this.labelOf(part.key);
    const name = space.cipher.label('part', id, JSON.stringify(part));
    const added = await space.query(
      `WITH backup AS (
         INSERT INTO ${space.schema}.backups AS known VALUES ($1, $2, false, 1)
         ON CONFLICT (stream, conversation) DO UPDATE SET parts = known.parts + 1 WHERE NOT (known.deleted OR known.private) RETURNING parts)
       INSERT INTO ${space.schema}.backup_parts SELECT $1, $2, $3, parts, $4 FROM backup
       ON CONFLICT (stream, conversation, part) DO UPDATE SET part = excluded.part RETURNING part`,
      [id, conversation, name, space.cipher.encrypt(part, `${id} ${conversation}`)],
    );
    return added.length > 0 ? name : undefined;
  }

  /** In upload order. A part that cannot be decrypted is undefined. */
  async partsOf(conversation: string): Promise<(BackupPart | undefined)[]> {
    const { id, space } = this.stream;
    const rows = await space.query<{ body: Buffer }>(
      `SELECT body FROM ${space.schema}.backup_parts WHERE stream = $1 AND conversation = $2 ORDER BY number`,
      [id, conversation],
    );
    return rows.map(({ body }) => space.cipher.decrypt(body, `${id} ${conversation}`, Part));
  }

  /** Removes some messages from a conversation's backup. */
  async removeMessages(key: string, messages: Set<string>): Promise<void> {
    const { id, space } = this.stream;
    const conversation = this.labelOf(key);
    const context = `${id} ${conversation}`;
    const rows = await space.query<{ part: string; body: Buffer }>(
      `SELECT part, body FROM ${space.schema}.backup_parts WHERE stream = $1 AND conversation = $2`,
      [id, conversation],
    );
    for (const row of rows) {
      const part = space.cipher.decrypt(row.body, context, Part);
      if (!part?.messages.some((message) => messages.has(message.key))) continue;
      const rest = { ...part, messages: part.messages.filter((message) => !messages.has(message.key)) };
      // Give it a new id, so that the complete part can be uploaded again later.
      await space.query(
        `UPDATE ${space.schema}.backup_parts SET part = $4, body = $5 WHERE stream = $1 AND conversation = $2 AND part = $3`,
        [id, conversation, row.part, newId(), space.cipher.encrypt(rest, context)],
      );
    }
  }

  async isDeleted(key: string): Promise<boolean> {
    const { id, space } = this.stream;
    const sql = `SELECT FROM ${space.schema}.backups WHERE stream = $1 AND conversation = $2 AND deleted`;
    return (await space.query(sql, [id, this.labelOf(key)])).length > 0;
  }

  /** Why the server refuses each blocked conversation, by its label. */
  async blocks(): Promise<Map<string, BlockReason>> {
    const { id, space } = this.stream;
    const rows = await space.query<{ conversation: string; deleted: boolean }>(
      `SELECT conversation, deleted FROM ${space.schema}.backups WHERE stream = $1 AND (deleted OR private)`,
      [id],
    );
    return new Map(rows.map(({ conversation, deleted }) => [conversation, deleted ? 'deleted' : 'private']));
  }

  /** Allows uploads again for a conversation that was private. */
  async unblock(key: string): Promise<void> {
    const { id, space } = this.stream;
    const sql = `UPDATE ${space.schema}.backups SET private = false WHERE stream = $1 AND conversation = $2`;
    await space.query(sql, [id, this.labelOf(key)]);
    await this.stream.announceChange();
  }

  /**
   * Deletes a backup and blocks uploads from every machine. The block comes first, so no upload can race the delete.
   */
  async remove(key: string, reason: BlockReason): Promise<void> {
    const { id, space } = this.stream;
    const params = [id, this.labelOf(key)];
    await space.query(
      `INSERT INTO ${space.schema}.backups AS known VALUES ($1, $2, $3, 0, NOT $3)
       ON CONFLICT (stream, conversation) DO UPDATE SET deleted = known.deleted OR $3, private = NOT $3`,
      [...params, reason === 'deleted'],
    );
    await space.query(`DELETE FROM ${space.schema}.backup_parts WHERE stream = $1 AND conversation = $2`, params);
    if (reason === 'private') await this.stream.announceChange();
  }
}
