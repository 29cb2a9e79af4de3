import type { embedderMethods } from '../../protocol/embedder';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function embedderHandlers({ ranker: { embedders }, targets }: Services): HandlersOf<typeof embedderMethods> {
  return {
    'embedder/status': () => embedders.status(),
    'embedder/choose': async ({ target, ...chosen }, { signal }) => {
      await embedders.choose(chosen, (await targets.place(target)).project, signal);
      const counts =
        chosen.name === 'none'
          ? { notes: 0, embedded: 0 }
          : await targets.shelves(target, (shelves) => embedders.embedding.complete(shelves, signal));
      const { name, folder } = embedders.status();
      return { name, folder, ...counts };
    },
  };
}
