import { countNotes } from '../notes/notes';
import type { Place } from '../projects/places';
import type { ServerStatus, SyncStatus } from '../protocol/sync';
import type { Store } from '../store/store';
import { bindingOf } from './binding';
import { recognise } from './identity';
import type { Personal } from './personal';
import { describeAddress } from './remote/address';
import type { Sync } from './sync';
import { sharedNotes, unsent } from './team/shares';
import type { Team } from './team/team';
import type { Core } from '../core/core';

/** Reports from local state alone, without contacting a server. */
export function syncStatusOf({ memories, switches }: Core, sync: Sync, place: Place): Promise<SyncStatus> {
  const { project } = place;
  const { choices, marks, personal } = sync;
  const team = sync.teams.get(project);
  const [own, teamAddress] = [memories.ofProject(project), memories.ofTeam(project)];

  function common({ link, rounds }: Personal | Team, id: string, store?: Store): Omit<ServerStatus, 'waiting'> {
    const at = marks.levelAt(id);
    return {
      where: describeAddress(link.url),
      schema: link.schema,
      syncedAt: at === undefined ? undefined : new Date(at).toISOString(),
      unreadable: (store && bindingOf(store, link.id)?.unreadable) ?? 0,
      ...rounds.health(),
    };
  }

  function personalStatus(one: Personal, store?: Store): SyncStatus['server'] {
    const binding = store && bindingOf(store, one.link.id);
    const status = common(one, project, store);
    const waiting = store?.count(`SELECT count(*) FROM ${binding?.queued ? 'outbox' : 'notes'}`) ?? 0;
    return {
      ...status,
      failure: status.failure ?? one.problems.get(project),
      waiting: choices.isOn('sync.memory', project) ? waiting : 0,
      recognisedBy: (project ? one.placement.identityOf(project) : recognise([place], '')).by,
      backedUp: binding ? store.count(`SELECT count(*) FROM backups WHERE state = 'kept'`) : 0,
    };
  }

  function teamStatus(one: Team, store?: Store, teamStore?: Store): SyncStatus['team'] {
    const { space, author } = one.link;
    return {
      ...common(one, teamAddress.id, teamStore),
      space,
      author,
      waiting: store ? unsent(store, author).length : 0,
      shared: store ? sharedNotes(store, author).length : 0,
      received: teamStore ? countNotes(teamStore) : 0,
    };
  }

  return memories.useExisting(project && !choices.localOnly ? [own, teamAddress] : [], (open) => {
    const [store, teamStore] = [own, teamAddress].map(({ id }) => open.find((memory) => memory.id === id)?.store);
    return {
      localOnly: choices.localOnly,
      memory: choices.isOn('sync.memory', project),
      backup: choices.isOn('sync.backup', project),
      automatic: switches.onSince(project) !== undefined,
      server: personal ? personalStatus(personal, store) : null,
      team: team ? teamStatus(team, store, teamStore) : null,
    };
  });
}
