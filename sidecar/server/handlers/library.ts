import type { libraryMethods } from '../../protocol/library';
import { actOnNotes } from '../../library/bulk-note-actions';
import { locateSource, recentToolNames } from '../../library/source-conversations';
import { listLibrary, LibraryRevisions } from '../../library/library-list';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function libraryHandlers(services: Services): HandlersOf<typeof libraryMethods> {
  const { targets } = services;
  const revisions = new LibraryRevisions();

  return {
    'library/list': (params) => listLibrary(services, revisions, params),
    'library/act': ({ target, action, names, reason }) => {
      const acting = actOnNotes(services, target, action, names, reason);
      return action === 'forget' ? services.sync.commands.afterErasing(target, acting) : acting;
    },
    'library/source': (params) => locateSource(services, params),
    'library/tools': ({ target }) =>
      targets.read(target, async (memory) => ({ tools: memory ? await recentToolNames(memory) : [] })),
  };
}
