import type { Hit } from '../protocol/recall';
import { hitOf, type Collection, type Shelf } from './collection';
import type { Scores, Weighted } from './lexical';
import { namedDays } from './named-days';
import { dayMark, fileMark } from './note-terms';
import type { Query } from './ranker';
import { searchTerms } from './search-terms';

/** How many notes of each store, by words and again by meaning, are looked at more closely. */
const POOL = 100;
/** How many beyond the limit may still rise into it by their place and age. */
const RISERS = 12;

/** Against a word that is as rare. */
const DATE_WORTH = 1.5;
const OPEN_FILE_WORTH = 0.7;
/** Of the best score in a note's conversation: what was said around a good match is more likely to be one too. */
const CONVERSATION_SHARE = 0.4;
/** What closeness of meaning counts for in a hybrid ranking, where the best match by words counts 1. */
const MEANING_WORTH = 2;

const PIN_BOOST = 0.1;
const PACKAGE_BOOST = 0.2;
const RECENCY_BOOST = 0.03;
const RECENCY_HALF_LIFE_MS = 90 * 86_400_000;

export interface Found {
  hit: Hit;
  /** How near its meaning is to the query's, from about 0 for unrelated texts to 1. Absent with no vectors. */
  closeness?: number;
}

export interface Means {
  nowMs: number;
  /** False to rank by meaning alone. */
  byWords: boolean;
  closeness?: (shelf: Shelf) => Scores;
}

interface Candidate {
  shelf: Shelf;
  id: string;
  conversation: string;
  words: number;
  closeness?: number;
  score: number;
}

/** Ranks notes for a query by all that is known: words, meaning, dates, conversations, files, pins and age. */
export function retrieve(collection: Collection, query: Query, limit: number, means: Means): Found[] {
  const weighted = means.byWords ? weigh(collection, query, means.nowMs) : { terms: new Map<string, number>() };
  const pool = Math.max(POOL, limit);
  const candidates = collection.shelves.flatMap(({ shelf, index }): Candidate[] => {
    const words = index.score(weighted);
    const closeness = means.closeness?.(shelf);
    return [...new Set([...words.best(pool), ...(closeness?.best(pool) ?? [])])].map((id) => {
      const conversation = index.conversationOf(id);
      return { shelf, id, conversation, words: words.of(id), closeness: closeness?.of(id), score: 0 };
    });
  });
  fuse(candidates, means);
  const found = candidates
    .sort((a, b) => b.score - a.score)
    .slice(0, limit + RISERS)
    .flatMap(({ shelf, id, score, closeness }) => hitOf(shelf, id, score).map((hit) => ({ hit, closeness })));

  // Age is counted from the latest candidate and not from the clock, so that a store ranks the same tomorrow.
  const latestMs = found.reduce((latest, { hit }) => Math.max(latest, Date.parse(hit.date)), -Infinity);
  for (const { hit } of found) hit.score *= boostOf(hit, query, latestMs);
  return found.sort((a, b) => b.hit.score - a.hit.score).slice(0, limit);
}

function weigh(collection: Collection, { text, openFiles = [] }: Query, nowMs: number): Weighted {
  const days = Array.from(namedDays(text, nowMs), dayMark);
  const dated = collection.rarity(days.reduce((sum, day) => sum + collection.frequency(day), 0));
  const marks = new Map(days.map((day) => [day, dated * DATE_WORTH]));
  for (const [file, rarity] of collection.rarities(openFiles.map(fileMark))) marks.set(file, rarity * OPEN_FILE_WORTH);
  return { terms: collection.rarities(searchTerms(text)), marks };
}

function fuse(candidates: Candidate[], means: Means): void {
  const mostWords = candidates.reduce((most, { words }) => Math.max(most, words), Number.MIN_VALUE);
  const bestInConversation = new Map<string, number>();
  for (const candidate of candidates) {
    const { words, closeness = 0, conversation } = candidate;
    const meaning = means.byWords ? closeness * MEANING_WORTH : closeness;
    candidate.score = means.closeness ? words / mostWords + meaning : words;
    bestInConversation.set(conversation, Math.max(candidate.score, bestInConversation.get(conversation) ?? 0));
  }
  bestInConversation.delete('');
  for (const candidate of candidates) {
    const around = bestInConversation.get(candidate.conversation) ?? candidate.score;
    candidate.score += (around - candidate.score) * CONVERSATION_SHARE;
  }
}

function boostOf({ pinned, files, date }: Hit, { packageFolder }: Query, latestMs: number): number {
  const inPackage = Boolean(packageFolder) && files.some((file) => file.startsWith(`${packageFolder ?? ''}/`));
  const freshness = 0.5 ** ((latestMs - Date.parse(date)) / RECENCY_HALF_LIFE_MS);
  return 1 + Number(pinned) * PIN_BOOST + Number(inPackage) * PACKAGE_BOOST + freshness * RECENCY_BOOST;
}
