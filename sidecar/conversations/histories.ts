import { existsSync } from 'node:fs';
import { placeMatcher, type Origin } from '../projects/matching';
import { rememberWorktrees } from '../projects/locating';
import { allPlaces } from '../projects/places';
import { failureOf } from '../protocol/errors';
import type { HistoryFolder } from '../protocol/history-folders';
import type { Coverage } from '../protocol/projects';
import type { Store } from '../store/store';
import { listTranscripts, peekTranscript } from '../transcripts/discovery';
import type { Catalogue } from './catalogue';
import { fileStamp, type Copies } from './copies';

export interface Scan {
  /** The keys of the conversations that gained or changed a message. */
  changed: string[];
  warnings: string[];
  /** How many conversations record each folder that is no project's. */
  unmatched: Map<string, number>;
}

type StampedOrigin = Origin & { stamp: string };

/** The agents' history folders on this machine, and which project each transcript in them belongs to. */
export class Histories {
  private origins?: Map<string, StampedOrigin>;

  constructor(private readonly machine: Store) {}

  folders(): HistoryFolder[] {
    return this.machine.all<HistoryFolder>('SELECT agent, path FROM history_folders ORDER BY agent, path');
  }

  /** Clients work the folders out from their own environment, which the sidecar does not share. */
  record(folders: readonly HistoryFolder[]): void {
    this.machine.transact(() => {
      for (const { agent, path } of folders) {
        this.machine.run('INSERT OR IGNORE INTO history_folders VALUES (?, ?)', [agent, path]);
      }
    });
  }

  /** Copies what is new in a project's transcripts. An unchanged file costs one `stat`, and another project's none. */
  async scan(project: string, copies: Copies, tools: readonly string[], signal?: AbortSignal): Promise<Scan> {
    for (const place of allPlaces(this.machine)) if (place.project === project) rememberWorktrees(this.machine, place);
    const placeOf = placeMatcher(this.machine);
    const origins = this.knownOrigins();
    const scan: Scan = { changed: [], warnings: [], unmatched: new Map() };
    const peeked: [string, StampedOrigin][] = [];

    for (const folder of this.folders()) {
      const { paths, unreadable } = listTranscripts(folder);
      scan.warnings.push(...unreadable.map(({ path, reason }) => `${path} could not be read: ${reason}`));
      for (const path of paths) {
        try {
          let origin = origins.get(path);
          let place = origin && placeOf(origin);
          const ours = () => place?.project === project && place.approved === 1;
          const stamp = !origin || !isPlaced(origin) || ours() ? fileStamp(path) : origin.stamp;
          if (stamp === undefined) continue;
          if (origin?.stamp !== stamp) {
            const earlier = origin;
            origin = { ...(await peekTranscript(path)), stamp };
            origins.set(path, origin);
            if (!earlier || earlier.cwd !== origin.cwd) peeked.push([path, origin]);
            place = placeOf(origin);
          }
          if (!place && origin.cwd) scan.unmatched.set(origin.cwd, (scan.unmatched.get(origin.cwd) ?? 0) + 1);
          if (!ours()) continue;

          const current = copies.current(path, stamp, tools);
          const fresh = current ? undefined : await copies.refresh(path, stamp, { tools, live: true, signal });
          if (fresh?.changed && fresh.conversation) scan.changed.push(fresh.conversation);
          for (const warning of (current ?? fresh)?.warnings ?? []) scan.warnings.push(warning);
        } catch (error) {
          signal?.throwIfAborted();
          scan.warnings.push(failureOf(error).message);
        }
      }
    }
    if (peeked.length > 0) this.saveOrigins(peeked);
    return scan;
  }

  private knownOrigins(): Map<string, StampedOrigin> {
    type Row = { path: string; stamp: string } & Record<'cwd' | 'cwdHash' | 'remote', string | null>;
    return (this.origins ??= new Map(
      this.machine.all<Row>('SELECT path, stamp, cwd, cwd_hash AS cwdHash, remote FROM origins').map((row) => [
        row.path,
        {
          stamp: row.stamp,
          cwd: row.cwd ?? undefined,
          cwdHash: row.cwdHash ?? undefined,
          remote: row.remote ?? undefined,
        },
      ]),
    ));
  }

  private saveOrigins(origins: [string, StampedOrigin][]): void {
    this.machine.transact(() => {
      for (const [path, { stamp, cwd, cwdHash, remote }] of origins) {
        this.machine.run('INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?, ?)', [path, stamp, cwd, cwdHash, remote]);
      }
    });
  }
}

function isPlaced(origin: Origin): boolean {
  return origin.cwd !== undefined || origin.cwdHash !== undefined;
}

export function coverageOf(catalogue: Catalogue, scan: Scan, owed: number): Coverage {
  const agents = new Map<string, Coverage['agents'][number]>();
  for (const { source, firstAt, lastAt } of catalogue.all()) {
    const { conversations, from } = agents.get(source) ?? { conversations: 0, from: firstAt };
    agents.set(source, {
      agent: source,
      conversations: conversations + 1,
      from: firstAt < from ? firstAt : from,
      to: lastAt,
    });
  }
  const unmatched = [...scan.unmatched].map(([folder, conversations]) => ({
    folder,
    conversations,
    exists: existsSync(folder),
  }));
  return {
    agents: [...agents.values()],
    unmatched: unmatched.sort((a, b) => b.conversations - a.conversations),
    warnings: scan.warnings,
    owed,
  };
}
