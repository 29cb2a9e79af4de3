import * as z from 'zod';
import { AUTHORS, NOTE_KINDS } from '../../protocol/kinds';
import { Applies, NOTE_STATES } from '../../protocol/notes';

/** The records that carry memory between stores, through a server or in a file. Every list of ids is sorted. */

const Id = z.string().min(1);
const Ids = z.array(z.string());
const NullableText = z.string().nullable();
const Count = z.number().int().min(0);
export const Instant = z
  .string()
  .regex(/^(?:\d{4}|[+-]\d{6})-\d\d-\d\dT[\d:.]+Z$/, 'write it as 2026-03-04T10:00:00.000Z');

const VersionRecord = z.object({
  id: Id,
  parent: NullableText,
  state: z.enum(NOTE_STATES),
  description: z.string(),
  body: z.string(),
  kind: z.enum(NOTE_KINDS),
  author: z.enum(AUTHORS),
  date: Instant,
  cues: z.string(),
  files: z.array(z.string()),
  sources: z.array(z.object({ conversation: z.string(), path: z.string().optional(), messages: Ids })),
  reason: NullableText,
  branch: NullableText,
  commit: NullableText,
  hashes: z.record(z.string(), z.string()).nullable(),
  gc: NullableText,
  restores: NullableText,
  conflicts: z.boolean(),
  walk: NullableText,
  said: NullableText,
  withdrawnBy: NullableText,
  withdrawals: Count,
  applies: Applies.nullable().default(null),
});
export type VersionRecord = z.infer<typeof VersionRecord>;

const NoteState = z.object({
  id: Id,
  name: z.string().min(1),
  pinned: z.boolean(),
  repins: Count,
  versions: z.array(VersionRecord),
});
export type SyncedNote = z.infer<typeof NoteState>;

/** Everything that a store holds under one name. Its note was written after all of its tombstones. */
const NameRecord = z.object({
  type: z.literal('name'),
  /** The name's hash, because a forgotten name must not be stored. */
  key: Id,
  note: NoteState.nullable(),
  tombstones: z.array(z.object({ id: Id, sketches: z.array(z.base64()), messages: Ids })),
  erasedVersions: Ids,
});
export type NameRecord = z.infer<typeof NameRecord>;

const WalkRecord = z.object({
  type: z.literal('walk'),
  key: Id,
  /** Null once it has been undone. */
  walk: z
    .object({
      conversation: z.string(),
      message: z.string(),
      distiller: z.string(),
      run: NullableText,
      at: Instant,
      footprint: z.object({ created: Ids, updated: Ids, protected: Ids }).nullable(),
      bill: z.looseObject({
        calls: z.number(),
        tokens: z.looseObject({ input: z.number(), output: z.number(), thinking: z.number() }),
        usd: z.number().nullable(),
      }),
      marks: Ids,
    })
    .nullable(),
});
export type SyncedWalkRecord = z.infer<typeof WalkRecord>;

export const MemoryRecord = z.discriminatedUnion('type', [NameRecord, WalkRecord]);
export type MemoryRecord = z.infer<typeof MemoryRecord>;
