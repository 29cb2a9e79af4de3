import type { historyMethods } from '../../protocol/history';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function historyHandlers({ history }: Services): HandlersOf<typeof historyMethods> {
  return {
    'history/watch': (params) => history.watch(params),
    'history/search': (params, { client, signal }) => history.search(params, client, signal),
    'history/show': (params, { client }) => history.show(params, client),
    'history/memory': (params, { client }) => history.notesAtTurn(params, client),
    'history/rename': (params, { client }) => history.rename(params, client),
    'history/clone': (params, { client }) => history.clone(params, client),
    'history/delete': (params, { client }) => history.delete(params, client),
    'history/context': (params, { client }) => history.modelContext(params, client),
  };
}
