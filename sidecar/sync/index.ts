import type { Attention, Finding } from '../protocol/sidecar';
import type { SyncStatus } from '../protocol/sync';
import type { Target } from '../protocol/table';
import { plural } from '../wording/format';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { unreadableRecordsFailure } from './binding';
import { syncStatusOf } from './status';
import { Sync } from './sync';
import { SyncCommands } from './sync-commands';
import { TeamCommands } from './team/team-commands';

interface SyncFeature extends Feature {
  servers: Sync;
  commands: SyncCommands;
  teamCommands: TeamCommands;
}

export function createSync(core: Core): SyncFeature {
  const sync = new Sync(core);

  async function attention(target: Target): Promise<Attention[]> {
    if (sync.choices.localOnly || target.db !== undefined) return [];
    const { project } = await core.targets.place(target);
    const failures = [
      sync.broken,
      sync.personal?.rounds.health().failure ?? sync.personal?.problems.get(project),
      sync.teams.get(project)?.rounds.health().failure,
    ];
    return failures.filter((failure) => failure !== undefined);
  }

  async function findings(target: Target): Promise<Finding[]> {
    if (sync.broken) return [{ state: 'failed', detail: sync.broken.message, fix: sync.broken.fix }];
    const { localOnly, server, team } = await syncStatusOf(core, sync, await core.targets.place(target));
    if (localOnly) return [{ state: 'ok', detail: 'Local only is on.' }];
    return [server, team].flatMap((one) => (one ? findingOn(one) : []));
  }

  return {
    servers: sync,
    commands: new SyncCommands(core, sync),
    teamCommands: new TeamCommands(core, sync),
    busy: () => sync.all().some(({ rounds }) => rounds.busy),
    finish: () => sync.finish(),
    attention,
    findings,
  };
}

function findingOn({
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
