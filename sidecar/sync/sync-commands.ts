import type { Core } from '../core/core';
import type { Place } from '../projects/places';
import { WaymarkError } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { BackupResult, Synced, SyncStatus } from '../protocol/sync';
import type { Target } from '../protocol/method-schema';
import { withFix } from '../wording/fixes';
import { emptyBackupResult } from './personal/upload-backups';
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

/** What the `sync/*` methods do. */
export class SyncCommands {
  constructor(
    private readonly core: Core,
    private readonly servers: LinkedServers,
  ) {}

  async setUp({ target, ...server }: CheckedParams<'sync/setup'>, signal: AbortSignal): Promise<Result<'sync/setup'>> {
    await findSyncablePlace(this.core, target);
    const created = await this.servers.setUp(server, signal);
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
    return {
      sent: sent + (withTeam?.sent ?? 0),
      received: received + (withTeam?.received ?? 0),
      backedUp,
      failures,
      warnings: failures.map(({ message, fix }) => withFix(message, fix)),
    };
  }

  async leave({ target, erase }: CheckedParams<'sync/leave'>, signal: AbortSignal): Promise<Result<'sync/leave'>> {
    const place = erase === 'project' ? await findSyncablePlace(this.core, target) : undefined;
    await this.servers.leave(erase, place, signal);
    return { erased: erase };
  }

  async uploadBackups(target: Target, signal: AbortSignal): Promise<BackupResult> {
    const { memories, tailer } = this.core;
    const { project } = await findSyncablePlace(this.core, target);
    const personal = this.servers.requirePersonal();
    if (!this.servers.syncSwitches.isOn('sync.backup', project)) {
      throw new WaymarkError('forbidden', 'Backup is off.', {
        action: 'change-setting',
        setting: 'sync.backup',
        value: 'true',
      });
    }
    if (!project) return emptyBackupResult(0);
    await memories.use(memories.ofProject(project), (memory) => tailer.refreshIfOn(memory));
    return personal.uploadAll(project, signal);
  }

  async restoreBackups(target: Target, signal: AbortSignal): Promise<BackupResult> {
    const place = await findSyncablePlace(this.core, target);
    return this.servers.requirePersonal().restoreAll(place, target, signal);
  }
}
