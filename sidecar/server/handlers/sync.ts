import type { syncMethods } from '../../protocol/sync';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function syncHandlers(services: Services): HandlersOf<typeof syncMethods> {
  const { commands, teamCommands } = services.sync;
  return {
    'sync/setup': (params, { signal }) => commands.setUp(params, signal),
    'sync/plan': (choices) => commands.plan(choices),
    'sync/projects': ({ target }, { signal }) => commands.serverProjects(target, signal),
    'sync/join': (params, { signal }) => commands.join(params, signal),
    'sync/separate': ({ target }, { signal }) => commands.separate(target, signal),
    'sync/now': ({ target }, { signal }) => commands.syncNow(target, signal),
    'sync/status': ({ target }) => commands.status(target),
    'sync/leave': (params, { signal }) => commands.leave(params, signal),
    'sync/upload': ({ target }, { signal }) => commands.uploadBackups(target, signal),
    'sync/restore': ({ target }, { signal }) => commands.restoreBackups(target, signal),
    'team/join': (params, { signal }) => teamCommands.join(params, signal),
    'team/leave': (params, { signal }) => teamCommands.leave(params, signal),
    'team/share': (params, { signal }) => teamCommands.share(params, signal),
    'team/unshare': (params, { signal }) => teamCommands.unshare(params, signal),
    'team/list': ({ target }) => teamCommands.list(target),
  };
}
