import { existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Note } from '../protocol/notes';
import { makePrivateFolder, OWNER_ONLY_FILE } from '../system/files';
import { sha256 } from '../system/ids';
import { readJson } from '../system/json';

const CONVERSATIONS_KEPT = 1000;

const Given = z.object({
  /** The digest of each note as it was given, by the note's id. */
  notes: z.record(z.string(), z.string()),
  /** The ids of those that were given as standing notes. Absent until the conversation has been offered them. */
  standing: z.array(z.string()).optional(),
  /** The transcript's mark of its latest compaction, as last seen. */
  mark: z.string().optional(),
  /** `told` while the caller has reported a compaction that the transcript does not show yet. */
  compaction: z.enum(['told', 'seen']).optional(),
  askedAt: z.string().optional(),
});
/** What one conversation has been given since it was last compacted. It holds no text. */
export type Given = z.infer<typeof Given>;

/** The accounts of a caller that sees the whole context, and so keeps its own. A recall replaces what it changes. */
export type Accounts = Record<'notes' | 'instructions', Given>;

/** Changes when a note is updated, and not when it is merely said again. */
export function digestOfNote({ body, disputed }: Note): string {
  return sha256(`${String(disputed)} ${body}`).slice(0, 12);
}

/** Starts afresh after a compaction, once, whether the caller reports it, the transcript shows it, or both do. */
export function afterCompaction(given: Given, told: boolean, mark: string | undefined): Given {
  const seen = mark !== given.mark;
  if (!told && !seen) return given;
  if (!told && given.compaction === 'told') return { ...given, mark, compaction: 'seen' };
  return { notes: {}, mark, compaction: seen ? 'seen' : 'told', askedAt: given.askedAt };
}

/** A small file for each conversation. They are not synced to disk, since losing one only gives some notes twice. */
export class GivenFiles {
  constructor(private readonly folder: string) {}

  read(conversation: string): Given {
    return readJson(this.pathOf(conversation), Given) ?? { notes: {} };
  }

  write(conversation: string, given: Given): void {
    const path = this.pathOf(conversation);
    if (!existsSync(path)) this.makeRoom();
    writeFileSync(`${path}.tmp`, JSON.stringify(given), { mode: OWNER_ONLY_FILE });
    renameSync(`${path}.tmp`, path);
  }

  private makeRoom(): void {
    makePrivateFolder(this.folder);
    const names = readdirSync(this.folder);
    if (names.length < CONVERSATIONS_KEPT * 1.1) return;
    const files = names.map((name) => join(this.folder, name)).map((path) => ({ path, at: statSync(path).mtimeMs }));
    for (const { path } of files.sort((a, b) => b.at - a.at).slice(CONVERSATIONS_KEPT)) rmSync(path, { force: true });
  }

  private pathOf(conversation: string): string {
    return join(this.folder, `${sha256(conversation).slice(0, 32)}.json`);
  }
}
