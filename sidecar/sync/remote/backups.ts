import * as z from 'zod';
import { SOURCES } from '../../protocol/kinds';
import { Instant } from '../records/shapes';
import type { Stream } from './stream';

const Message = z.object({
  id: z.string(),
  key: z.string(),
  role: z.enum(['user', 'assistant', 'tool']),
  text: z.string(),
  at: Instant,
  /** Its position in the conversation. */
  place: z.number(),
  call: z.looseObject({ name: z.string() }).optional(),
});

/** What a conversation has gained since its last part, with its description as it then stood. */
const Part = z.object({
  key: z.string(),
  id: z.string(),
  source: z.enum(SOURCES),
  title: z.string(),
  cwd: z.string().nullable(),
  branch: z.string().nullable(),
  path: z.string().nullable(),
  compacted: z.string().nullable(),
  /** The key of its first message, which tells it from another machine's plain transcript of the same name. */
  opening: z.string(),
  messages: z.array(Message),
});
export type Part = z.infer<typeof Part>;

/** One project's conversations on a server, each a row of sealed parts. */
export class Backups {
  constructor(private readonly stream: Stream) {}

  /** What a conversation is filed under. */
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

  /** Gives the part's id, or undefined if the conversation has been deleted on some machine. Repeating it adds nothing. */
  async add(part: Part): Promise<string | undefined> {
    const { id, space } = this.stream;
    const conversation = this.labelOf(part.key);
    const name = space.cipher.label('part', id, JSON.stringify(part));
    const added = await space.query(
      `WITH backup AS (
         INSERT INTO ${space.schema}.backups AS known VALUES ($1, $2, false, 1)
         ON CONFLICT (stream, conversation) DO UPDATE SET parts = known.parts + 1 WHERE NOT known.deleted RETURNING parts)
       INSERT INTO ${space.schema}.backup_parts SELECT $1, $2, $3, parts, $4 FROM backup
       ON CONFLICT (stream, conversation, part) DO UPDATE SET part = excluded.part RETURNING part`,
      [id, conversation, name, space.cipher.seal(part, `${id} ${conversation}`)],
    );
    return added.length > 0 ? name : undefined;
  }

  /** In the order that they went up. A part that cannot be read is undefined. */
  async partsOf(conversation: string): Promise<(Part | undefined)[]> {
    const { id, space } = this.stream;
    const rows = await space.query<{ body: Buffer }>(
      `SELECT body FROM ${space.schema}.backup_parts WHERE stream = $1 AND conversation = $2 ORDER BY number`,
      [id, conversation],
    );
    return rows.map(({ body }) => space.cipher.open(body, `${id} ${conversation}`, Part));
  }

  /** With `forGood`, no machine can upload it again. The mark comes first, so that no part slips in behind. */
  async remove(key: string, forGood: boolean): Promise<void> {
    const { id, space } = this.stream;
    const params = [id, this.labelOf(key)];
    if (forGood) {
      await space.query(
        `INSERT INTO ${space.schema}.backups VALUES ($1, $2, true, 0) ON CONFLICT (stream, conversation) DO UPDATE SET deleted = true`,
        params,
      );
    }
    await space.query(`DELETE FROM ${space.schema}.backup_parts WHERE stream = $1 AND conversation = $2`, params);
  }
}
