import type { Attention, Finding } from '../protocol/sidecar';
import type { SyncStatus } from '../protocol/sync';
import { describeUnreadable } from '../wording/sync';
import type { Target } from '../protocol/table';
import { plural } from '../wording/format';
import { Sync } from './sync';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { syncStatusOf } from './status';

export function createSync(core: Core): Feature & { links: Sync } {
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
    if (sync.broken) return [{ state: 'failed', detail: sync.broken.message }];
    const { localOnly, server, team } = await syncStatusOf(core, sync, await core.targets.place(target));
    if (localOnly) return [{ state: 'ok', detail: 'Local only is on.' }];
    return [server, team].flatMap((one) => (one ? findingOn(one) : []));
  }

  return {
    links: sync,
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
  if (failure) return { state: 'warning', detail: failure.message };
  if (unreadable === 0)
    return { state: 'ok', detail: `${schema} on ${where}, with ${plural(waiting, 'change')} waiting.` };
  return { state: 'warning', detail: describeUnreadable(unreadable) };
}
