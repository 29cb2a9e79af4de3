/** What happens to saved places when a folder moves, or another takes its path. */

import { basename, dirname } from 'node:path';
import type { Store } from '../store/store';
import { arrivedAt } from './folder-identity';
import { allPlaces, folderPlace, nameOf, nearestPlace, savePlace, stampsOf, standingOf, type Place } from './places';

const aliasPrefix = (project: string) => `alias:${project}:`;

/** Gives up a place's path. An alias keeps what is needed to recognise its folder, or a clone of it, elsewhere. */
export function retire(machine: Store, place: Place): void {
  machine.transact(() => {
    machine.run('DELETE FROM places WHERE path = ?', [place.path]);
    savePlace(machine, { ...place, path: aliasPrefix(place.project) + place.path, folder: '', approved: 0 });
  });
}

/**
 * Settles a folder that was just found. It continues the `earlier` place, or else joins `project`, or else has no
 * project and is not saved. Memory stays on only if the folder has not moved.
 */
export function takeOver(machine: Store, found: Place, earlier?: Place, project = ''): Place {
  return machine.transact(() => {
    const stayed = earlier?.path === found.path || earlier?.folder === found.folder;
    for (const place of allPlaces(machine)) {
      if (place.folder === found.folder && standingOf(place) === 'replaced') retire(machine, place);
    }
    if (earlier && stayed) machine.run('DELETE FROM places WHERE path = ?', [earlier.path]);
    else if (earlier?.folder) leaveBehind(machine, earlier);

    const place = { ...found, project: earlier?.project ?? project };
    if (earlier && stayed) Object.assign(place, { approved: earlier.approved, since: earlier.since });
    else if (formerOwner(machine, place)) place.since = arrivedAt(place.folder);
    if (place.project) savePlace(machine, place);
    if (earlier) {
      const oldName = basename(earlier.folder || formerFolderOf(earlier));
      machine.run('UPDATE projects SET name = ? WHERE id = ? AND name = ?', [nameOf(place), place.project, oldName]);
    }
    return place;
  });
}

/** The conversations held at a moved project's old path stay with it, like those of a removed worktree. */
function leaveBehind(machine: Store, place: Place): void {
  const { folder, project, approved, since } = place;
  const isVacant = standingOf(place) === 'gone';
  retire(machine, place);
  if (isVacant) savePlace(machine, { ...folderPlace(folder, project, 'worktree', approved), since });
}

/** Another project that once had this place's folder, or a folder around it. */
export function formerOwner(machine: Store, { folder, project }: Place): Place | undefined {
  const others = formerPlaces(machine).filter((place) => place.project !== project);
  return nearestPlace(others, folder);
}

/** Whether a place's folder used to be at this path. */
export function hasMovedFrom(machine: Store, place: Place, folder: string): boolean {
  const { directory } = stampsOf(place);
  return formerPlaces(machine).some((former) => former.folder === folder && stampsOf(former).directory === directory);
}

/** The aliases, each with the folder that it had. */
function formerPlaces(machine: Store): Place[] {
  return allPlaces(machine)
    .filter(({ path, project }) => path.startsWith(aliasPrefix(project)))
    .map((alias) => ({ ...alias, folder: formerFolderOf(alias) }));
}

function formerFolderOf({ path, project, kind }: Place): string {
  const former = path.slice(aliasPrefix(project).length);
  return kind === 'git' && basename(former).startsWith('.') ? dirname(former) : former;
}
