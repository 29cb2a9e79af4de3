import { isAbsolute, resolve } from 'node:path';
import { WaymarkError } from '../protocol/errors';
import type { ProjectInfo } from '../protocol/projects';
import type { Target } from '../protocol/method-schema';
import type { Store } from '../store/store';
import { isFolder } from '../system/files';
import { newId } from '../system/ids';
import { folderStamp } from './folder-identity';
import { formerOwner, retire } from './former-places';
import { locatePlace, rememberWorktrees } from './locate-place';
import {
  allPlaces,
  canonical,
  folderPlace,
  isHome,
  nameOf,
  placeAt,
  savePlace,
  stampsOf,
  standingOf,
  type Place,
} from './places';
import type { Switches } from './switches';

/** Finds, creates and lists projects. */
export class Projects {
  constructor(
    private readonly machine: Store,
    private readonly switches: Switches,
  ) {}

  /** Creates nothing: the place's `project` is empty for a folder that has no project yet. */
  async find({ cwd, project }: Target, refresh = false): Promise<Place> {
    if (!isAbsolute(cwd)) throw new WaymarkError('bad-usage', `"cwd" must be an absolute path, not "${cwd}".`);
    const folder = resolve(cwd, project ?? '');
    const place = isFolder(folder) ? await locatePlace(this.machine, canonical(folder), refresh) : undefined;
    // A bare word that is also some subfolder here, such as "api" or "docs", means the project of that name.
    const isProjectRoot = place?.folder === canonical(folder);
    const found = (project === undefined || isProjectRoot ? undefined : this.findByName(project)) ?? place;
    if (found) return found;
    throw new WaymarkError('not-found', `"${project ?? cwd}" is neither a folder nor a project.`, {
      action: 'list-projects',
    });
  }

  /** Like `find`, but creates the project if the folder has none. */
  async ensure(target: Target, refresh = false): Promise<Place> {
    const place = await this.find(target, refresh);
    return this.machine.transact(() => {
      if (place.project) return place;
      const raced = placeAt(this.machine, place.path);
      if (raced?.kind === place.kind) return raced;
      const id = newId();
      this.machine.run('INSERT INTO projects (id, name) VALUES (?, ?)', [id, nameOf(place)]);
      return this.join(place, id);
    });
  }

  /**
   * Reads a place again, since it may have been given a project or turned on after it was found. If another folder has
   * taken its path, it keeps its project and memory is off there.
   */
  current(place: Place): Place {
    const saved = placeAt(this.machine, place.path);
    const continues =
      saved?.project === place.project || (saved && stampsOf(saved).directory === stampsOf(place).directory);
    const current = saved && continues ? saved : place;
    return standingOf(current) === 'replaced' ? { ...current, approved: 0 } : current;
  }

  /** For a folder with no project: the project that had its path before, if that has not turned up elsewhere. */
  predecessorOf(place: Place): ProjectInfo | undefined {
    const former = place.project ? undefined : formerOwner(this.machine, place);
    if (former?.folder !== place.folder || this.homesOf(former.project).some((home) => standingOf(home) === 'here'))
      return undefined;
    return this.info(former.project);
  }

  /** Makes a place part of a project. Memory stays off there until it is turned on. */
  join(place: Place, project: string): Place {
    const joined = { ...place, project, approved: 0 };
    // The folder's aliases would lead it back to its former project after a move.
    const forget = `DELETE FROM places WHERE folder = '' AND project != ? AND instr(stamp || ' ', ?) = 1`;
    if (place.stamp) this.machine.run(forget, [project, `${stampsOf(place).directory} `]);
    savePlace(this.machine, joined);
    rememberWorktrees(this.machine, joined);
    return joined;
  }

  /** Gives a project the conversations that were held in some other folder, or with `remove` takes them away. */
  assign(project: string, folder: string, remove = false): void {
    const path = isAbsolute(folder) ? canonical(folder) : folder;
    const known = placeAt(this.machine, path);
    if (remove) {
      if (known?.kind !== 'assigned' || known.project !== project) {
        throw new WaymarkError('not-found', `${folder} is not assigned to this project.`);
      }
      this.machine.run('DELETE FROM places WHERE path = ?', [path]);
      return;
    }
    const owner = allPlaces(this.machine).find(
      (place) => place.folder === path && place.project !== project && standingOf(place) !== 'replaced',
    );
    if (owner) {
      const { name } = this.info(owner.project);
      throw new WaymarkError('forbidden', `${folder} belongs to the project ${name}.`, { action: 'link-project' });
    }
    if (known && standingOf(known) !== 'replaced') return;
    if (known) retire(this.machine, known);
    savePlace(this.machine, { ...folderPlace(path, project, 'assigned', 1), stamp: folderStamp(path) || 'absent' });
  }

  list(): ProjectInfo[] {
    return this.machine.all<{ id: string }>('SELECT id FROM projects ORDER BY name, id').map(({ id }) => this.info(id));
  }

  info(id: string): ProjectInfo {
    const [row] = this.machine.all<{ name: string }>('SELECT name FROM projects WHERE id = ?', [id]);
    const folders = this.placesOf(id).flatMap((place) => (place.kind === 'worktree' ? [] : place.folder || []));
    return { id, name: row?.name ?? id, folders, on: this.switches.onSince(id) !== undefined };
  }

  /** A project's places, except those whose path another folder has taken. Those that are still there come first. */
  placesOf(id: string): Place[] {
    const places = allPlaces(this.machine).filter((place) => place.project === id);
    return ['here', 'gone'].flatMap((standing) => places.filter((place) => standingOf(place) === standing));
  }

  private homesOf(id: string): Place[] {
    return this.placesOf(id).filter(isHome);
  }

  private findByName(name: string): Place | undefined {
    const ids = this.machine.all<{ id: string }>('SELECT id FROM projects WHERE ?1 IN (id, name)', [name]);
    if (ids.length > 1) {
      const choices = ids.map(({ id }) => this.info(id).folders[0] ?? id).join(', ');
      throw new WaymarkError('bad-usage', `Several projects are named "${name}". Give a folder or an id: ${choices}.`);
    }
    const id = ids[0]?.id;
    if (id === undefined) return undefined;
    const [home] = this.homesOf(id);
    return home ?? { ...folderPlace(`alias:${id}`, id, 'folder'), folder: '' };
  }
}
