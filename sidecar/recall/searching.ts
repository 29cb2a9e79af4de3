import { WaymarkError } from '../protocol/errors';
import { cutMiddle } from '../text/shorten';
import { Collection, type Shelf } from './collection';
import { gate } from './gate';
import type { Query, Ranker } from './ranker';
import { QUERY_LIMIT_CHARS } from './ranking';
import { retrieve } from './retrieval';

const CANDIDATES = 10;

export function searching(now: () => number): Pick<Ranker, 'search' | 'judge'> {
  async function find(shelves: readonly Shelf[], asked: Query, limit: number) {
    const query = { ...asked, text: cutMiddle(asked.text, QUERY_LIMIT_CHARS) };
    if (query.retriever === 'vector') {
      throw new WaymarkError('bad-usage', 'Vector search needs an embedder, and there is none. Use bm25 or hybrid.');
    }
    const fallback =
      query.retriever === 'hybrid' ? 'There is no embedder, so these were ranked by their words alone.' : undefined;
    for (const { index } of shelves) await index.ready();
    const collection = new Collection(shelves);
    const found = retrieve(collection, query, limit, { nowMs: now(), byWords: true });
    return { collection, query, found, answered: { retriever: 'bm25' as const, fallback } };
  }
  return {
    async search(shelves, asked, limit) {
      const { found, answered } = await find(shelves, asked, limit);
      return { hits: found.map(({ hit }) => hit), ...answered };
    },
    async judge(shelves, asked) {
      const { collection, query, found, answered } = await find(shelves, asked, CANDIDATES);
      return { hits: gate(collection, query, found), ...answered };
    },
  };
}
