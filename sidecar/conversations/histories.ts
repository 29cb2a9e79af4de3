import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { rememberWorktrees } from '../projects/locating';
import { placeMatcher } from '../projects/matching';
import { allPlaces, type Place } from '../projects/places';
import { failureOf } from '../protocol/errors';
import type { HistoryFolder } from '../connect/history-folders';
import type { Coverage } from '../protocol/projects';
import type { Store } from '../store/store';
import { listTranscripts } from '../transcripts/discovery';
import type { Catalogue } from './catalogue';
import { fileStamp, modifiedAt, type Copies, type CopyOptions } from './copies';
import { isPlaced, Origins, type StampedOrigin } from './origins';

export interface Scan {
  /** The keys of the conversations that gained or changed a message. */
  changed: string[];
  warnings: string[];
  /** How many conversations record each folder that is no project's. */
  unmatched: Map<string, number>;
}

/** The agents' history folders on this machine, and which project each transcript in them belongs to. */
export class Histories {
  private readonly origins: Origins;

  constructor(private readonly machine: Store) {
    this.origins = new Origins(machine);
  }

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
  async scan(project: string, copies: Copies, options: CopyOptions): Promise<Scan> {
    const scan: Scan = { changed: [], warnings: [], unmatched: new Map() };
    for (const [path, stamp] of await this.filesOf(project, scan, options.signal)) {
      try {
        const current = copies.current(path, stamp, options.tools);
        const fresh = current ? undefined : await copies.refresh(path, stamp, options);
        if (fresh?.changed && fresh.conversation) scan.changed.push(fresh.conversation);
        for (const warning of (current ?? fresh)?.warnings ?? []) scan.warnings.push(warning);
      } catch (error) {
        options.signal?.throwIfAborted();
        scan.warnings.push(failureOf(error).message);
      }
    }
    return scan;
  }

  /** The project's transcripts with their stamps. What it learns of the others goes into `scan`. */
  private async filesOf(project: string, scan: Scan, signal?: AbortSignal): Promise<[path: string, stamp: string][]> {
    const { machine, origins } = this;
    for (const place of allPlaces(machine)) if (place.project === project) rememberWorktrees(machine, place);
    const placeOf = placeMatcher(machine);
    const isOurs = (place?: Place) => place?.project === project && place.approved === 1;
    const ours: [string, string][] = [];
    const unplaced: [string, StampedOrigin][] = [];

    for (const { paths, unreadable } of this.folders().map(listTranscripts)) {
      scan.warnings.push(...unreadable.map(({ reason }) => reason));
      for (const path of paths) {
        try {
          const known = origins.get(path);
          const stamp = known && isPlaced(known) && !isOurs(placeOf(known)) ? known.stamp : fileStamp(path);
          if (stamp === undefined) continue;
          const origin = known?.stamp === stamp ? known : await origins.look(path, stamp);
          const place = placeOf(origin);
          if (place?.since && modifiedAt(stamp) < place.since) continue;
          if (isOurs(place)) ours.push([path, stamp]);
          else if (!isPlaced(origin)) unplaced.push([path, origin]);
          else if (!place && origin.cwd) scan.unmatched.set(origin.cwd, (scan.unmatched.get(origin.cwd) ?? 0) + 1);
        } catch (error) {
          scan.warnings.push(failureOf(error).message);
        }
        signal?.throwIfAborted();
      }
    }
    origins.save();

    // A file that records no folder is no project's, but one that lies among ours is worth a word.
    const ourFolders = new Set(unplaced.length > 0 ? ours.map(([path]) => dirname(path)) : []);
    for (const [path, origin] of unplaced) {
      const fault = ourFolders.has(dirname(path)) && (await origins.faultOf(path, origin));
      if (fault) scan.warnings.push(fault);
    }
    return ours;
  }
}

export function coverageOf(catalogue: Catalogue, scan: Scan, owed: number): Coverage {
  const unmatched = [...scan.unmatched]
    .map(([folder, conversations]) => ({ folder, conversations, exists: existsSync(folder) }))
    .sort((a, b) => b.conversations - a.conversations);
  return { agents: catalogue.bySource(), unmatched, warnings: scan.warnings, owed };
}
