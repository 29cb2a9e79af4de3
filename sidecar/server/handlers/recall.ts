import type { recallMethods } from '../../protocol/recall';
import { each, inject } from '../../recall/inject';
import { recallForPrompt } from '../../recall/prompt-recall';
import { inScene, whereabouts } from '../../recall/recall-context';
import type { Services } from '../services';
import type { HandlersOf } from './types';

const DEFAULT_HITS = 10;

export function recallHandlers(services: Services): HandlersOf<typeof recallMethods> {
  return {
    'recall/prompt': (params, { signal }) => recallForPrompt(services, params, signal),
    'recall/search': ({ target, queries, limit = DEFAULT_HITS, retriever }) =>
      inScene(services, { target }, (scene) => {
        const where = whereabouts(scene);
        return each(queries, async (text) => {
          const ranking = await services.ranker.search(scene.shelves, { text, retriever, ...where }, limit);
          return { ...ranking, hits: await Promise.all(ranking.hits.map(scene.asHere)) };
        });
      }),
    'recall/inject': (params) => inject(services, params),
  };
}
