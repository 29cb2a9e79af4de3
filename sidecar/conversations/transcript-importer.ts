import { statSync } from 'node:fs';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { failureOf } from '../protocol/errors';
import type { Store } from '../store/store';
import { databaseHolding } from '../transcripts/databases';
import { readTranscript } from '../transcripts/read';
import type { ReadResult } from '../transcripts/transcript';
import type { Catalogue } from './catalogue';
import { ReadAhead } from './read-ahead';

/** How long one transaction may go on taking in more files. */
const TRANSACTION_MS = 15;

/** The outcome of the last import of one transcript file. */
export interface ImportedFile {
  /** The file's stamp at that time, followed by the tool switches that applied. */
  stamp: string;
  /** The conversation's key. Absent when the file holds none, or one that has been deleted. */
  conversation?: string;
  warnings: string[];
}

export interface ImportOptions {
  /** The tools whose memory switch is on. */
  tools: readonly string[];
  /** Whether live walks may take the conversation's new turns. */
  live?: boolean;
  signal?: AbortSignal;
}

/** Changes when a file grows, is rewritten or is replaced. Undefined when it is gone. */
export function fileStamp(path: string): string | undefined {
  const database = databaseHolding(path);
  if (database) return database.stamp(path);
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat && `${stat.size} ${stat.mtimeMs} ${stat.ino}`;
}

/** Imports transcript files into a store's catalogue, reading a file only when it has changed. */
export class TranscriptImporter {
  private cache?: Map<string, ImportedFile>;
  private readonly readAhead = new ReadAhead();

  constructor(
    private readonly store: Store,
    private readonly catalogue: Catalogue,
  ) {
    store.onCommit((changes) => {
      if (changes.some(({ table, gone }) => table === 'transcripts' && gone.length > 0)) this.cache = undefined;
    });
  }

  /** The last import of a file, unless the file or the tool switches have changed since. */
  currentImport(path: string, stamp: string, tools: readonly string[]): ImportedFile | undefined {
    const imported = this.all().get(path);
    return imported?.stamp === withTools(stamp, tools) ? imported : undefined;
  }

  /** Reads a file without storing anything. An import that soon follows need not read it again. */
  async preview(path: string, tools: readonly string[]): Promise<ReadResult> {
    const stamp = withTools(fileStamp(path) ?? '', tools);
    const result = this.readAhead.take(path, stamp) ?? (await readTranscript({ path }, { shownTools: new Set(tools) }));
    this.readAhead.keep(path, stamp, result);
    return result;
  }

  /**
   * Imports the whole file, so a rewrite is handled like an append. A file that is not valid text, or of no known
   * format, throws and is not read again until it changes.
   */
  async importFile(
    path: string,
    stamp: string,
    { tools, live, signal }: ImportOptions,
  ): Promise<ImportedFile & { changed: boolean }> {
    const imported: ImportedFile = { stamp: withTools(stamp, tools), warnings: [] };
    try {
      const read =
        this.readAhead.take(path, imported.stamp) ??
        (await readTranscript({ path }, { shownTools: new Set(tools), signal }));
      return this.store.transact(() => this.save(path, imported.stamp, read, live));
    } catch (error) {
      const { code, message } = failureOf(error);
      this.cache = undefined;
      if (code === 'unknown-format' || code === 'bad-input') this.record(path, { ...imported, warnings: [message] });
      throw error;
    }
  }

  /**
   * Imports, many to a transaction, those of some files that `preview` has read. It stops at the first that it cannot,
   * so that their order is kept, and leaves the rest and any error to `importFile`.
   */
  async importPreviewed(paths: readonly string[], tools: readonly string[]): Promise<void> {
    const left = paths.toReversed();
    const importSome = () => {
      const until = performance.now() + TRANSACTION_MS;
      for (let path; performance.now() < until && (path = left.pop()) !== undefined;) {
        const stamp = withTools(fileStamp(path) ?? '', tools);
        const read = this.readAhead.take(path, stamp);
        if (this.all().get(path)?.stamp === stamp) continue;
        if (read) this.save(path, stamp, read);
        else left.length = 0;
      }
    };
    const { text } = this.catalogue;
    try {
      while (text && left.length > 0) {
        this.store.transact(() => text.syncingOnce(importSome));
        await yieldTurn();
      }
    } catch {
      this.cache = undefined;
    }
  }

  private save(path: string, stamp: string, { transcript, warnings }: ReadResult, live = false) {
    const admitted = transcript && this.catalogue.storablePart(transcript, path);
    const saved = admitted && this.catalogue.save(admitted, path);
    if (saved && live) this.catalogue.update(saved.key, 'live', 1);
    return { ...this.record(path, { stamp, conversation: saved?.key, warnings }), changed: saved?.changed ?? false };
  }

  private record(path: string, imported: ImportedFile): ImportedFile {
    const values = [path, imported.stamp, imported.conversation, JSON.stringify(imported.warnings)];
    this.store.run('INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?)', values);
    this.cache?.set(path, imported);
    return imported;
  }

  private all(): Map<string, ImportedFile> {
    type Row = { path: string; stamp: string; conversation: string | null; warnings: string };
    return (this.cache ??= new Map(
      this.store
        .all<Row>('SELECT * FROM transcripts')
        .map(({ path, stamp, conversation, warnings }) => [
          path,
          { stamp, conversation: conversation ?? undefined, warnings: JSON.parse(warnings) as string[] },
        ]),
    ));
  }
}

function withTools(stamp: string, tools: readonly string[]): string {
  return tools.length === 0 ? stamp : `${stamp} ${tools.join()}`;
}
