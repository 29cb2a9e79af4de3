import { dirname } from 'node:path';
import type { Store } from '../store/store';
import { arrivedAt, folderStamp, isMovedFolder, isSameFolder } from './folder-identity';
import { formerOwner, retire, takeOver } from './former-places';
import {
  creationStamp,
  configStamp,
  findCheckout,
  isSameCreation,
  mainFolder,
  remoteOf,
  rootCommitsOf,
  worktreesOf,
  type Checkout,
} from './git-checkout';
import {
  allPlaces,
  folderPlace,
  isHome,
  mayHoldSubfolders,
  placeAt,
  savePlace,
  stampsOf,
  standingOf,
  type Place,
} from './places';

/** How often to look again for the first commit of a repository that has none. */
const ROOTLESS_RETRY_MS = 60_000;
const rootlessAskedAt = new Map<string, number>();

/**
 * Finds the place that a folder belongs to. If no project has it yet, its `project` is empty and it is not saved.
 * A saved place counts only while the same folder is at its path, and it follows a folder that has moved.
 */
export async function locatePlace(machine: Store, folder: string, refresh = false): Promise<Place> {
  const checkout = findCheckout(folder);
  if (!checkout) return locateFolder(machine, folder);
  const place = await locateRepository(machine, checkout, refresh);
  if (place.project) rememberWorktrees(machine, place);
  return place;
}

/** Saves a repository's linked worktrees, so that their transcripts still match after a worktree is removed. */
export function rememberWorktrees(machine: Store, place: Place): void {
  for (const worktree of worktreePlaces(place)) {
    const known = placeAt(machine, worktree.path);
    if (known?.project === place.project && known.approved === place.approved) continue;
    if (standingOf(worktree) !== 'replaced') savePlace(machine, worktree);
  }
}

export function worktreePlaces(place: Place): Place[] {
  const folders = place.kind === 'git' ? worktreesOf(place.path) : [];
  if (folders.length === 0 || standingOf(place) !== 'here') return [];
  return folders.map((folder) => folderPlace(folder, place.project, 'worktree', place.approved));
}

/** Only a folder where memory was turned on includes its subfolders. One that only had a note saved from it does not. */
function locateFolder(machine: Store, start: string): Place {
  const places = allPlaces(machine);
  const everOn = machine.all<{ id: string }>('SELECT id FROM projects WHERE on_since IS NOT NULL').map(({ id }) => id);
  const placeOf = (folder: string) => ({ ...folderPlace(folder, '', 'folder'), stamp: folderStamp(folder) });

  for (const folder of [start, ...foldersAround(start).filter(mayHoldSubfolders)]) {
    const found = placeOf(folder);
    const holders = places.filter(
      ({ kind, project }) => kind === 'folder' && (folder === start || everOn.includes(project)),
    );
    const known = holders.find(({ path, stamp }) => path === folder && isSameFolder(stamp, found.stamp));
    if (known) return known;
    const moved = holders.find((place) => isMovedFolder(place.stamp, found.stamp) && standingOf(place) !== 'here');
    if (moved) return takeOver(machine, found, moved);
    for (const place of places) if (place.folder === folder && standingOf(place) === 'replaced') retire(machine, place);
  }
  const found = placeOf(start);
  return { ...found, since: formerOwner(machine, found) ? arrivedAt(start) : 0 };
}

/** Innermost first. */
function foldersAround(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [] : [parent, ...foldersAround(parent)];
}

async function locateRepository(machine: Store, checkout: Checkout, refresh: boolean): Promise<Place> {
  const { commonDir: path } = checkout;
  const stamp = `${folderStamp(path)} ${configStamp(path)} ${creationStamp(path)}`;
  const cached = placeAt(machine, path);
  const askForRoot =
    cached?.roots === '' && performance.now() - (rootlessAskedAt.get(path) ?? -Infinity) > ROOTLESS_RETRY_MS;
  if (cached?.stamp === stamp && !askForRoot && !refresh) return cached;

  const [remote = null, roots] = await Promise.all([remoteOf(path), rootCommitsOf(path)]);
  if (roots.length === 0) rootlessAskedAt.set(path, performance.now());
  const found = { ...folderPlace(mainFolder(checkout), '', 'git'), path, stamp, remote, roots: roots.join(' ') };
  const places = allPlaces(machine).filter(isHome);
  const clone = places.find((other) => remote !== null && other.remote === remote && sharesRoot(other, found));
  return takeOver(machine, found, earlierPlaceOf(found, places), clone?.project);
}

/** The saved place that a repository continues, by the strongest evidence there is. */
function earlierPlaceOf(found: Place, places: Place[]): Place | undefined {
  const [{ directory, creation }, folder] = [stampsOf(found), folderStamp(found.folder)];
  const known = places.find(({ path }) => path === found.path);
  if (known && isSameFolder(stampsOf(known).directory, directory)) return known;
  const beforeGit = places.find(({ path, stamp }) => path === found.folder && isSameFolder(stamp, folder));
  const moved = places.find(
    (place) =>
      isMovedFolder(stampsOf(place).directory, place.kind === 'git' ? directory : folder) &&
      standingOf(place) !== 'here',
  );
  if (beforeGit ?? moved) return beforeGit ?? moved;

  const hasSameHistory = (place: Place) =>
    place.remote === found.remote && (place.roots === '' || sharesRoot(place, found));
  if (known && found.remote !== null && hasSameHistory(known)) return known;
  // Clones of a template share their commits. Only a copy, such as a restored backup, shares the creation too.
  const copies = places.filter((place) => hasSameHistory(place) && isSameCreation(stampsOf(place).creation, creation));
  if (known && copies.includes(known)) return known;
  return copies.some((place) => standingOf(place) === 'here') ? undefined : copies[0];
}

function sharesRoot(a: Place, b: Place): boolean {
  return a.roots !== '' && a.roots.split(' ').some((root) => b.roots.split(' ').includes(root));
}
