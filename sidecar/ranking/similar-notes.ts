import type { Hit } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { Corpus, hitOf, type IndexedStore } from './corpus';
import { QUERY_LIMIT_CHARS } from './query';
import { searchTerms } from './search-terms';

/** The notes most similar to a text by plain BM25, with no vectors, dates, pins or other boosts. */
export function findSimilarNotes(stores: readonly IndexedStore[], text: string, limit: number): { hits: Hit[] } {
  const corpus = new Corpus(stores);
  const terms = corpus.rarities(searchTerms(cutMiddle(text, QUERY_LIMIT_CHARS)));
  const hits = corpus.stores.flatMap(({ indexed, index }) => {
    const scores = index.score({ terms });
    return scores.best(limit).flatMap((id) => hitOf(indexed, id, scores.of(id)));
  });
  return { hits: hits.sort((a, b) => b.score - a.score).slice(0, limit) };
}
