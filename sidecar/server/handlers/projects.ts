import { coverageOf } from '../../conversations/histories';
import { countNotes } from '../../notes/notes';
import { settingName } from '../../projects/settings';
import { WaymarkError } from '../../protocol/errors';
import type { projectMethods, SettingInfo } from '../../protocol/projects';
import { SETTINGS, type SettingName } from '../../protocol/settings';
import type { Target } from '../../protocol/table';
import { plural } from '../../wording/format';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function projectHandlers(services: Services): HandlersOf<typeof projectMethods> {
  const { projects, switches, settings, histories, memories, targets, tailer, live, seats, models } = services;
  const folderOf = ({ cwd, project, db }: Target): Target => ({ cwd, project: db === undefined ? project : undefined });
  const coverage = (project: string) =>
    memories.use(memories.ofProject(project), async (memory) =>
      coverageOf(memory.catalogue, await tailer.refresh(memory), memory.ledger.owed().size),
    );
  const settingInfo = (name: SettingName, project: string): SettingInfo => ({
    name,
    value: settings.get(name, project),
    about: SETTINGS[name].about,
  });

  return {
    'projects/on': async ({ target }, { client }) => {
      const place = await projects.ensure(folderOf(target), true);
      switches.turnOn(place);
      histories.record(client.historyFolders);
      return {
        project: projects.info(place.project),
        history: await coverage(place.project),
        seated: !!seats.seated(),
      };
    },
    'projects/off': async ({ target, all }) => {
      const project = all ? undefined : (await projects.ensure(folderOf(target))).project;
      if (project === undefined) switches.withdrawConsent();
      else switches.turnOff(project);
      live.cancel(project);
      return { project: project === undefined ? null : projects.info(project) };
    },
    'projects/list': () => ({ projects: projects.list() }),
    'projects/link': async ({ target, to, force }) => {
      const [here, there] = [
        await projects.find(folderOf(target), true),
        await projects.find({ cwd: target.cwd, project: to }),
      ];
      if (!there.project)
        throw new WaymarkError(
          'not-found',
          `${to} has no memory to link to. "waymark project list" shows the projects.`,
        );
      if (here.project === there.project) return projects.info(there.project);
      const notes = await targets.read(folderOf(target), (memory) => (memory ? countNotes(memory.store) : 0));
      if (notes > 0 && !force) {
        throw new WaymarkError(
          'forbidden',
          `This folder's own project has ${plural(notes, 'note')}. Save them with "waymark export", link with --force, then import them.`,
        );
      }
      return projects.info(projects.join(here, there.project).project);
    },
    'projects/assign': async ({ target, folder, remove }) => {
      const { project } = await projects.ensure(folderOf(target));
      projects.assign(project, folder, remove);
      return projects.info(project);
    },
    'projects/history': async ({ target }) => coverage((await targets.forIngest(folderOf(target))).address.id),
    'projects/attach': async ({ target, catchUp }, { client, signal }) => {
      const { project } = await projects.find(folderOf(target));
      if (project && !signal.aborted && !client.attached.has(project)) {
        client.attached.set(project, tailer.attach(project, catchUp ?? false));
      }
      return null;
    },
    'config/get': async ({ target, name }) => {
      const { project } = await targets.place(target);
      const names = name === undefined ? Object.keys(SETTINGS).map(settingName) : [settingName(name)];
      return { settings: names.map((one) => settingInfo(one, project)) };
    },
    'config/set': async ({ target, name: given, value }) => {
      const name = settingName(given);
      const own = target.scope === 'project' || (folderOf(target).project !== undefined && SETTINGS[name].perProject);
      const project = own ? (await projects.ensure(folderOf(target))).project : '';
      const seat = name === 'seat.primary' ? 'primary' : name === 'seat.secondary' ? 'secondary' : undefined;
      const write = () => (value === undefined ? settings.unset(name, project) : settings.set(name, value, project));
      if (name.startsWith('sync.')) await services.sync.links.configure(name, project, write);
      else if (seat && !project && typeof value === 'string') models.setSeat(seat, value);
      else write();
      return settingInfo(name, project);
    },
  };
}
