import type { TranscriptLocation } from '../projects/match-transcript';
import { failureOf, type Failure } from '../protocol/errors';
import type { Store } from '../store/store';
import { peekTranscript } from '../transcripts/peek';
import { readTranscript } from '../transcripts/read';

export type StampedOrigin = TranscriptLocation & { stamp: string };

export function hasFolder(origin: TranscriptLocation): boolean {
  return origin.cwd !== undefined || origin.cwdHash !== undefined;
}

/** Caches the working folder of each transcript on this machine, so that other projects' files are opened only once. */
export class OriginCache {
  private cache?: Map<string, StampedOrigin>;
  private readonly unsaved = new Map<string, StampedOrigin>();
  private readonly warnings = new WeakMap<StampedOrigin, Failure | undefined>();

  constructor(private readonly machine: Store) {}

  get(path: string): StampedOrigin | undefined {
    return this.all().get(path);
  }

  /** Reads the origin from the file. `save` writes it to the store. */
  async read(path: string, stamp: string): Promise<StampedOrigin> {
    const earlier = this.get(path);
    const origin = { ...(await peekTranscript(path)), stamp };
    this.all().set(path, origin);
    if (!earlier || earlier.cwd !== origin.cwd || earlier.cwdHash !== origin.cwdHash) this.unsaved.set(path, origin);
    return origin;
  }

  /** The warning for a file that records no folder. Undefined if it rightly holds no conversation. */
  async warningFor(path: string, origin: StampedOrigin): Promise<Failure | undefined> {
    if (!this.warnings.has(origin)) {
      const noFolder: Failure = {
        code: 'bad-input',
        message: `${path} does not record its folder.`,
        fix: { action: 'ingest-file', path },
      };
      const warning = await readTranscript({ path }).then(
        ({ transcript, warnings: [message] }): Failure | undefined =>
          transcript ? noFolder : message === undefined ? undefined : { code: 'unknown-format', message },
        failureOf,
      );
      this.warnings.set(origin, warning);
    }
    return this.warnings.get(origin);
  }

  save(): void {
    if (this.unsaved.size === 0) return;
    this.machine.transact(() => {
      for (const [path, { stamp, cwd, cwdHash, remote }] of this.unsaved) {
        this.machine.run('INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?, ?)', [path, stamp, cwd, cwdHash, remote]);
      }
    });
    this.unsaved.clear();
  }

  private all(): Map<string, StampedOrigin> {
    type Row = { path: string; stamp: string } & Record<'cwd' | 'cwdHash' | 'remote', string | null>;
    return (this.cache ??= new Map(
      this.machine
        .all<Row>('SELECT path, stamp, cwd, cwd_hash AS cwdHash, remote FROM origins')
        .map(({ path, stamp, cwd, cwdHash, remote }) => [
          path,
          { stamp, cwd: cwd ?? undefined, cwdHash: cwdHash ?? undefined, remote: remote ?? undefined },
        ]),
    ));
  }
}
