import { WaymarkError, type Failure } from '../protocol/errors';
import type { Ranking } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { Corpus, type IndexedStore } from './corpus';
import { gateEpisodes } from './episode-gate';
import { applyRelevanceGate, GATE_CANDIDATES, type GatedHit } from './relevance-gate';
import { QUERY_LIMIT_CHARS, type Query } from './query';
import { retrieve, type RankedHit } from './retrieval';
import type { EmbeddingService, EmbeddedQuery } from './vectors/embedding-service';

const NO_EMBEDDER: Failure = {
  code: 'bad-usage',
  message: 'There is no embedder.',
  fix: { action: 'use-local-embedder' },
};

/** Which retriever answered a query, and why if it is not the one that was asked for. */
export type RetrieverUsed = Omit<Ranking, 'hits'>;

/** Finds the notes that match a query. A hybrid search falls back to BM25 when the embedder is missing or late. */
export class Ranker {
  constructor(
    private readonly embedding: EmbeddingService,
    private readonly now: () => number,
  ) {}

  /** The best matches, however weak. */
  search(stores: readonly IndexedStore[], query: Query, limit: number): Promise<Ranking> {
    return this.rank(stores, query, limit, (_, __, ranked) => ranked.map(({ hit }) => hit));
  }

  /** The best matches, each with the relevance gate's verdict. */
  searchAndGate(stores: readonly IndexedStore[], query: Query): Promise<RetrieverUsed & { hits: GatedHit[] }> {
    return this.rank(stores, query, GATE_CANDIDATES, applyRelevanceGate);
  }

  /** The closest episodes, each with the episode gate's verdict. They are matched by words alone. */
  async searchEpisodes(stores: readonly IndexedStore[], text: string, limit?: number): Promise<GatedHit[]> {
    await Promise.all(stores.map(({ episodeIndex }) => episodeIndex.ready()));
    return gateEpisodes(stores, text, limit);
  }

  /** `toHits` runs in the same tick as the ranking, so that no index can change between the two. */
  private async rank<Hits>(
    stores: readonly IndexedStore[],
    fullQuery: Query,
    limit: number,
    toHits: (corpus: Corpus, query: Query, ranked: RankedHit[]) => Hits,
  ): Promise<RetrieverUsed & { hits: Hits }> {
    const [chosen] = await Promise.allSettled([
      this.chooseRetriever(stores, fullQuery),
      ...stores.map(({ index }) => index.ready()),
    ]);
    if (chosen.status === 'rejected') throw chosen.reason;
    const { embedded, ...used } = chosen.value;
    const query = { ...fullQuery, text: cutMiddle(fullQuery.text, QUERY_LIMIT_CHARS) };
    const corpus = new Corpus(stores);
    const options = { nowMs: this.now(), byWords: used.retriever !== 'vector', embedded };
    return { hits: toHits(corpus, query, retrieve(corpus, query, limit, options)), ...used };
  }

  /** Also embeds the query, if the retriever uses vectors. */
  private async chooseRetriever(
    stores: readonly IndexedStore[],
    query: Query,
  ): Promise<RetrieverUsed & { embedded?: EmbeddedQuery }> {
    const hasEmbedder = query.retriever !== 'bm25' && this.embedding.active.exists();
    const { retriever = hasEmbedder ? 'hybrid' : 'bm25', text, embedderWaitMs } = query;
    if (retriever === 'bm25') return { retriever };
    // With nothing to compare, nothing is sent to the embedder.
    if (hasEmbedder && (stores.length === 0 || text.trim() === '')) return { retriever };
    const result = hasEmbedder ? await this.embedding.embedQuery(stores, text, embedderWaitMs) : NO_EMBEDDER;
    if ('embedded' in result) return { retriever, embedded: result.embedded };
    const { code, message, fix } = result;
    if (retriever === 'vector') throw new WaymarkError(code, `Vector search is not possible. ${message}`, fix);
    return { retriever: 'bm25', fallback: `Ranked by words alone. ${message}`, ...(fix && { fallbackFix: fix }) };
  }
}
