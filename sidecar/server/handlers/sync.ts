import { failureOf, WaymarkError } from '../../protocol/errors';
import type { Synced, syncMethods } from '../../protocol/sync';
import type { Target } from '../../protocol/table';
import type { Store } from '../../store/store';
import { emptyResult } from '../../sync/backup';
import { share, sharedNotes, unshare } from '../../sync/team/shares';
import { teammatesNotes } from '../../sync/team/teammates';
import type { Services } from '../services';
import { syncStatusOf } from '../../sync/status';
import type { Call, HandlersOf } from './types';

export function syncHandlers(services: Services): HandlersOf<typeof syncMethods> {
  const { projects, memories, targets, tailer } = services;
  const sync = services.sync.links;

  function placeOf(target: Target) {
    if (target.db === undefined) return projects.find(target);
    throw new WaymarkError(
      'bad-usage',
      'A store file does not sync. Leave out --db, or carry it with "waymark export --all".',
    );
  }

  function teamPlaceOf(target: Target) {
    if (target.scope !== 'user') return placeOf(target);
    throw new WaymarkError('bad-usage', 'User scope is never shared with a team. Leave out --scope user.');
  }

  const statusOf = async (target: Target) => syncStatusOf(services, sync, await placeOf(target));

  const sharing =
    (change: (store: Store, names: string[]) => void) =>
    async ({ target, names }: { target: Target; names: string[] }, { signal }: Call) => {
      const team = sync.requireTeam((await teamPlaceOf(target)).project);
      await targets.existing(target, 'such note', ({ store }) => change(store, names));
      return { names, failure: await team.now(signal).then(() => undefined, failureOf) };
    };

  return {
    'sync/setup': async ({ target, ...server }, { signal }) => {
      await placeOf(target);
      const created = await sync.setUp(server, signal);
      return { ...(await statusOf(target)), created };
    },
    'sync/now': async ({ target }, { signal }) => {
      const place = await placeOf(target);
      const team = sync.teams.get(place.project);
      // One server's failure does not keep the other from being tried.
      const own =
        team && !sync.personal ? undefined : sync.requirePersonal().now(place, () => projects.ensure(target), signal);
      await Promise.allSettled([own]);
      const { sent = 0, received = 0 } = (await team?.now(signal)) ?? {};
      const synced: Synced = (await own) ?? { sent: 0, received: 0, backedUp: 0, warnings: [] };
      return { ...synced, sent: synced.sent + sent, received: synced.received + received };
    },
    'sync/status': ({ target }) => statusOf(target),
    'sync/leave': async ({ target, erase }, { signal }) => {
      await sync.leave(erase, erase === 'project' ? await placeOf(target) : undefined, signal);
      return { erased: erase };
    },
    'sync/upload': async ({ target }, { signal }) => {
      const { project } = await placeOf(target);
      const personal = sync.requirePersonal();
      if (!sync.choices.isOn('sync.backup', project))
        throw new WaymarkError('forbidden', 'Backup is off. Turn it on with "waymark config set sync.backup true".');
      if (!project) return emptyResult(0);
      await memories.use(memories.ofProject(project), (memory) => tailer.refreshIfOn(memory));
      return personal.uploadAll(project, signal);
    },
    'sync/restore': async ({ target }, { signal }) => {
      const place = await placeOf(target);
      return sync.requirePersonal().restoreAll(place, () => projects.ensure(target), signal);
    },
    'team/join': async ({ target, ...given }, { signal }) => {
      await teamPlaceOf(target);
      sync.choices.requireUnlocked();
      const { project } = await projects.ensure(target);
      const created = await sync.joinTeam(project, given, signal);
      // The status that follows shows any failure.
      await sync
        .requireTeam(project)
        .now(signal)
        .catch(() => undefined);
      return { ...(await statusOf(target)), created };
    },
    'team/leave': async ({ target, erase }, { signal }) => {
      await sync.leaveTeam((await teamPlaceOf(target)).project, erase, signal);
      return { erased: erase };
    },
    'team/share': sharing(share),
    'team/unshare': sharing(unshare),
    'team/list': async ({ target }) => {
      const { project } = await teamPlaceOf(target);
      const { author } = sync.requireTeam(project).link;
      return memories.useExisting([memories.ofProject(project), memories.ofTeam(project)], (open) => ({
        notes: open.flatMap(({ id, store }) => (id === project ? sharedNotes(store, author) : teammatesNotes(store))),
      }));
    },
  };
}
