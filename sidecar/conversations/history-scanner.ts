import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { rememberWorktrees, worktreePlaces } from '../projects/locate-place';
import { placeMatcher, predates } from '../projects/match-transcript';
import { allPlaces, type Place } from '../projects/places';
import { type Failure, failureOf } from '../protocol/errors';
import type { Fix } from '../protocol/fixes';
import type { HistoryFolder } from '../connect/history-folders';
import type { Coverage } from '../protocol/projects';
import type { Store } from '../store/store';
import { withFix } from '../wording/fixes';
import { listConversations } from '../transcripts/discovery';
import type { Catalogue } from './catalogue';
import { fileStamp, type TranscriptImporter, type ImportOptions } from './transcript-importer';
import { hasFolder, OriginCache, type StampedOrigin } from './origin-cache';

export interface ScanResult {
  /** The keys of the conversations that gained or changed a message. */
  changed: string[];
  /** The files, folders and lines that could not be read. */
  problems: { message: string; fix?: Fix }[];
  /** The same problems as plain text, which is the form that `warnings` has in commands' JSON output. */
  warnings: string[];
  /** The number of conversations for each working folder that belongs to no project. */
  unmatched: Map<string, number>;
  /** The files that record no folder, and do not sit beside this project's transcripts. */
  strays: [path: string, origin: StampedOrigin][];
}

/** Whose transcripts to look for, and where. */
interface Search {
  project: string;
  folders: readonly HistoryFolder[];
  unsavedPlaces?: Place[];
  signal?: AbortSignal;
}

const emptyScan = (): ScanResult => ({ changed: [], problems: [], warnings: [], unmatched: new Map(), strays: [] });

/** Scans the agents' history folders on this machine, and imports the transcripts that belong to a project. */
export class HistoryScanner {
  private readonly origins: OriginCache;

  constructor(private readonly machine: Store) {
    this.origins = new OriginCache(machine);
  }

  folders(): HistoryFolder[] {
    return this.machine.all<HistoryFolder>('SELECT agent, path FROM history_folders ORDER BY agent, path');
  }

  /** Remembers the folders that a client found through its environment, which the sidecar does not share. */
  addFolders(folders: readonly HistoryFolder[]): void {
    this.machine.transact(() => {
      for (const { agent, path } of folders) {
        this.machine.run('INSERT OR IGNORE INTO history_folders VALUES (?, ?)', [agent, path]);
      }
    });
  }

  /**
   * Imports what is new in a project's transcripts. An unchanged file costs one `stat`, and another project's none.
   * A file that cannot be read becomes a warning, and the rest are still imported.
   */
  async scan(project: string, copies: TranscriptImporter, options: ImportOptions): Promise<ScanResult> {
    const { machine } = this;
    const scan = emptyScan();
    for (const place of allPlaces(machine)) if (place.project === project) rememberWorktrees(machine, place);
    const ours = await this.filesOf({ project, folders: this.folders(), signal: options.signal }, scan);
    this.origins.save();
    // Oldest first, so that a conversation that is kept out has barred its messages before a fork of it is read.
    const files = ours.map(([path, stamp]) => {
      const changed = !copies.currentImport(path, stamp, options.tools);
      return { path, stamp, createdAt: changed ? (statSync(path, { throwIfNoEntry: false })?.birthtimeMs ?? 0) : 0 };
    });
    for (const { path, stamp } of files.sort((a, b) => a.createdAt - b.createdAt)) {
      try {
        const current = copies.currentImport(path, stamp, options.tools);
        const imported = current ? undefined : await copies.importFile(path, stamp, options);
        if (imported?.changed && imported.conversation) scan.changed.push(imported.conversation);
        for (const message of (current ?? imported)?.warnings ?? []) scan.problems.push({ message });
      } catch (error) {
        options.signal?.throwIfAborted();
        scan.problems.push(failureOf(error));
      }
    }
    return { ...scan, warnings: scan.problems.map(({ message, fix }) => withFix(message, fix)) };
  }

  /** The transcripts that a scan would import once memory is turned on at a place. Nothing is stored. */
  async lookAhead(place: Place, clientFolders: readonly HistoryFolder[], signal: AbortSignal) {
    const project = place.project || 'unsaved';
    const approved = { ...place, project, approved: 1 };
    const folders = new Map([...this.folders(), ...clientFolders].map((one) => [`${one.agent} ${one.path}`, one]));
    const unsavedPlaces = [approved, ...worktreePlaces(approved)];
    const scan = emptyScan();
    const files = await this.filesOf({ project, folders: [...folders.values()], unsavedPlaces, signal }, scan);
    return { paths: files.map(([path]) => path), scan };
  }

  /** The strays from which nothing can be read. After a change of format, they may be all of an agent's new files. */
  async unreadStrays({ strays }: ScanResult): Promise<Failure[]> {
    const unread: Failure[] = [];
    for (const [path, origin] of strays) {
      const warning = await this.origins.warningFor(path, origin);
      if (warning?.code === 'unknown-format') unread.push(warning);
    }
    return unread;
  }

  /** The project's transcripts with their stamps. Warnings and unmatched folders are added to `scan`. */
  private async filesOf(
    { project, folders, unsavedPlaces, signal }: Search,
    scan: ScanResult,
  ): Promise<[path: string, stamp: string][]> {
    const { machine, origins } = this;
    const placeOf = placeMatcher(machine, unsavedPlaces);
    const isOurs = (place?: Place) => place?.project === project && place.approved === 1;
    const ours: [string, string][] = [];
    const withoutFolder: [string, StampedOrigin][] = [];

    for (const { paths, unreadable } of await Promise.all(folders.map(listConversations))) {
      scan.problems.push(...unreadable.map(({ reason }) => ({ message: reason })));
      for (const path of paths) {
        try {
          const known = origins.get(path);
          const stamp = known && hasFolder(known) && !isOurs(placeOf(known)) ? known.stamp : fileStamp(path);
          if (stamp === undefined) continue;
          const origin = known?.stamp === stamp ? known : await origins.read(path, stamp);
          const place = placeOf(origin);
          if (place && predates(path, place)) continue;
          if (isOurs(place)) ours.push([path, stamp]);
          else if (!hasFolder(origin)) withoutFolder.push([path, origin]);
          else if (!place && origin.cwd) scan.unmatched.set(origin.cwd, (scan.unmatched.get(origin.cwd) ?? 0) + 1);
        } catch (error) {
          scan.problems.push(failureOf(error));
        }
        signal?.throwIfAborted();
      }
    }

    // A file that records no folder belongs to no project. Warn only if it sits beside this project's transcripts.
    const ourFolders = new Set(withoutFolder.length > 0 ? ours.map(([path]) => dirname(path)) : []);
    for (const [path, origin] of withoutFolder) {
      const isBeside = ourFolders.has(dirname(path));
      if (!isBeside) scan.strays.push([path, origin]);
      const warning = isBeside && (await origins.warningFor(path, origin));
      if (warning) scan.problems.push(warning);
    }
    return ours;
  }
}

export function coverageOf(catalogue: Pick<Catalogue, 'bySource'>, scan: ScanResult, owed: number): Coverage {
  const unmatched = [...scan.unmatched]
    .map(([folder, conversations]) => ({ folder, conversations, exists: existsSync(folder) }))
    .sort((a, b) => b.conversations - a.conversations);
  return { agents: catalogue.bySource(), unmatched, warnings: scan.warnings, owed };
}
