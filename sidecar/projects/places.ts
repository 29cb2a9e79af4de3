import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Store } from '../store/store';

/** Where a project lives on this machine. */
export interface Place {
  /** A repository's common directory, or else the folder. */
  path: string;
  project: string;
  /**
   * A `worktree` is saved so that its transcripts match after it is removed. An `assigned` folder adds only its
   * transcripts.
   */
  kind: 'git' | 'folder' | 'worktree' | 'assigned';
  /** Empty for an alias, which remembers a repository whose path another has taken. */
  folder: string;
  /** Changes when the folder is replaced or the repository's remotes are edited. */
  stamp: string;
  remote: string | null;
  /** The repository's root commits, separated by spaces. */
  roots: string;
  /** 1 once memory has been turned on at this path. */
  approved: number;
  /** When it took this path over from another project, which keeps the earlier transcripts. Zero if it did not. */
  since: number;
}

export function folderPlace(folder: string, project: string, kind: Place['kind'], approved = 0): Place {
  return { path: folder, project, kind, folder, stamp: '', remote: null, roots: '', approved, since: 0 };
}

/** Changes when another folder takes this path. */
export function folderStamp(folder: string): string {
  const { ino, birthtimeMs } = statSync(folder);
  return `${ino}:${birthtimeMs}`;
}

export function placeAt(machine: Store, path: string): Place | undefined {
  return machine.all<Place>('SELECT * FROM places WHERE path = ?', [path])[0];
}

export function allPlaces(machine: Store): Place[] {
  return machine.all<Place>('SELECT * FROM places ORDER BY approved DESC, path');
}

export function savePlace(machine: Store, place: Place): void {
  const { path, project, kind, folder, stamp, remote, roots, approved, since } = place;
  const values = [path, project, kind, folder, stamp, remote, roots, approved, since];
  machine.run('INSERT OR REPLACE INTO places VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)', values);
}

/** Accepts either path separator, since a transcript may come from another system. */
function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder) && /^$|^[/\\]/.test(path.slice(folder.replace(/[/\\]$/, '').length));
}

/** The place with the deepest folder that contains a path. A home or root folder matches only itself. */
export function nearestPlace(places: Place[], path: string): Place | undefined {
  const holds = ({ folder }: Place) =>
    folder === path ||
    (folder !== '' && isWithin(path, folder) && dirname(folder) !== folder && folder !== canonical(homedir()));
  return places.filter(holds).toSorted((a, b) => b.folder.length - a.folder.length)[0];
}

/** An absolute path with its links resolved, as far as it exists. */
export function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(canonical(dirname(path)), basename(path));
  }
}
