import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Store } from '../store/store';
import { folderStamp, isSameFolder, readableStat } from './folder-identity';
import { usualForm } from './remotes';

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
  /** Empty for an alias, which remembers a folder that is no longer at its path. */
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

/** Whether a project lives there, as opposed to only taking transcripts from there. */
export function isHome({ kind }: Place): boolean {
  return kind === 'git' || kind === 'folder';
}

/** The parts of a place's stamp that identify it: its directory, and a repository's creation. */
export function stampsOf({ stamp }: Place): { directory: string; creation: string } {
  const [directory = '', , creation = ''] = stamp.split(' ');
  return { directory, creation };
}

/** Whether a place's folder is still at its path, or nothing is, or something else is. It starts no process. */
export function standingOf(place: Place): 'here' | 'gone' | 'replaced' {
  const { kind, path, folder, stamp } = place;
  if (folder === '') return 'gone';
  // A link left at the old path leads to the same folder, which has moved all the same.
  if (isSameFolder(stampsOf(place).directory, folderStamp(path)) && canonical(path) === path) return 'here';
  if (!readableStat(folder)) return 'gone';
  if (kind === 'worktree') return readableStat(join(folder, '.git'))?.isFile() ? 'here' : 'replaced';
  return stamp === '' ? 'here' : 'replaced';
}

/** The name for a place's project. A bare clone such as `shop.git` names it, and not whichever worktree came first. */
export function nameOf({ kind, path, folder }: Place): string {
  const bare = kind === 'git' ? /^(.+)\.git$/.exec(basename(path))?.[1] : undefined;
  return bare ?? (basename(folder) || folder);
}

export function placeAt(machine: Store, path: string): Place | undefined {
  return machine.all<Place>('SELECT * FROM places WHERE path = ?', [path]).map(withUsualRemote)[0];
}

/** Aliases come last. */
export function allPlaces(machine: Store): Place[] {
  return machine.all<Place>(`SELECT * FROM places ORDER BY approved DESC, folder = '', path`).map(withUsualRemote);
}

/** A remote may have been saved before its host's other forms were known. */
function withUsualRemote(place: Place): Place {
  return { ...place, remote: place.remote && usualForm(place.remote) };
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

/** A home or root folder stands only for itself. */
export function mayHoldSubfolders(folder: string): boolean {
  return dirname(folder) !== folder && folder !== canonical(homedir());
}

/** The place with the deepest folder that contains a path. */
export function nearestPlace(places: Place[], path: string): Place | undefined {
  const holds = ({ folder }: Place) =>
    folder === path || (folder !== '' && isWithin(path, folder) && mayHoldSubfolders(folder));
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
