import { statSync } from 'node:fs';
import { failureOf } from '../protocol/errors';
import type { Store } from '../store/store';
import { readTranscript } from '../transcripts/read';
import type { Catalogue } from './catalogue';

/** The state of our copy of one transcript file. */
export interface Copy {
  stamp: string;
  /** The conversation's key. Absent when the file holds none, or one that has been deleted. */
  conversation?: string;
  warnings: string[];
}

export interface CopyOptions {
  /** The tools whose memory switch is on. */
  tools: readonly string[];
  /** Whether live walks may take the conversation's new turns. */
  live?: boolean;
  signal?: AbortSignal;
}

/** Changes when a file grows, is rewritten or is replaced. Undefined when it is gone. */
export function fileStamp(path: string): string | undefined {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat && `${stat.size} ${stat.mtimeMs} ${stat.ino}`;
}

export function modifiedAt(stamp: string): number {
  return Number(stamp.split(' ')[1]);
}

/** Keeps a store's conversations level with their transcript files, reading a file only when it has changed. */
export class Copies {
  private known?: Map<string, Copy>;

  constructor(
    private readonly store: Store,
    private readonly catalogue: Catalogue,
  ) {
    store.onCommit((changes) => {
      if (changes.some(({ table, gone }) => table === 'transcripts' && gone.length > 0)) this.known = undefined;
    });
  }

  /** The copy of a file, if it was made from the file as it now stands and with these tool switches. */
  current(path: string, stamp: string, tools: readonly string[]): Copy | undefined {
    const copy = this.all().get(path);
    return copy?.stamp === withTools(stamp, tools) ? copy : undefined;
  }

  /**
   * Reads a file whole, so a rewrite is no different from an append. A file of no known format throws, and is not
   * read again until it changes.
   */
  async refresh(
    path: string,
    stamp: string,
    { tools, live, signal }: CopyOptions,
  ): Promise<Copy & { changed: boolean }> {
    const copy: Copy = { stamp: withTools(stamp, tools), warnings: [] };
    try {
      const { transcript, warnings } = await readTranscript({ path }, { shownTools: new Set(tools), signal });
      return this.store.transact(() => {
        const admitted = transcript && this.catalogue.admitted(transcript, path);
        const kept = admitted && this.catalogue.keep(admitted, path);
        if (kept && live) this.catalogue.update(kept.key, 'live', 1);
        return {
          ...this.record(path, { ...copy, conversation: kept?.key, warnings }),
          changed: kept?.changed ?? false,
        };
      });
    } catch (error) {
      const { code, message } = failureOf(error);
      this.known = undefined;
      if (code === 'unknown-format' || code === 'bad-input') this.record(path, { ...copy, warnings: [message] });
      throw error;
    }
  }

  private record(path: string, copy: Copy): Copy {
    const values = [path, copy.stamp, copy.conversation, JSON.stringify(copy.warnings)];
    this.store.run('INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?)', values);
    this.known?.set(path, copy);
    return copy;
  }

  private all(): Map<string, Copy> {
    type Row = { path: string; stamp: string; conversation: string | null; warnings: string };
    return (this.known ??= new Map(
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
