import { isAbsolute } from 'node:path';
import type { Address, Memories } from '../memory/memories';
import type { Memory } from '../memory/memory';
import { canonical, type Place } from '../projects/places';
import type { Projects } from '../projects/projects';
import { offError, wasTurnedOff, type Switches } from '../projects/switches';
import { WaymarkError } from '../protocol/errors';
import type { OffReason } from '../protocol/projects';
import type { Target } from '../protocol/table';
import type { Subject } from '../walker/runs/runs';

export function absolute(path: string): string {
  if (!isAbsolute(path)) throw new WaymarkError('bad-usage', `The sidecar needs an absolute path, not "${path}".`);
  return path;
}

/** Turns what a client names into the stores that it means. */
export class Targets {
  private readonly placed = new WeakMap<Target, Place>();

  constructor(
    private readonly projects: Projects,
    private readonly switches: Switches,
    private readonly memories: Memories,
  ) {}

  /** Beside a store file, `project` is only a label, and the switch that counts is the working folder's. */
  place(target: Target): Promise<Place> {
    const known = this.placed.get(target);
    if (known) return Promise.resolve(known);
    return this.projects.find(target.db === undefined ? target : { cwd: target.cwd });
  }

  /** A copy of a target whose place is known, so that the work that it is handed to does not look for it again. */
  at(target: Target, place: Place): Target {
    const copy = { ...target };
    this.placed.set(copy, place);
    return copy;
  }

  /** Uses the target's store, and creates it and its project if need be. */
  async write<T>(target: Target, work: (memory: Memory) => T | Promise<T>): Promise<T> {
    const address = this.named(target) ?? this.memories.ofProject((await this.projects.ensure(target)).project);
    return this.memories.use(address, work);
  }

  /** Uses the target's store if it has one. Looking creates nothing. */
  async read<T>(target: Target, work: (memory: Memory | undefined) => T | Promise<T>): Promise<T> {
    return this.memories.useExisting(await this.own(target), ([memory]) => work(memory));
  }

  /** Uses a store that must already exist, since the call is about something in it. */
  existing<T>(target: Target, missing: string, work: (memory: Memory) => T | Promise<T>): Promise<T> {
    return this.read(target, (memory) => {
      if (memory) return work(memory);
      const where = target.db ?? (target.scope === 'user' ? 'User scope' : 'This project');
      throw new WaymarkError('not-found', `There is no ${missing}. ${where} has no memory yet.`);
    });
  }

  /** Uses every store that recall draws on: the project's and user scope, unless the target names just one. */
  async shelves<T>(target: Target, work: (memories: Memory[]) => T | Promise<T>): Promise<T> {
    const user = target.db === undefined && target.scope === undefined ? [this.memories.ofUser()] : [];
    return this.memories.useExisting([...(await this.own(target)), ...user], work);
  }

  /** The store of teammates' notes, which is recalled beside the project's own and never written to by hand. */
  async team(target: Target): Promise<Address[]> {
    const project = this.named(target) ? '' : (await this.place(target)).project;
    return project ? [this.memories.ofTeam(project)] : [];
  }

  /** Whether the person has said no to memory here. */
  async turnedOff(target: Target): Promise<boolean> {
    return wasTurnedOff(this.switches.offReason(await this.place(target)));
  }

  /** What an explicit walk files into. It works on a fresh home, and not after an `off`. */
  forExplicitWalk(target: Target): Promise<Subject> {
    return this.subject(target, wasTurnedOff);
  }

  /** What a run or a live walk files into. Memory must be on. */
  forIngest(target: Target): Promise<Subject> {
    return this.subject(target, () => true);
  }

  private async subject(target: Target, refuses: (reason: OffReason) => boolean): Promise<Subject> {
    refuseUserScope(target);
    const place = await this.place(target);
    const permission = () => {
      const reason = this.switches.offReason(this.projects.current(place));
      if (reason && refuses(reason)) throw offError(reason);
    };
    permission();
    const file = this.named(target);
    if (file)
      return { address: file, project: { id: target.project ?? file.id, name: target.project ?? file.id }, permission };
    const { id, name } = this.projects.info((await this.projects.ensure(target)).project);
    return { address: this.memories.ofProject(id), project: { id, name }, permission };
  }

  private async own(target: Target): Promise<Address[]> {
    const named = this.named(target);
    if (named) return [named];
    const { project } = await this.place(target);
    return project ? [this.memories.ofProject(project)] : [];
  }

  private named({ db, scope }: Target): Address | undefined {
    if (db === undefined) return scope === 'user' ? this.memories.ofUser() : undefined;
    if (scope === 'user')
      throw new WaymarkError('bad-usage', 'A store file has no user scope. Give --db or --scope user, not both.');
    return this.memories.ofFile(canonical(absolute(db)));
  }
}

function refuseUserScope({ scope }: Target): void {
  if (scope !== 'user') return;
  throw new WaymarkError(
    'bad-usage',
    'The walker files only into a project. For user scope, use "waymark remember --scope user".',
  );
}
