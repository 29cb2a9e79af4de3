import { applySettingChange, describeSetting, listSettings, resolveSettingChange } from '../../core/config-commands';
import {
  assignFolder,
  attachClient,
  historyCoverage,
  linkProject,
  turnProjectOff,
  turnProjectOn,
} from '../../core/project-commands';
import type { projectMethods } from '../../protocol/projects';
import { syncSettings } from '../../protocol/sync';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function projectHandlers(services: Services): HandlersOf<typeof projectMethods> {
  return {
    'projects/on': ({ target }, { client }) => turnProjectOn(services, target, client),
    'projects/off': (params) => turnProjectOff(services, params),
    'projects/list': () => ({ projects: services.projects.list() }),
    'projects/link': (params) => linkProject(services, params),
    'projects/assign': (params) => assignFolder(services, params),
    'projects/history': ({ target }) => historyCoverage(services, target),
    'projects/attach': (params, { client, signal }) => attachClient(services, params, client, signal),
    'config/get': async (params) => ({ settings: await listSettings(services, params) }),
    'config/set': async (params, { client, signal }) => {
      const change = await resolveSettingChange(services, params);
      if (change.name.startsWith('seat.') && typeof change.value === 'string')
        await services.models.agents.choose(change.value, signal, client.agentEnvironment);
      if (change.name in syncSettings) await services.sync.servers.configure(change);
      else applySettingChange(services, change);
      return describeSetting(services, change.name, change.project);
    },
  };
}
