import type { Hit } from '../protocol/recall';
import { hitOf, type Corpus, type IndexedStore } from './corpus';
import { isVague } from './common-words';
import type { WeightedQuery } from './lexical/lexical-index';
import { daysMentioned } from './query-dates';
import { dayTag, fileTag, nameTag } from './lexical/note-terms';
import type { Query } from './query';
import { searchTerms } from './search-terms';
import { centredCosines, dot } from './vectors/arithmetic';
import type { EmbeddedQuery } from './vectors/embedding-service';

/** How many notes each store contributes for rescoring, by BM25 and again by vectors. */
const POOL = 100;
/** Extra candidates beyond the limit, which the boosts for pins, package and age may lift into it. */
const EXTRA_CANDIDATES = 6;

const MAX_POSTINGS = 150_000;
const TERMS_ALWAYS_KEPT = 12;

/** Weights relative to an ordinary term of the same rarity. */
const VAGUE_WEIGHT = 0.6;
const NAME_WEIGHT = 1;
const DATE_WEIGHT = 1.5;
const OPEN_FILE_WEIGHT = 0.7;
/** How far a score moves towards the best in its conversation, since neighbours of a good match often match too. */
const CONVERSATION_SHARE = 0.4;
/** The weight of vector similarity in a hybrid ranking, where the best BM25 score counts 1. */
const VECTOR_WEIGHT = 1.5;

const PIN_BOOST = 0.1;
const PACKAGE_BOOST = 0.2;
const RECENCY_BOOST = 0.03;
const RECENCY_HALF_LIFE_MS = 90 * 86_400_000;

export interface RankedHit {
  hit: Hit;
  /** Vector similarity to the query, from about 0 for unrelated texts to 1. Absent without vectors. */
  similarity?: number;
}

export interface RetrievalOptions {
  nowMs: number;
  /** False to rank by vectors alone. */
  byWords: boolean;
  embedded?: EmbeddedQuery;
}

interface Candidate {
  indexed: IndexedStore;
  id: string;
  conversation: string;
  similarity?: number;
  score: number;
}

/** Ranks notes by every signal: words, vectors, dates, conversations, files, pins and age. */
export function retrieve(corpus: Corpus, query: Query, limit: number, options: RetrievalOptions): RankedHit[] {
  const { nowMs, byWords, embedded } = options;
  const weighted = byWords ? weighQuery(corpus, query, nowMs) : { terms: new Map<string, number>() };
  const pool = Math.max(POOL, limit);
  const candidates = corpus.stores.flatMap(({ indexed, index }): Candidate[] => {
    const words = index.score(weighted);
    const nearest = embedded?.indexOf(indexed)?.nearest(embedded.query, pool) ?? [];
    return Array.from(new Set([...words.best(pool), ...nearest]))
      .filter((id) => index.versionOf(id) !== undefined)
      .map((id) => ({ indexed, id, conversation: index.conversationOf(id), score: words.of(id) }));
  });
  if (embedded) addVectorScores(candidates, embedded, byWords);
  addConversationScores(candidates);
  const found = candidates
    .sort((a, b) => b.score - a.score)
    .slice(0, limit + EXTRA_CANDIDATES)
    .flatMap(({ indexed, id, score, similarity }) => hitOf(indexed, id, score).map((hit) => ({ hit, similarity })));

  // Age is counted from the latest candidate and not from the clock, so that a store ranks the same tomorrow.
  const latestMs = found.reduce((latest, { hit }) => Math.max(latest, Date.parse(hit.date)), -Infinity);
  for (const { hit } of found) hit.score += Math.abs(hit.score) * boostOf(hit, query, latestMs);
  return found.sort((a, b) => b.hit.score - a.hit.score).slice(0, limit);
}

function weighQuery(corpus: Corpus, { text, openFiles = [] }: Query, nowMs: number): WeightedQuery {
  const days = Array.from(daysMentioned(text, nowMs), dayTag);
  const dated = corpus.rarity(days.reduce((sum, day) => sum + corpus.frequency(day), 0));
  const tags = new Map(days.map((day) => [day, dated * DATE_WEIGHT]));
  for (const [file, rarity] of corpus.rarities(openFiles.map(fileTag))) tags.set(file, rarity * OPEN_FILE_WEIGHT);
  const terms = corpus.rarities(withinPostingsBudget(corpus, searchTerms(text)));
  for (const [term, rarity] of terms) if (isVague(term)) terms.set(term, rarity * VAGUE_WEIGHT);
  for (const [term, weight] of terms) tags.set(nameTag(term), weight * NAME_WEIGHT);
  return { terms, tags };
}

/** Drops a long query's commonest terms, which in a large store cost the most to look up and say the least. */
export function withinPostingsBudget(corpus: Corpus, terms: Set<string>): string[] {
  let postings = 0;
  return [...terms]
    .sort((a, b) => corpus.frequency(a) - corpus.frequency(b))
    .filter((term, at) => (postings += corpus.frequency(term)) <= MAX_POSTINGS || at < TERMS_ALWAYS_KEPT);
}

/** Normalises each BM25 score and adds the vector similarity to it. */
function addVectorScores(
  candidates: Candidate[],
  { query, unrelated, indexOf }: EmbeddedQuery,
  byWords: boolean,
): void {
  const embedded = candidates.flatMap((candidate) => {
    const vector = indexOf(candidate.indexed)?.get(candidate.id);
    return vector ? [{ candidate, vector }] : [];
  });
  const cosines = centredCosines(
    query,
    embedded.map(({ vector }) => vector),
  );
  const weight = byWords ? VECTOR_WEIGHT : 1;
  const mostWords = candidates.reduce((most, { score }) => Math.max(most, score), Number.MIN_VALUE);
  const mostMeaning = cosines.reduce((most, cosine) => Math.max(most, cosine), 0);
  for (const candidate of candidates) candidate.score /= mostWords;
  embedded.forEach(({ candidate, vector }, at) => {
    candidate.similarity = (dot(query, vector) - unrelated) / (1 - unrelated);
    candidate.score += (cosines[at] ?? 0) * weight;
  });
  // A note with no vector yet is assumed to score as well by vector as it does by words.
  for (const candidate of candidates)
    if (candidate.similarity === undefined) candidate.score *= 1 + mostMeaning * weight;
}

function addConversationScores(candidates: Candidate[]): void {
  const best = new Map<string, number>();
  for (const { conversation, score } of candidates) {
    if (conversation !== '') best.set(conversation, Math.max(score, best.get(conversation) ?? score));
  }
  for (const candidate of candidates) {
    candidate.score += ((best.get(candidate.conversation) ?? candidate.score) - candidate.score) * CONVERSATION_SHARE;
  }
}

function boostOf({ pinned, files, date }: Hit, { packageFolder }: Query, latestMs: number): number {
  const inPackage = Boolean(packageFolder) && files.some((file) => file.startsWith(`${packageFolder ?? ''}/`));
  const freshness = 0.5 ** ((latestMs - Date.parse(date)) / RECENCY_HALF_LIFE_MS);
  return Number(pinned) * PIN_BOOST + Number(inPackage) * PACKAGE_BOOST + freshness * RECENCY_BOOST;
}
