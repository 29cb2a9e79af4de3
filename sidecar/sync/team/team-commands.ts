import type { Core } from '../../core/core';
import type { Place } from '../../projects/places';
import { offError, wasTurnedOff } from '../../projects/switches';
import { failureOf, WaymarkError } from '../../protocol/errors';
import type { CheckedParams, Result } from '../../protocol/methods';
import type { Shared } from '../../protocol/sync';
import type { Target } from '../../protocol/method-schema';
import type { Store } from '../../store/store';
import { syncStatusOf } from '../sync-status';
import type { LinkedServers } from '../linked-servers';
import { findSyncablePlace } from '../sync-commands';
import { share, sharedNotes, unshare } from './shares';
import { teammateNotes } from './teammate-notes';

/** What the `team/*` methods do. */
export class TeamCommands {
  constructor(
    private readonly core: Core,
    private readonly servers: LinkedServers,
  ) {}

  async join({ target, ...team }: CheckedParams<'team/join'>, signal: AbortSignal): Promise<Result<'team/join'>> {
    const { core, servers } = this;
    await this.findPlace(target);
    servers.syncSwitches.requireNotLocalOnly();
    const { project } = await core.projects.ensure(target);
    const created = await servers.joinTeam(project, team, signal);
    // The status that is returned shows any failure of this first sync.
    await Promise.allSettled([servers.requireTeam(project).syncNow(signal)]);
    return { ...(await syncStatusOf(core, servers, await this.findPlace(target))), created };
  }

  async leave({ target, erase }: CheckedParams<'team/leave'>, signal: AbortSignal): Promise<Result<'team/leave'>> {
    await this.servers.leaveTeam((await this.findPlace(target)).project, erase, signal);
    return { erased: erase };
  }

  async share({ target, names }: CheckedParams<'team/share'>, signal: AbortSignal): Promise<Shared> {
    const reason = this.core.switches.offReason(await this.findPlace(target));
    if (wasTurnedOff(reason)) throw offError(reason);
    return this.changeShares(share, target, names, signal);
  }

  unshare({ target, names }: CheckedParams<'team/unshare'>, signal: AbortSignal): Promise<Shared> {
    return this.changeShares(unshare, target, names, signal);
  }

  async list(target: Target): Promise<Result<'team/list'>> {
    const { memories } = this.core;
    const { project } = await this.findPlace(target);
    const { author } = this.servers.requireTeam(project).link;
    return memories.useExisting([memories.ofProject(project), memories.ofTeam(project)], (open) => ({
      notes: open.flatMap(({ id, store }) => (id === project ? sharedNotes(store, author) : teammateNotes(store))),
    }));
  }

  /** The change is saved first, so a failure to reach the server is returned and not thrown. */
  private async changeShares(
    change: (store: Store, names: string[]) => void,
    target: Target,
    names: string[],
    signal: AbortSignal,
  ): Promise<Shared> {
    const { project } = await this.findPlace(target);
    this.servers.requireTeam(project);
    const team = await this.core.targets.requireExisting(target, 'such note', ({ store }) => {
      // The project may have begun to leave while its store was opening.
      const current = this.servers.requireTeam(project);
      change(store, names);
      return current;
    });
    return { names, failure: await team.syncNow(signal).then(() => undefined, failureOf) };
  }

  private findPlace(target: Target): Promise<Place> {
    if (target.scope !== 'user') return findSyncablePlace(this.core, target);
    throw new WaymarkError('bad-usage', "User scope is never shared with a team. Use a project's notes.");
  }
}
