import { WaymarkError, type Failure } from '../protocol/errors';
import type { Ranking } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { Collection, type Shelf } from './collection';
import { gate } from './gate';
import type { Query, Ranker } from './ranker';
import { QUERY_LIMIT_CHARS } from './ranking';
import { retrieve } from './retrieval';
import type { Embedding, Meaning } from './vectors/embedding';

const CANDIDATES = 10;
const NO_EMBEDDER: Failure = {
  code: 'bad-usage',
  message: 'There is no embedder. "waymark embedder local" sets one up.',
};

/** Chooses a retriever for each query, and falls back to words when meaning cannot be had in time. */
export function searching(embedding: Embedding, now: () => number): Pick<Ranker, 'search' | 'judge'> {
  async function meansFor(
    shelves: readonly Shelf[],
    query: Query,
  ): Promise<Omit<Ranking, 'hits'> & { meaning?: Meaning }> {
    const exists = query.retriever !== 'bm25' && embedding.choice.exists();
    const { retriever = exists ? 'hybrid' : 'bm25', text, embedderWaitMs } = query;
    if (retriever === 'bm25') return { retriever };
    // With nothing to compare, nothing is sent to the embedder.
    if (exists && (shelves.length === 0 || text.trim() === '')) return { retriever };
    const sought = exists ? await embedding.seek(shelves, text, embedderWaitMs) : NO_EMBEDDER;
    if ('meaning' in sought) return { retriever, meaning: sought.meaning };
    if (retriever === 'hybrid') return { retriever: 'bm25', fallback: `Ranked by words alone. ${sought.message}` };
    throw new WaymarkError(sought.code, `Vector search is not possible. ${sought.message}`);
  }

  /** `finish` runs in the same turn as the ranking, while the indexes are still as it saw them. */
  async function answer<Hits>(
    shelves: readonly Shelf[],
    asked: Query,
    limit: number,
    finish: (collection: Collection, query: Query, found: ReturnType<typeof retrieve>) => Hits,
  ) {
    const [means] = await Promise.allSettled([meansFor(shelves, asked), ...shelves.map(({ index }) => index.ready())]);
    if (means.status === 'rejected') throw means.reason;
    const { meaning, ...answered } = means.value;
    const query = { ...asked, text: cutMiddle(asked.text, QUERY_LIMIT_CHARS) };
    const collection = new Collection(shelves);
    const found = retrieve(collection, query, limit, {
      nowMs: now(),
      byWords: answered.retriever !== 'vector',
      meaning,
    });
    return { hits: finish(collection, query, found), ...answered };
  }

  return {
    search: (shelves, query, limit) => answer(shelves, query, limit, (_, __, found) => found.map(({ hit }) => hit)),
    judge: (shelves, query) => answer(shelves, query, CANDIDATES, gate),
  };
}
