import type { Censor } from '../../conversations/search-index/conversation-index';
import { MAX_ENTRIES, type Entry, type Segment } from '../../conversations/search-index/segment';
import type { Memory } from '../../memory/memory';
import type { Forgotten } from '../../notes/forgotten';
import { termSpecificity } from '../../ranking/common-words';
import { searchTermsOfWord } from '../../ranking/search-terms';
import { timeSlicer } from '../../system/time-slices';
import { compareText } from '../../text/compare';
import { isUnspaced } from '../../text/words';
import { matchWord, SAME_STEM, type WordMatches } from './match-word';
import type { SearchQuery } from './query';
import { TextMatcher, type WeightedWord } from './text-matcher';

const K1 = 1.2;
const B = 0.6;
/** What a match is worth at each closeness, from the word itself to the inside of another. */
const CLOSENESS_WEIGHTS = [1, 0.8, 0.4, 0.15];
const MIN_SPECIFICITY = 0.3;
/** A conversation that lacks some of the words is listed if it has this share of the best score. */
const MIN_SHARE_OF_BEST = 0.35;
const MIN_KEYWORDS_TO_DROP_ONE = 3;

export interface ConversationRanking {
  /** Conversations' keys, best first. They have the words of each phrase, but perhaps not in a row. */
  keys: string[];
  matcher: TextMatcher;
}

/** Keeps out of the index each sentence that gives away a forgotten note. */
export function censorOf(forgotten: Forgotten): Censor {
  let known = forgotten;
  return {
    edition: () => (known = known.refreshed()).edition,
    keep: (text, { id }, message) =>
      known.hideIn(text, [{ conversation: id, messages: message ? [message.id] : [] }], ''),
  };
}

/** Ranks conversations by BM25, and ties by date. */
export async function rankConversations(
  { conversationIndex }: Memory,
  forgotten: Forgotten,
  query: SearchQuery,
  signal?: AbortSignal,
): Promise<ConversationRanking> {
  const [stemming, segments] = await Promise.all([
    import('./stemmers'),
    conversationIndex.current(censorOf(forgotten), signal),
  ]);
  const pause = timeSlicer(signal);
  const candidates = candidatesIn(segments);
  const words: WeightedWord[] = [];
  for (const { text, required } of query.words) {
    const matches = matchWord(segments, text, required || query.form === 'keywords', stemming);
    const specificity = Math.max(MIN_SPECIFICITY, ...searchTermsOfWord(text).map(termSpecificity));
    const weight = specificity * rarityOf(matches, candidates);
    addScores(candidates, matches, weight, required);
    words.push({ spellings: matches.spellings, weight });
    await pause();
  }
  const keys = chosenAmong(candidates, query)
    .sort((a, b) => b.score - a.score || compareText(b.entry.lastAt, a.entry.lastAt))
    .map(({ entry }) => entry.key);
  return { keys, matcher: new TextMatcher(words, query) };
}

interface Candidate {
  entry: Entry;
  /** Its position in `WordMatches.counts`. */
  at: number;
  /** BM25's term for its length. */
  damping: number;
  score: number;
  /** How many of the query's words it lacks. Infinite if a phrase needs one of them. */
  lacks: number;
}

function candidatesIn(segments: readonly Segment[]): Candidate[] {
  const candidates: Candidate[] = [];
  let totalLength = 0;
  segments.forEach(({ entries }, position) =>
    entries.forEach((entry, number) => {
      candidates.push({ entry, at: position * MAX_ENTRIES + number, damping: 0, score: 0, lacks: 0 });
      totalLength += entry.length;
    }),
  );
  for (const one of candidates) one.damping = K1 * (1 - B + (B * one.entry.length * candidates.length) / totalLength);
  return candidates;
}

/** Counts the conversations that have it as a word, or if none does, as a part of one. */
function rarityOf({ counts }: WordMatches, candidates: Candidate[]): number {
  const holding = (lists: Uint16Array[]) => candidates.filter(({ at }) => lists.some((list) => list[at])).length;
  const found = holding(counts.slice(0, SAME_STEM + 1)) || holding(counts);
  return Math.log(1 + (candidates.length - found + 0.5) / (found + 0.5));
}

/** A loose match, however often it is repeated, adds nothing to a closer one that is worth more. */
function addScores(candidates: Candidate[], { counts }: WordMatches, weight: number, required: boolean): void {
  for (const candidate of candidates) {
    let [count, best] = [0, 0];
    for (let closeness = 0; closeness < counts.length; closeness++) {
      count += counts[closeness]?.[candidate.at] ?? 0;
      best = Math.max(best, ((CLOSENESS_WEIGHTS[closeness] ?? 0) * count) / (count + candidate.damping));
    }
    candidate.score += weight * best;
    if (count === 0) candidate.lacks += required ? Infinity : 1;
  }
}

const bestScoreOf = (some: Candidate[]) => some.reduce((best, { score }) => Math.max(best, score), 0);

function chosenAmong(candidates: Candidate[], { words, phrases, form }: SearchQuery): Candidate[] {
  if (words.length === 0) return phrases.length > 0 ? candidates : [];
  const complete = candidates.filter(({ lacks }) => lacks === 0);
  if (form !== 'keywords') {
    const possible = candidates.filter(({ lacks }) => lacks < words.length);
    // The best may turn out to lack a phrase, so with one no score is too low.
    const floor = phrases.length > 0 ? 0 : bestScoreOf(possible) * MIN_SHARE_OF_BEST;
    const minScore = form === 'question' ? floor : Math.max(floor, bestScoreOf(complete));
    return possible.filter(({ lacks, score }) => lacks === 0 || score >= minScore);
  }
  // In an unspaced script, one of the pairs of characters may be no more than an ending.
  const mayDropOne = words.length >= (words.some(({ text }) => isUnspaced(text)) ? 2 : MIN_KEYWORDS_TO_DROP_ONE);
  return complete.length > 0 || !mayDropOne ? complete : candidates.filter(({ lacks }) => lacks === 1);
}
