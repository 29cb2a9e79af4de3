import { basename, isAbsolute, resolve } from 'node:path';
import { WaymarkError } from '../protocol/errors';
import type { ProjectInfo } from '../protocol/projects';
import type { Target } from '../protocol/method-schema';
import type { Store } from '../store/store';
import { isFolder } from '../system/files';
import { newId } from '../system/ids';
import { locatePlace, rememberWorktrees } from './locate-place';
import { allPlaces, canonical, folderPlace, placeAt, savePlace, type Place } from './places';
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
      this.machine.run('INSERT INTO projects (id, name) VALUES (?, ?)', [id, basename(place.folder) || place.folder]);
      return this.join(place, id);
    });
  }

  /** Reads a place again, since it may have been given a project or turned on after it was found. */
  current(place: Place): Place {
    return placeAt(this.machine, place.path) ?? place;
  }

  /** Makes a place part of a project. Memory stays off there until it is turned on. */
  join(place: Place, project: string): Place {
    const joined = { ...place, project, approved: 0 };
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
    const owner = allPlaces(this.machine).find((place) => place.folder === path && place.project !== project);
    if (owner) {
      const { name } = this.info(owner.project);
      throw new WaymarkError('forbidden', `${folder} belongs to the project ${name}.`, { action: 'link-project' });
    }
    if (!known) savePlace(this.machine, folderPlace(path, project, 'assigned', 1));
  }

  list(): ProjectInfo[] {
    return this.machine.all<{ id: string }>('SELECT id FROM projects ORDER BY name, id').map(({ id }) => this.info(id));
  }

  info(id: string): ProjectInfo {
    const [row] = this.machine.all<{ name: string }>('SELECT name FROM projects WHERE id = ?', [id]);
    const folders = this.placesOf(id).flatMap((place) => (place.kind === 'worktree' ? [] : place.folder || []));
    return { id, name: row?.name ?? id, folders, on: this.switches.onSince(id) !== undefined };
  }

  private placesOf(id: string): Place[] {
    return allPlaces(this.machine).filter((place) => place.project === id);
  }

  private findByName(name: string): Place | undefined {
    const ids = this.machine.all<{ id: string }>('SELECT id FROM projects WHERE ?1 IN (id, name)', [name]);
    if (ids.length > 1) {
      const choices = ids.map(({ id }) => this.info(id).folders[0] ?? id).join(', ');
      throw new WaymarkError('bad-usage', `Several projects are named "${name}". Give a folder or an id: ${choices}.`);
    }
    const id = ids[0]?.id;
    if (id === undefined) return undefined;
    const home = this.placesOf(id).find((place) => place.kind === 'git' || place.kind === 'folder');
    return home ?? { ...folderPlace(`alias:${id}`, id, 'folder'), folder: '' };
  }
}
