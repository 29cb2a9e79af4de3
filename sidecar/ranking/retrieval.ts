import type { Hit } from '../protocol/recall';
import { hitOf, type Collection, type Shelf } from './collection';
import { isVague } from './common-words';
import type { Weighted } from './lexical';
import { namedDays } from './named-days';
import { dayMark, fileMark, nameMark } from './note-terms';
import type { Query } from './query';
import { searchTerms } from './search-terms';
import { centredCosines, dot } from './vectors/arithmetic';
import type { Meaning } from './vectors/embedding';

/** How many notes each store contributes for rescoring, by BM25 and again by vectors. */
const POOL = 100;
/** Extra candidates beyond the limit, which the boosts for pins, package and age may lift into it. */
const RISERS = 6;

const MOST_POSTINGS = 150_000;
const TERMS_ALWAYS_KEPT = 12;

/** Weights relative to an ordinary term of the same rarity. */
const VAGUE_WORTH = 0.6;
const NAME_WORTH = 1;
const DATE_WORTH = 1.5;
const OPEN_FILE_WORTH = 0.7;
/** How far a score moves towards the best in its conversation, since neighbours of a good match often match too. */
const CONVERSATION_SHARE = 0.4;
/** The weight of vector similarity in a hybrid ranking, where the best BM25 score counts 1. */
const MEANING_WORTH = 1.5;

const PIN_BOOST = 0.1;
const PACKAGE_BOOST = 0.2;
const RECENCY_BOOST = 0.03;
const RECENCY_HALF_LIFE_MS = 90 * 86_400_000;

export interface Found {
  hit: Hit;
  /** Vector similarity to the query, from about 0 for unrelated texts to 1. Absent without vectors. */
  closeness?: number;
}

export interface Means {
  nowMs: number;
  /** False to rank by vectors alone. */
  byWords: boolean;
  meaning?: Meaning;
}

interface Candidate {
  shelf: Shelf;
  id: string;
  conversation: string;
  closeness?: number;
  score: number;
}

/** Ranks notes by every signal: words, vectors, dates, conversations, files, pins and age. */
export function retrieve(collection: Collection, query: Query, limit: number, means: Means): Found[] {
  const { nowMs, byWords, meaning } = means;
  const weighted = byWords ? weigh(collection, query, nowMs) : { terms: new Map<string, number>() };
  const pool = Math.max(POOL, limit);
  const candidates = collection.shelves.flatMap(({ shelf, index }): Candidate[] => {
    const words = index.score(weighted);
    const nearest = meaning?.indexOf(shelf)?.nearest(meaning.query, pool) ?? [];
    return Array.from(new Set([...words.best(pool), ...nearest]))
      .filter((id) => index.versionOf(id) !== undefined)
      .map((id) => ({ shelf, id, conversation: index.conversationOf(id), score: words.of(id) }));
  });
  if (meaning) addMeaning(candidates, meaning, byWords);
  addConversations(candidates);
  const found = candidates
    .sort((a, b) => b.score - a.score)
    .slice(0, limit + RISERS)
    .flatMap(({ shelf, id, score, closeness }) => hitOf(shelf, id, score).map((hit) => ({ hit, closeness })));

  // Age is counted from the latest candidate and not from the clock, so that a store ranks the same tomorrow.
  const latestMs = found.reduce((latest, { hit }) => Math.max(latest, Date.parse(hit.date)), -Infinity);
  for (const { hit } of found) hit.score += Math.abs(hit.score) * boostOf(hit, query, latestMs);
  return found.sort((a, b) => b.hit.score - a.hit.score).slice(0, limit);
}

function weigh(collection: Collection, { text, openFiles = [] }: Query, nowMs: number): Weighted {
  const days = Array.from(namedDays(text, nowMs), dayMark);
  const dated = collection.rarity(days.reduce((sum, day) => sum + collection.frequency(day), 0));
  const marks = new Map(days.map((day) => [day, dated * DATE_WORTH]));
  for (const [file, rarity] of collection.rarities(openFiles.map(fileMark))) marks.set(file, rarity * OPEN_FILE_WORTH);
  const terms = collection.rarities(affordable(collection, searchTerms(text)));
  for (const [term, rarity] of terms) if (isVague(term)) terms.set(term, rarity * VAGUE_WORTH);
  for (const [term, worth] of terms) marks.set(nameMark(term), worth * NAME_WORTH);
  return { terms, marks };
}

/** Drops a long query's commonest terms, which in a large store cost the most to look up and say the least. */
function affordable(collection: Collection, terms: Set<string>): string[] {
  let postings = 0;
  return [...terms]
    .sort((a, b) => collection.frequency(a) - collection.frequency(b))
    .filter((term, at) => (postings += collection.frequency(term)) <= MOST_POSTINGS || at < TERMS_ALWAYS_KEPT);
}

/** Normalises each BM25 score and adds the vector similarity to it. */
function addMeaning(candidates: Candidate[], { query, unrelated, indexOf }: Meaning, byWords: boolean): void {
  const embedded = candidates.flatMap((candidate) => {
    const vector = indexOf(candidate.shelf)?.get(candidate.id);
    return vector ? [{ candidate, vector }] : [];
  });
  const cosines = centredCosines(
    query,
    embedded.map(({ vector }) => vector),
  );
  const worth = byWords ? MEANING_WORTH : 1;
  const mostWords = candidates.reduce((most, { score }) => Math.max(most, score), Number.MIN_VALUE);
  const mostMeaning = cosines.reduce((most, cosine) => Math.max(most, cosine), 0);
  for (const candidate of candidates) candidate.score /= mostWords;
  embedded.forEach(({ candidate, vector }, at) => {
    candidate.closeness = (dot(query, vector) - unrelated) / (1 - unrelated);
    candidate.score += (cosines[at] ?? 0) * worth;
  });
  // A note with no vector yet is assumed to score as well by vector as it does by words.
  for (const candidate of candidates) if (candidate.closeness === undefined) candidate.score *= 1 + mostMeaning * worth;
}

function addConversations(candidates: Candidate[]): void {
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
