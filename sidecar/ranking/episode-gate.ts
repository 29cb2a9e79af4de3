/** Finds the episodes that are about the same thing as a prompt, by the cosine of their TF-IDF vectors. */

import { posix } from 'node:path';
import type { Hit } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { words } from '../text/words';
import { termSpecificity } from './common-words';
import { Corpus, hitOf, type IndexedStore } from './corpus';
import type { GatedHit } from './relevance-gate';
import { withinPostingsBudget } from './retrieval';
import { eachSearchTerm, searchTermsOfWord } from './search-terms';

export const MAX_EPISODES = 2;
const POOL = 12;
const QUERY_CHARS = 4000;
const MIN_SIMILARITY = 0.1;
/** A second episode must reach this share of the first's similarity. */
const SHARE_OF_BEST = 0.8;
/** How many specific words must be shared: the first, or most of a short prompt's, but never under the second. */
const SHARED_WORDS = { usual: 3.5, least: 2, shareOfPrompt: 0.6 };
/** Two likely episodes that changed the same file back each other up. Each gains this share of the other's similarity. */
const SAME_FILE_SUPPORT = 0.3;
/** A later episode this similar to an earlier one took up the same matter, and may have overturned it. */
const SEQUEL_SIMILARITY = 0.2;
/** How many times the words in the paths of its first files count. */
const FILE_WEIGHT = 4;
/** A small store says little about which words are rare, so it is counted as if it had this many more episodes. */
const UNSEEN_EPISODES = 30;
const WORDS_SHOWN = 5;

type TermWeights = Map<string, number>;

interface Match {
  /** Its `score` is its similarity. */
  hit: Hit;
  vector: TermWeights;
  /** The terms that it shares with the query, the most telling first. */
  shared: string[];
}

/** The closest episodes, with their similarity as `score`. At most two are relevant: the best, and its sequel or the next. */
export function gateEpisodes(stores: readonly IndexedStore[], fullText: string, limit = POOL): GatedHit[] {
  const corpus = new Corpus(stores, 'episodeIndex');
  if (corpus.size === 0) return [];
  const text = cutMiddle(fullText, QUERY_CHARS);
  const query = unitVector(countTerms(text), corpus);
  const ranked = withFileSupport(closestTo(query, corpus, Math.max(POOL, limit)));

  const { usual, least, shareOfPrompt } = SHARED_WORDS;
  const minShared = Math.max(least, Math.min(usual, specificity([...query.keys()]) * shareOfPrompt));
  const eligible = ranked.filter(({ shared }) => specificity(shared) >= minShared);
  const threshold = Math.max(MIN_SIMILARITY, (eligible[0]?.hit.score ?? 0) * SHARE_OF_BEST);
  const [best, ...others] = eligible.filter(({ hit }) => hit.score >= threshold);
  const sequel = best && sequelOf(best, corpus);
  const passing = best ? [best, ...others.slice(0, sequel ? 0 : MAX_EPISODES - 1)] : [];

  const verdicts = ranked.map((match): GatedHit => {
    const because = `it shares ${wordsFor(match.shared.slice(0, WORDS_SHOWN), text)}`;
    if (passing.includes(match)) return { ...match.hit, relevant: true, because };
    const shortfall = best ? 'other episodes fit better' : 'that is too little of the query';
    return { ...match.hit, relevant: false, because: `${because}, but ${shortfall}` };
  });
  if (!sequel) return verdicts.slice(0, limit);
  const score = ranked.find(({ hit }) => hit.id === sequel.id)?.hit.score ?? 0;
  const later = { ...sequel, score, relevant: true, because: `it is later work on the subject of ${best.hit.name}` };
  const rest = verdicts.filter(({ id }) => id !== sequel.id);
  return rest.toSpliced(rest.findIndex(({ relevant }) => relevant) + 1, 0, later).slice(0, limit);
}

/** The latest episode that took up the same matter again. */
function sequelOf({ hit, vector }: Match, corpus: Corpus): Hit | undefined {
  return closestTo(vector, corpus, POOL / 2)
    .map((match) => match.hit)
    .filter(({ date, score }) => date > hit.date && score >= SEQUEL_SIMILARITY)
    .sort((a, b) => b.date.localeCompare(a.date))[0];
}

/** BM25 picks a pool, and the cosine scores it. */
function closestTo(query: TermWeights, corpus: Corpus, pool: number): Match[] {
  const terms = new Map(
    withinPostingsBudget(corpus, new Set(query.keys())).map((term) => [term, query.get(term) ?? 0]),
  );
  const hits = corpus.stores.flatMap(({ indexed, index }) =>
    index
      .score({ terms })
      .best(pool)
      .flatMap((id) => hitOf(indexed, id, 0)),
  );
  return hits.map((hit) => {
    const vector = unitVector(termsOf(hit), corpus);
    const product = (term: string) => (query.get(term) ?? 0) * (vector.get(term) ?? 0);
    const shared = [...query.keys()].filter((term) => vector.has(term)).sort((a, b) => product(b) - product(a));
    return { hit: { ...hit, score: shared.reduce((sum, term) => sum + product(term), 0) }, vector, shared };
  });
}

/** Best first. */
function withFileSupport(matches: Match[]): Match[] {
  const mainFile = ({ files: [file] }: Hit) => file && `${posix.basename(posix.dirname(file))}/${posix.basename(file)}`;
  return matches
    .map((match) => {
      const file = mainFile(match.hit);
      const peers = matches.filter((other) => file && other !== match && mainFile(other.hit) === file);
      const support = SAME_FILE_SUPPORT * Math.max(0, ...peers.map(({ hit }) => hit.score));
      return { ...match, hit: { ...match.hit, score: match.hit.score + support } };
    })
    .sort((a, b) => b.hit.score - a.hit.score || b.hit.date.localeCompare(a.hit.date));
}

function countTerms(text: string, weight = 1, counts: TermWeights = new Map()): TermWeights {
  eachSearchTerm(text, (term) => counts.set(term, (counts.get(term) ?? 0) + weight));
  return counts;
}

/** The labels and the outcome are left out, since they say nothing of the subject. */
function termsOf({ body, cues, files }: Hit): TermWeights {
  const told = countTerms(`${body.replace(/^Outcome:.*|^\w+:/gm, '')} ${cues}`);
  return countTerms(files.slice(0, 2).join(' '), FILE_WEIGHT, told);
}

function unitVector(counts: TermWeights, corpus: Corpus): TermWeights {
  const weights = Array.from(counts, ([term, count]): [string, number] => {
    const rarity = Math.log((corpus.size + UNSEEN_EPISODES) / (Math.max(0.5, corpus.frequency(term)) + 0.5));
    return [term, (1 + Math.log(count)) * rarity * Math.sqrt(termSpecificity(term))];
  });
  const length = Math.hypot(...weights.map(([, weight]) => weight));
  return new Map(weights.map(([term, weight]) => [term, weight / length]));
}

const specificity = (terms: string[]) => terms.reduce((sum, term) => sum + termSpecificity(term), 0);

/** The words of a text that some terms came from, quoted. */
function wordsFor(terms: string[], text: string): string {
  const typed = words(text);
  const found = terms.map((term) => typed.find((word) => searchTermsOfWord(word).includes(term)) ?? term);
  return Array.from(new Set(found), (word) => `"${word}"`).join(', ');
}
