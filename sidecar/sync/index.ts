import type { Attention, Finding } from '../protocol/sidecar';
import type { SyncStatus } from '../protocol/sync';
import type { Target } from '../protocol/method-schema';
import { plural } from '../wording/format';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { unreadableRecordsFailure } from './stream-position';
import { syncStatusOf } from './sync-status';
import { LinkedServers } from './linked-servers';
import { SyncCommands } from './sync-commands';
import { TeamCommands } from './team/team-commands';

interface SyncFeature extends Feature {
  servers: LinkedServers;
  commands: SyncCommands;
  teamCommands: TeamCommands;
}

export function createSync(core: Core): SyncFeature {
  const servers = new LinkedServers(core);

  async function attention(target: Target): Promise<Attention[]> {
    if (servers.syncSwitches.localOnly || target.db !== undefined) return [];
    const { project } = await core.targets.place(target);
    const failures = [
      servers.linkFailure,
      servers.personal?.scheduler.health().failure ?? servers.personal?.storeFailures.get(project),
      servers.teams.get(project)?.scheduler.health().failure,
    ];
    return failures.filter((failure) => failure !== undefined);
  }

  async function findings(target: Target): Promise<Finding[]> {
    if (servers.linkFailure)
      return [{ state: 'failed', detail: servers.linkFailure.message, fix: servers.linkFailure.fix }];
    const { localOnly, server, team, pending } = await syncStatusOf(core, servers, await core.targets.place(target));
    const erasures = pending.map(({ message, fix }): Finding => ({ state: 'warning', detail: message, fix }));
    if (localOnly) return [{ state: 'ok', detail: 'Local only is on.' }, ...erasures];
    return [...[server, team].flatMap((one) => (one ? serverFinding(one) : [])), ...erasures];
  }

  return {
    servers,
    commands: new SyncCommands(core, servers),
    teamCommands: new TeamCommands(core, servers),
    busy: () => servers.all().some(({ scheduler }) => scheduler.busy),
    finish: () => servers.finish(),
    attention,
    findings,
  };
}

function serverFinding({
  failure,
  unreadable,
  schema,
  where,
  waiting,
}: NonNullable<SyncStatus['server' | 'team']>): Finding {
  const problem = failure ?? (unreadable > 0 ? unreadableRecordsFailure(unreadable) : undefined);
  if (problem) return { state: 'warning', detail: problem.message, fix: problem.fix };
  return { state: 'ok', detail: `${schema} on ${where}, with ${plural(waiting, 'change')} waiting.` };
}
