import type { historyMethods } from '../../protocol/history';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function historyHandlers({ history, sync }: Services): HandlersOf<typeof historyMethods> {
  return {
    'history/watch': (params) => history.watch(params),
    'history/search': (params, { client, signal }) => history.search(params, client, signal),
    'history/show': (params, { client }) => history.show(params, client),
    'history/memory': (params, { client }) => history.notesAtTurn(params, client),
    'history/rename': (params, { client }) => history.rename(params, client),
    'history/clone': (params, { client }) => history.clone(params, client),
    'history/delete': (params, { client }) => {
      const deleting = history.delete(params, client);
      return params.dryRun ? deleting : sync.commands.afterErasing(params.target, deleting);
    },
    'history/handoff': (params, { client }) => history.handoff(params, client),
    'history/context': (params, { client }) => history.modelContext(params, client),
  };
}
