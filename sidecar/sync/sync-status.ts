import { countNotes } from '../notes/note-storage';
import type { Place } from '../projects/places';
import type { ServerStatus, SyncStatus } from '../protocol/sync';
import type { Store } from '../store/store';
import { pendingErasures } from './pending-erasures';
import { countUnsent, savedPosition } from './stream-position';
import type { PersonalSync } from './personal/personal-sync';
import { describeAddress } from './remote/connection-string';
import type { LinkedServers } from './linked-servers';
import { sharedNotes, unsentShares } from './team/shares';
import type { TeamSync } from './team/team-sync';
import type { Core } from '../core/core';

/** Reports from local state alone, without contacting a server. */
export async function syncStatusOf(
  { memories, switches }: Core,
  servers: LinkedServers,
  place: Place,
): Promise<SyncStatus> {
  const { project } = place;
  const { syncSwitches, states, personal } = servers;
  const team = servers.teams.get(project);
  const [own, teamAddress] = [memories.ofProject(project), memories.ofTeam(project)];

  function serverStatus(
    { link, scheduler }: PersonalSync | TeamSync,
    id: string,
    store?: Store,
  ): Omit<ServerStatus, 'waiting'> {
    const at = states.lastSyncedAt(id);
    return {
      where: describeAddress(link.url),
      schema: link.schema,
      syncedAt: at === undefined ? undefined : new Date(at).toISOString(),
      unreadable: (store && savedPosition(store, link.id)?.unreadable) ?? 0,
      ...scheduler.health(),
    };
  }

  function personalStatus(one: PersonalSync, store?: Store): SyncStatus['server'] {
    const position = store && savedPosition(store, one.link.id);
    const status = serverStatus(one, project, store);
    const waiting = store ? countUnsent(store, one.link.id) : 0;
    const { description, lookupNames } = one.matcher.identityAt(place);
    return {
      ...status,
      failure: status.failure ?? one.storeFailures.get(project),
      waiting: syncSwitches.isOn('sync.memory', project) ? waiting : 0,
      recognisedBy: description,
      matchable: lookupNames.length > 0,
      backedUp: position ? store.count(`SELECT count(*) FROM backups WHERE state = 'kept'`) : 0,
    };
  }

  function teamStatus(one: TeamSync, store?: Store, teamStore?: Store): SyncStatus['team'] {
    const { space, author } = one.link;
    return {
      ...serverStatus(one, teamAddress.id, teamStore),
      space,
      author,
      waiting: store ? unsentShares(store, author).length : 0,
      shared: store ? sharedNotes(store, author).length : 0,
      received: teamStore ? countNotes(teamStore) : 0,
    };
  }

  const pending = await pendingErasures(servers, project);
  return memories.useExisting(project && !syncSwitches.localOnly ? [own, teamAddress] : [], (open) => {
    const [store, teamStore] = [own, teamAddress].map(({ id }) => open.find((memory) => memory.id === id)?.store);
    return {
      localOnly: syncSwitches.localOnly,
      memory: syncSwitches.isOn('sync.memory', project),
      backup: syncSwitches.isOn('sync.backup', project),
      automatic: switches.onSince(project) !== undefined,
      server: personal ? personalStatus(personal, store) : null,
      pending,
      team: team ? teamStatus(team, store, teamStore) : null,
    };
  });
}
