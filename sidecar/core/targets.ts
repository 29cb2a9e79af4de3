import { isAbsolute } from 'node:path';
import type { StoreAddress, Memories } from '../memory/memories';
import type { Memory } from '../memory/memory';
import { canonical, type Place } from '../projects/places';
import type { Projects } from '../projects/projects';
import { offError, wasTurnedOff, type Switches } from '../projects/switches';
import { WaymarkError } from '../protocol/errors';
import type { OffReason } from '../protocol/projects';
import type { Target } from '../protocol/method-schema';
import type { WalkDestination } from '../walker/runs/runs';

/** The sidecar does not share a client's working folder, so it refuses a relative path. */
export function requireAbsolute(path: string): string {
  if (!isAbsolute(path)) throw new WaymarkError('bad-usage', `The sidecar needs an absolute path, not "${path}".`);
  return path;
}

/** Resolves a request's target (working folder, project, scope or store file) to stores, and opens them for a callback. */
export class Targets {
  private readonly cachedPlaces = new WeakMap<Target, Place>();

  constructor(
    private readonly projects: Projects,
    private readonly switches: Switches,
    private readonly memories: Memories,
  ) {}

  /** With a store file, `target.project` is only a label, so the working folder decides the place and its switch. */
  place(target: Target): Promise<Place> {
    const known = this.cachedPlaces.get(target);
    if (known) return Promise.resolve(known);
    return this.projects.find(target.db === undefined ? target : { cwd: target.cwd });
  }

  /** Returns a copy of the target with its place cached, so that later calls skip the lookup. */
  withPlace(target: Target, place: Place): Target {
    const copy = { ...target };
    this.cachedPlaces.set(copy, place);
    return copy;
  }

  /** Uses the target's store, and creates it and its project if need be. */
  async write<T>(target: Target, work: (memory: Memory) => T | Promise<T>): Promise<T> {
    const address =
      this.explicitAddress(target) ?? this.memories.ofProject((await this.projects.ensure(target)).project);
    return this.memories.use(address, work);
  }

  /** Uses the target's store if it exists. Creates nothing. */
  async read<T>(target: Target, work: (memory: Memory | undefined) => T | Promise<T>): Promise<T> {
    return this.memories.useExisting(await this.ownAddresses(target), ([memory]) => work(memory));
  }

  /** Uses the target's store, or throws `not-found` if there is none. `missing` names what the caller was looking for. */
  requireExisting<T>(target: Target, missing: string, work: (memory: Memory) => T | Promise<T>): Promise<T> {
    return this.read(target, (memory) => {
      if (memory) return work(memory);
      const where = target.db ?? (target.scope === 'user' ? 'User scope' : 'This project');
      throw new WaymarkError('not-found', `There is no ${missing}. ${where} has no memory yet.`);
    });
  }

  /** Uses every store that recall draws on: the project's and user scope, unless the target names just one. */
  async readAllScopes<T>(
    target: Target,
    work: (memories: Memory[]) => T | Promise<T>,
    patienceMs?: number,
  ): Promise<T> {
    const user = target.db === undefined && target.scope === undefined ? [this.memories.ofUser()] : [];
    return this.memories.useExisting([...(await this.ownAddresses(target)), ...user], work, patienceMs);
  }

  /** The store of teammates' notes, which is recalled beside the project's own and written only by sync. */
  async teamAddresses(target: Target): Promise<StoreAddress[]> {
    const project = this.explicitAddress(target) ? '' : (await this.place(target)).project;
    return project ? [this.memories.ofTeam(project)] : [];
  }

  /** Whether the user explicitly turned memory off here, as opposed to never turning it on. */
  async turnedOff(target: Target): Promise<boolean> {
    return wasTurnedOff(this.switches.offReason(await this.place(target)));
  }

  /** Where an explicit walk saves its notes. It is allowed before memory is ever turned on, but not once it is turned off. */
  forExplicitWalk(target: Target): Promise<WalkDestination> {
    return this.walkDestination(target, wasTurnedOff);
  }

  /** Where a run or a live walk saves its notes. Memory must be on. */
  forIngest(target: Target): Promise<WalkDestination> {
    return this.walkDestination(target, () => true);
  }

  private async walkDestination(target: Target, refuses: (reason: OffReason) => boolean): Promise<WalkDestination> {
    refuseUserScope(target);
    const place = await this.place(target);
    const permission = () => {
      const reason = this.switches.offReason(this.projects.current(place));
      if (reason && refuses(reason)) throw offError(reason);
    };
    permission();
    const file = this.explicitAddress(target);
    if (file)
      return { address: file, project: { id: target.project ?? file.id, name: target.project ?? file.id }, permission };
    const { id, name } = this.projects.info((await this.projects.ensure(target)).project);
    return { address: this.memories.ofProject(id), project: { id, name }, permission };
  }

  private async ownAddresses(target: Target): Promise<StoreAddress[]> {
    const explicit = this.explicitAddress(target);
    if (explicit) return [explicit];
    const { project } = await this.place(target);
    return project ? [this.memories.ofProject(project)] : [];
  }

  private explicitAddress({ db, scope }: Target): StoreAddress | undefined {
    if (db === undefined) return scope === 'user' ? this.memories.ofUser() : undefined;
    if (scope === 'user')
      throw new WaymarkError(
        'bad-usage',
        'A store file has no user scope. Choose a store file or user scope, not both.',
      );
    return this.memories.ofFile(canonical(requireAbsolute(db)));
  }
}

function refuseUserScope({ scope }: Target): void {
  if (scope !== 'user') return;
  throw new WaymarkError('bad-usage', 'The walker files only into a project.', { action: 'remember-for-user' });
}
