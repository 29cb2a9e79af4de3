import type { Store } from '../store/store';
import { findCheckout, mainFolder, remoteOf, rootCommitsOf, stampOf, worktreesOf, type Checkout } from './git';
import { allPlaces, folderPlace, nearestPlace, placeAt, savePlace, type Place } from './places';

/** How often a repository with no commit yet is asked for its root again. */
const ROOTLESS_RETRY_MS = 60_000;
const rootlessAskedAt = new Map<string, number>();

/** The place that a folder belongs to. Its `project` is empty, and it is not saved, when no project has it yet. */
export async function locate(machine: Store, folder: string, refresh = false): Promise<Place> {
  const checkout = findCheckout(folder);
  if (!checkout) {
    // A folder that merely had a note written from it does not swallow the unrelated folders below it.
    const folders = allPlaces(machine).filter(
      (place) => place.kind === 'folder' && (place.approved || place.path === folder),
    );
    return nearestPlace(folders, folder) ?? folderPlace(folder, '', 'folder');
  }
  const place = await locateRepository(machine, checkout, refresh);
  if (place.project) rememberWorktrees(machine, place);
  return place;
}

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
  const { directory, config } = stampOf(path);
  const stamp = `${directory} ${config}`;
  const cached = placeAt(machine, path);
  const askForRoot = cached?.roots === '' && Date.now() - (rootlessAskedAt.get(path) ?? 0) > ROOTLESS_RETRY_MS;
  if (cached?.stamp === stamp && !askForRoot && !refresh) return cached;

  const [remote = null, roots] = await Promise.all([remoteOf(path), rootCommitsOf(path)]);
  if (roots.length === 0) rootlessAskedAt.set(path, Date.now());
  const folder = mainFolder(checkout);
  const found: Place = { path, project: '', kind: 'git', folder, stamp, remote, roots: roots.join(' '), approved: 0 };
  const sharesRoot = (other: Place) => other.roots.split(' ').some((root) => roots.includes(root));

  return machine.transact(() => {
    const known = placeAt(machine, path);
    const sameHistory = known?.remote === remote && (known.roots === '' || sharesRoot(known));
    const sameRepository = sameHistory || known?.stamp.startsWith(`${directory} `);
    if (known && !sameRepository) keepAsAlias(machine, known);
    const beforeGit = known ? undefined : placeAt(machine, folder);
    const heir = sameRepository ? known : beforeGit?.kind === 'folder' ? beforeGit : undefined;
    const twin = allPlaces(machine).find((other) => remote !== null && other.remote === remote && sharesRoot(other));

    const place = { ...found, project: heir?.project ?? twin?.project ?? '', approved: heir?.approved ?? 0 };
    if (heir && heir === beforeGit) machine.run('DELETE FROM places WHERE path = ?', [heir.path]);
    if (place.project) savePlace(machine, place);
    return place;
  });
}

/** Another repository has taken the path. The remote and the roots stay, for when the first is cloned again. */
function keepAsAlias(machine: Store, place: Place): void {
  machine.run('DELETE FROM places WHERE path = ?', [place.path]);
  savePlace(machine, { ...place, path: `alias:${place.project}:${place.path}`, folder: '', approved: 0 });
}
