import type { Hit } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { Collection, hitOf, type Shelf } from './collection';
import { QUERY_LIMIT_CHARS } from './query';
import { searchTerms } from './search-terms';

/** The notes most similar to a text by plain BM25, with no vectors, dates, pins or other boosts. */
export function rank(shelves: readonly Shelf[], text: string, limit: number): { hits: Hit[] } {
  const collection = new Collection(shelves);
  const terms = collection.rarities(searchTerms(cutMiddle(text, QUERY_LIMIT_CHARS)));
  const hits = collection.shelves.flatMap(({ shelf, index }) => {
    const scores = index.score({ terms });
    return scores.best(limit).flatMap((id) => hitOf(shelf, id, scores.of(id)));
  });
  return { hits: hits.sort((a, b) => b.score - a.score).slice(0, limit) };
}
