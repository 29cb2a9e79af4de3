/** Tracks which notes and instructions each conversation has already received. */
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Note } from '../protocol/notes';
import { makePrivateFolder, OWNER_ONLY_FILE, renameFile } from '../system/files';
import { sha256 } from '../system/ids';
import { readJson } from '../system/json';

const CONVERSATIONS_KEPT = 1000;

const DeliveryRecord = z.object({
  /** The digest of each note as delivered, by note id. In a record of instructions the key is the name. */
  notes: z.record(z.string(), z.string()),
  /** The ids that were delivered as standing notes. Absent until the first recall that had room for them. */
  standing: z.array(z.string()).optional(),
  /** The digests, in full, of the notes that were delivered at tool calls. */
  atAction: z.array(z.string()).optional(),
  /** The key of the last message before the latest compaction that was seen in the transcript. */
  mark: z.string().optional(),
  /**
   * `told`: the caller reported a compaction that the transcript does not show yet. `seen`: the transcript shows it.
   */
  compaction: z.enum(['told', 'seen']).optional(),
  askedAt: z.string().optional(),
});
/** What one conversation has received since its last compaction. It holds no note text. */
export type DeliveryRecord = z.infer<typeof DeliveryRecord>;

/** Records kept by a caller that sees the whole context, such as the gateway. A recall updates them in place. */
export type DeliveryRecords = Record<'notes' | 'instructions', DeliveryRecord>;

/** Changes when a note's body or disputed flag does, and not when the note is only repeated. */
export function digestOfNote({ body, disputed, brief }: Note & { brief?: boolean }): string {
  return sha256(`${String(disputed)} ${body}${brief ? '\0brief' : ''}`).slice(0, 12);
}

/** Clears the record once per compaction, whether the caller reports it, the transcript shows it, or both. */
export function afterCompaction(
  delivered: DeliveryRecord,
  reported: boolean,
  mark: string | undefined,
): DeliveryRecord {
  const seen = mark !== delivered.mark;
  if (!reported && !seen) return delivered;
  if (!reported && delivered.compaction === 'told') return { ...delivered, mark, compaction: 'seen' };
  return { notes: {}, mark, compaction: seen ? 'seen' : 'told', askedAt: delivered.askedAt };
}

/** One small file per conversation. There is no fsync, since losing a file only sends some notes twice. */
export class DeliveryFiles {
  constructor(private readonly folder: string) {}

  read(conversation: string): DeliveryRecord {
    return readJson(this.pathOf(conversation), DeliveryRecord) ?? { notes: {} };
  }

  write(conversation: string, delivered: DeliveryRecord): void {
    const path = this.pathOf(conversation);
    if (!existsSync(path)) this.evictOldest();
    writeFileSync(`${path}.tmp`, JSON.stringify(delivered), { mode: OWNER_ONLY_FILE });
    renameFile(`${path}.tmp`, path);
  }

  private evictOldest(): void {
    makePrivateFolder(this.folder);
    const names = readdirSync(this.folder);
    if (names.length < CONVERSATIONS_KEPT * 1.1) return;
    const files = names.map((name) => join(this.folder, name)).map((path) => ({ path, at: statSync(path).mtimeMs }));
    // A file from the future would otherwise outlast every conversation in progress.
    const ageOf = ({ at }: { at: number }) => Math.abs(Date.now() - at);
    for (const { path } of files.sort((a, b) => ageOf(a) - ageOf(b)).slice(CONVERSATIONS_KEPT))
      rmSync(path, { force: true });
  }

  private pathOf(conversation: string): string {
    return join(this.folder, `${sha256(conversation).slice(0, 32)}.json`);
  }
}
