import { WaymarkError, type Failure } from '../protocol/errors';
import type { Ranking } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { Collection, type Shelf } from './collection';
import { gate, type GatedHit } from './gate';
import { QUERY_LIMIT_CHARS, type Query } from './query';
import { retrieve, type Found } from './retrieval';
import type { Embedding, Meaning } from './vectors/embedding';

const GATE_CANDIDATES = 10;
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
    private readonly embedding: Embedding,
    private readonly now: () => number,
  ) {}

  /** The best matches, however weak. */
  search(shelves: readonly Shelf[], query: Query, limit: number): Promise<Ranking> {
    return this.rank(shelves, query, limit, (_, __, ranked) => ranked.map(({ hit }) => hit));
  }

  /** The best matches, each with the relevance gate's verdict. */
  searchAndGate(shelves: readonly Shelf[], query: Query): Promise<RetrieverUsed & { hits: GatedHit[] }> {
    return this.rank(shelves, query, GATE_CANDIDATES, gate);
  }

  /** `toHits` runs in the same tick as the ranking, so that no index can change between the two. */
  private async rank<Hits>(
    shelves: readonly Shelf[],
    fullQuery: Query,
    limit: number,
    toHits: (collection: Collection, query: Query, ranked: Found[]) => Hits,
  ): Promise<RetrieverUsed & { hits: Hits }> {
    const [chosen] = await Promise.allSettled([
      this.chooseRetriever(shelves, fullQuery),
      ...shelves.map(({ index }) => index.ready()),
    ]);
    if (chosen.status === 'rejected') throw chosen.reason;
    const { embedded, ...used } = chosen.value;
    const query = { ...fullQuery, text: cutMiddle(fullQuery.text, QUERY_LIMIT_CHARS) };
    const collection = new Collection(shelves);
    const options = { nowMs: this.now(), byWords: used.retriever !== 'vector', meaning: embedded };
    return { hits: toHits(collection, query, retrieve(collection, query, limit, options)), ...used };
  }

  /** Also embeds the query, if the retriever uses vectors. */
  private async chooseRetriever(
    shelves: readonly Shelf[],
    query: Query,
  ): Promise<RetrieverUsed & { embedded?: Meaning }> {
    const hasEmbedder = query.retriever !== 'bm25' && this.embedding.choice.exists();
    const { retriever = hasEmbedder ? 'hybrid' : 'bm25', text, embedderWaitMs } = query;
    if (retriever === 'bm25') return { retriever };
    // With nothing to compare, nothing is sent to the embedder.
    if (hasEmbedder && (shelves.length === 0 || text.trim() === '')) return { retriever };
    const result = hasEmbedder ? await this.embedding.seek(shelves, text, embedderWaitMs) : NO_EMBEDDER;
    if ('embedded' in result) return { retriever, embedded: result.embedded };
    const { code, message, fix } = result;
    if (retriever === 'vector') throw new WaymarkError(code, `Vector search is not possible. ${message}`, fix);
    return { retriever: 'bm25', fallback: `Ranked by words alone. ${message}`, ...(fix && { fallbackFix: fix }) };
  }
}
