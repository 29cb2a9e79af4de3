import type { Core } from '../core/core';
import type { Place } from '../projects/places';
import { WaymarkError } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { BackupResult, PendingErasures, SetupPlan, Synced, SyncStatus } from '../protocol/sync';
import type { Target } from '../protocol/method-schema';
import { withFix } from '../wording/fixes';
import { consentError } from '../wording/sync';
import { describeUnerased, sendErasures, unreachedHolder } from './pending-erasures';
import type { SyncTotals } from './personal/store-sync';
import { planSetup } from './setup-plan';
import { syncStatusOf } from './sync-status';
import type { LinkedServers } from './linked-servers';

/** Finds a target's place, and refuses a store file. */
export function findSyncablePlace({ projects }: Core, target: Target): Promise<Place> {
  if (target.db === undefined) return projects.find(target);
  throw new WaymarkError('bad-usage', 'A store file does not sync. Use a project, or carry the file as an export.', {
    action: 'export-notes',
    all: true,
  });
}

function withWarnings(totals: SyncTotals): Synced {
  return { ...totals, warnings: totals.failures.map(({ message, fix }) => withFix(message, fix)) };
}

/** What the `sync/*` methods do. */
export class SyncCommands {
  constructor(
    private readonly core: Core,
    private readonly servers: LinkedServers,
  ) {}

  plan(choices: CheckedParams<'sync/plan'>): Promise<SetupPlan> {
    return planSetup(this.core, this.servers, choices);
  }

  async setUp(params: CheckedParams<'sync/setup'>, signal: AbortSignal): Promise<Result<'sync/setup'>> {
    const { target, yes, memory, backup, ...server } = params;
    await findSyncablePlace(this.core, target);
    if (!yes) throw consentError(await this.plan({ memory, backup }));
    const created = await this.servers.setUp(server, { memory, backup }, signal);
    return { ...(await this.status(target)), created };
  }

  async status(target: Target): Promise<SyncStatus> {
    return syncStatusOf(this.core, this.servers, await findSyncablePlace(this.core, target));
  }

  /** Syncs with the user's own server and then the team's. The team's is tried even if the first fails. */
  async syncNow(target: Target, signal: AbortSignal): Promise<Synced> {
    const { servers } = this;
    const place = await findSyncablePlace(this.core, target);
    const team = servers.teams.get(place.project);
    const personal = team && !servers.personal ? undefined : servers.requirePersonal().syncNow(place, target, signal);
    await Promise.allSettled([personal]);
    const withTeam = await team?.syncNow(signal);
    const { sent = 0, received = 0, backedUp = 0, failures = [] } = (await personal) ?? {};
    return withWarnings({
      sent: sent + (withTeam?.sent ?? 0),
      received: received + (withTeam?.received ?? 0),
      backedUp,
      failures,
    });
  }

  async serverProjects(target: Target, signal: AbortSignal): Promise<Result<'sync/projects'>> {
    const place = await findSyncablePlace(this.core, target);
    return { projects: await this.servers.requirePersonal().serverProjects(place, signal) };
  }

  async join({ target, project }: CheckedParams<'sync/join'>, signal: AbortSignal): Promise<Synced> {
    const place = await findSyncablePlace(this.core, target);
    return withWarnings(await this.servers.requirePersonal().join(place, target, project, signal));
  }

  async separate(target: Target, signal: AbortSignal): Promise<Synced> {
    const place = await findSyncablePlace(this.core, target);
    return withWarnings(await this.servers.requirePersonal().separate(place, signal));
  }

  async leave({ target, erase }: CheckedParams<'sync/leave'>, signal: AbortSignal): Promise<Result<'sync/leave'>> {
    const { servers } = this;
    const place = erase === 'project' ? await findSyncablePlace(this.core, target) : undefined;
    await servers.leave(erase, place, signal);
    const holders = erase === 'none' ? [] : servers.uploads.holders(place?.project);
    const stores =
      erase === 'none' ? [...servers.uploads.stores(), ...this.core.projects.list().map(({ id }) => id)] : [];
    const pending = [...holders.map(unreachedHolder), ...describeUnerased(servers, stores)];
    return pending.length > 0 ? { erased: erase, pending } : { erased: erase };
  }

  /** Waits for a command that erases something, sends the erasure, and adds what is still pending to its result. */
  async afterErasing<T extends object>(target: Target, erasing: Promise<T>): Promise<T & PendingErasures> {
    const result = await erasing;
    await this.servers.applyPrivacy();
    if (target.db !== undefined) return result;
    const pending = await sendErasures(this.servers, (await this.core.projects.find(target)).project);
    return pending.length > 0 ? { ...result, pending } : result;
  }

  async uploadBackups(target: Target, signal: AbortSignal): Promise<BackupResult> {
    const { memories, switches, tailer } = this.core;
    const place = await findSyncablePlace(this.core, target);
    const { project } = place;
    const personal = this.servers.requirePersonal();
    if (!this.servers.syncSwitches.isOn('sync.backup', project)) {
      throw new WaymarkError('forbidden', 'Backup is off.', {
        action: 'change-setting',
        setting: 'sync.backup',
        value: 'true',
      });
    }
    switches.requireOn(place);
    await memories.use(memories.ofProject(project), (memory) => tailer.refreshIfOn(memory));
    return personal.uploadAll(project, signal);
  }

  async restoreBackups(target: Target, signal: AbortSignal): Promise<BackupResult> {
    const place = await findSyncablePlace(this.core, target);
    return this.servers.requirePersonal().restoreAll(place, target, signal);
  }
}
