import type { Origin } from '../projects/matching';
import { failureOf } from '../protocol/errors';
import type { Store } from '../store/store';
import { peekTranscript } from '../transcripts/peek';
import { readTranscript } from '../transcripts/read';

export type StampedOrigin = Origin & { stamp: string };

export function isPlaced(origin: Origin): boolean {
  return origin.cwd !== undefined || origin.cwdHash !== undefined;
}

/** Which folder each transcript on this machine records, so that other projects' files are opened only once. */
export class Origins {
  private known?: Map<string, StampedOrigin>;
  private readonly unsaved = new Map<string, StampedOrigin>();
  private readonly faults = new WeakMap<StampedOrigin, string | undefined>();

  constructor(private readonly machine: Store) {}

  get(path: string): StampedOrigin | undefined {
    return this.all().get(path);
  }

  async look(path: string, stamp: string): Promise<StampedOrigin> {
    const earlier = this.get(path);
    const origin = { ...(await peekTranscript(path)), stamp };
    this.all().set(path, origin);
    if (!earlier || earlier.cwd !== origin.cwd || earlier.cwdHash !== origin.cwdHash) this.unsaved.set(path, origin);
    return origin;
  }

  /** What is wrong with a file that records no folder. Nothing is, when it holds no conversation. */
  async faultOf(path: string, origin: StampedOrigin): Promise<string | undefined> {
    if (!this.faults.has(origin)) {
      const homeless = `${path} does not record its folder. If it is this project's, give its path to "waymark ingest".`;
      const fault = await readTranscript({ path }).then(
        ({ transcript }) => transcript && homeless,
        (error: unknown) => failureOf(error).message,
      );
      this.faults.set(origin, fault);
    }
    return this.faults.get(origin);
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
    return (this.known ??= new Map(
      this.machine
        .all<Row>('SELECT path, stamp, cwd, cwd_hash AS cwdHash, remote FROM origins')
        .map(({ path, stamp, cwd, cwdHash, remote }) => [
          path,
          { stamp, cwd: cwd ?? undefined, cwdHash: cwdHash ?? undefined, remote: remote ?? undefined },
        ]),
    ));
  }
}
