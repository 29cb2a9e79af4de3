import type { Memories } from '../memory/memories';
import type { Models } from '../models/models';
import type { Settings } from '../projects/settings';
import { WaymarkError } from '../protocol/errors';
import { gate } from '../recall/gate';
import type { Ranker } from '../recall/ranker';
import { rank } from '../recall/ranking';
import type { Store } from '../store/store';
import type { Log } from '../system/log';

const CANDIDATES = 8;

export interface RankerParts {
  home: string;
  log: Log;
  machine: Store;
  settings: Settings;
  memories: Memories;
  models: Models;
}

export const createRanker: (parts: RankerParts) => Ranker = () => ({
  search(shelves, { text, retriever }, limit) {
    if (retriever === 'vector') {
      throw new WaymarkError('bad-usage', 'Vector search needs an embedder, and there is none. Use bm25 or hybrid.');
    }
    const fallback =
      retriever === 'hybrid' ? 'There is no embedder, so these were ranked by their words alone.' : undefined;
    return Promise.resolve({ hits: rank(shelves, text, limit).hits, retriever: 'bm25', fallback });
  },
  judge(shelves, { text }) {
    const ranked = rank(shelves, text, CANDIDATES);
    const passing = gate(ranked);
    const hits = ranked.hits.map((hit) => {
      const relevant = passing.includes(hit);
      return {
        ...hit,
        relevant,
        because: relevant ? 'it shares telling words with the query' : 'it shares too little with the query',
      };
    });
    return Promise.resolve({ hits, retriever: 'bm25' });
  },
  findings: () => [],
  busy: () => false,
  close: () => undefined,
});
