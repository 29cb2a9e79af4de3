import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation } from '../../conversations/catalogue';
import type { ErasureListener } from '../../memory/memory';
import type { ErasedNote } from '../../notes/erase-note';
import type { Quote } from '../../notes/trace-finder';
import { ifPresent } from '../../system/files';
import { sha256 } from '../../system/ids';
import type { KnownSecrets } from '../../text/known-secrets';
import { isRecallOf } from './conversation-filter';
import { RecallLog } from './recall-log';

/** All the recall logs of one home. */
export class RecallLogs implements ErasureListener {
  private readonly pendingWrites: (() => void)[] = [];

  constructor(private readonly folder: string) {}

  /** Takes a project's id or a store file's path. Nothing is created until something is logged. */
  of(id: string): RecallLog {
    this.flush();
    return new RecallLog(join(this.folder, /^\w+$/.test(id) ? id : `file-${sha256(id).slice(0, 24)}`));
  }

  /** Defers a write until the prompt is answered, or until any log is next used if sooner. `write` must not throw. */
  writeSoon(id: string, write: (log: RecallLog) => void): void {
    const log = this.of(id);
    this.pendingWrites.push(() => write(log));
    setImmediate(() => this.flush());
  }

  private flush(): void {
    for (const write of this.pendingWrites.splice(0)) write();
  }

  conversationWithdrawn(storeId: string, conversation: Conversation): void {
    this.of(storeId).drop(isRecallOf(conversation));
  }

  *quotes(): Generator<Quote> {
    for (const log of this.all()) yield* log.queries();
  }

  /** Any project may have been given a note of user scope or of another project, so every log is purged. */
  noteForgotten(erased: ErasedNote): void {
    for (const log of this.all()) log.purge(erased);
  }

  secretsFound(storeId: string, known: KnownSecrets): void {
    for (const log of storeId === 'user' ? this.all() : [this.of(storeId)]) log.scrub(known);
  }

  private all(): RecallLog[] {
    this.flush();
    const entries = ifPresent(() => readdirSync(this.folder, { withFileTypes: true })) ?? [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => new RecallLog(join(this.folder, name)));
  }
}
