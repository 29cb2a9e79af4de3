import { statSync } from 'node:fs';
import type { Store } from '../store/store';
import {
  findCheckout,
  mainFolder,
  remoteOf,
  rootCommitsOf,
  configStamp,
  worktreesOf,
  type Checkout,
} from './git-checkout';
import { allPlaces, folderPlace, folderStamp, nearestPlace, placeAt, savePlace, type Place } from './places';

/** How often to look again for the first commit of a repository that has none. */
const ROOTLESS_RETRY_MS = 60_000;
const rootlessAskedAt = new Map<string, number>();

/** Finds the place that a folder belongs to. If no project has it yet, its `project` is empty and it is not saved. */
export async function locatePlace(machine: Store, folder: string, refresh = false): Promise<Place> {
  const checkout = findCheckout(folder);
  if (!checkout) {
    // Only a folder where memory was turned on includes its subfolders. One that only had a note saved from it does
    // not.
    const folders = allPlaces(machine).filter(
      (place) => place.kind === 'folder' && (place.approved || place.path === folder),
    );
    return nearestPlace(folders, folder) ?? { ...folderPlace(folder, '', 'folder'), stamp: folderStamp(folder) };
  }
  const place = await locateRepository(machine, checkout, refresh);
  if (place.project) rememberWorktrees(machine, place);
  return place;
}

/** Saves a repository's linked worktrees, so that tcontinued transcripts still match after a worktree is removed. */
export function rememberWorktrees(machine: Store, place: Place): void {
  if (place.kind !== 'git') return;
  for (const folder of worktreesOf(place.path)) {
    const known = placeAt(machine, folder);
    if (known?.project === place.project && known.approved === place.approved) continue;
    savePlace(machine, folderPlace(folder, place.project, 'worktree', place.approved));
  }
}

async function locateRepository(machine: Store, checkout: Checkout, refresh: boolean): Promise<Place> {
  const { commonDir: path } = checkout;
  const directory = folderStamp(path);
  const stamp = `${directory} ${configStamp(path)}`;
  const cached = placeAt(machine, path);
  const askForRoot = cached?.roots === '' && Date.now() - (rootlessAskedAt.get(path) ?? 0) > ROOTLESS_RETRY_MS;
  if (cached?.stamp === stamp && !askForRoot && !refresh) return cached;

  const [remote = null, roots] = await Promise.all([remoteOf(path), rootCommitsOf(path)]);
  if (roots.length === 0) rootlessAskedAt.set(path, Date.now());
  const folder = mainFolder(checkout);
  const found = { path, kind: 'git' as const, folder, stamp, remote, roots: roots.join(' ') };
  const sharesRoot = (other: Place) => other.roots.split(' ').some((root) => roots.includes(root));

  return machine.transact(() => {
    const known = placeAt(machine, path);
    const sameHistory = known?.remote === remote && (known.roots === '' || sharesRoot(known));
    const sameRepository = sameHistory || known?.stamp.startsWith(`${directory} `);
    const atFolder = known ? undefined : placeAt(machine, folder);
    const beforeGit = atFolder?.kind === 'folder' ? atFolder : undefined;
    const earlier = known ?? beforeGit;
    const continued = sameRepository || beforeGit?.stamp === folderStamp(folder) ? earlier : undefined;
    if (earlier) machine.run('DELETE FROM places WHERE path = ?', [earlier.path]);
    if (earlier && !continued) savePlace(machine, aliasOf(earlier));

    const others = allPlaces(machine);
    const clone = others.find((other) => remote !== null && other.remote === remote && sharesRoot(other));
    const project = continued?.project ?? clone?.project ?? '';
    const tookOver = others.some(
      (other) => other.project !== project && [path, folder].some((at) => other.path === aliasPath(other.project, at)),
    );
    const since = continued?.since ?? (tookOver ? Math.floor(statSync(path).birthtimeMs) || Date.now() : 0);
    const place = { ...found, project, approved: continued?.approved ?? 0, since };
    if (project) savePlace(machine, place);
    return place;
  });
}

/**
 * What is kept when another repository takes a path: the remote and root commits, to recognise a later clone of the
 * first.
 */
function aliasOf(place: Place): Place {
  return { ...place, path: aliasPath(place.project, place.path), folder: '', approved: 0 };
}

function aliasPath(project: string, path: string): string {
  return `alias:${project}:${path}`;
}
