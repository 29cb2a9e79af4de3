/** Finds the episodes that are about the same thing as a prompt, by the cosine of their TF-IDF vectors. */

import { posix } from 'node:path';
import type { Hit } from '../protocol/recall';
import { cutMiddle } from '../text/shorten';
import { termSpecificity } from './common-words';
import { Corpus, hitOf, type IndexedStore } from './corpus';
import type { GatedHit } from './relevance-gate';
import { withinPostingsBudget } from './retrieval';
import { eachSearchTerm } from './search-terms';
import { weighQueryTerms } from './term-overlap';

export const MAX_EPISODES = 2;
const POOL = 12;
const QUERY_CHARS = 4000;
const MIN_SIMILARITY = 0.1;
/** A second episode must reach this share of the first's similarity. */
const SHARE_OF_BEST = 0.8;
/** How many specific words must be shared: the first, or most of a short prompt's, but never under the second. */
const SHARED_WORDS = { usual: 4, least: 2, shareOfPrompt: 0.6 };
/** Two likely episodes that changed the same file back each other up. Each gains this share of the other's similarity. */
const SAME_FILE_SUPPORT = 0.3;
/** How many times the words in the paths of its first files count. */
const FILE_WEIGHT = 4;
/** A small store says little about which words are rare, so it is counted as if it had this many more episodes. */
const UNSEEN_EPISODES = 30;
const WORDS_SHOWN = 5;

type TermCounts = Map<string, number>;

function countTerms(text: string, weight = 1, counts: TermCounts = new Map()): TermCounts {
  eachSearchTerm(text, (term) => counts.set(term, (counts.get(term) ?? 0) + weight));
  return counts;
}

/** The outcome line is left out, since its command says nothing of the subject. */
function termsOf({ body, cues, files }: Hit): TermCounts {
  return countTerms(
    files.slice(0, 2).join(' '),
    FILE_WEIGHT,
    countTerms(`${body.replace(/^Outcome:.*/m, '')} ${cues}`),
  );
}

function unitVector(counts: TermCounts, corpus: Corpus): TermCounts {
  const weights = Array.from(counts, ([term, count]): [string, number] => {
    const rarity = Math.log((corpus.size + UNSEEN_EPISODES) / (Math.max(0.5, corpus.frequency(term)) + 0.5));
    return [term, (1 + Math.log(count)) * rarity * Math.sqrt(termSpecificity(term))];
  });
  const length = Math.hypot(...weights.map(([, weight]) => weight));
  return new Map(weights.map(([term, weight]) => [term, weight / length]));
}

const specificity = (terms: Iterable<string>) => [...terms].reduce((sum, term) => sum + termSpecificity(term), 0);
const mainFile = ({ files: [file] }: Hit) => file && `${posix.basename(posix.dirname(file))}/${posix.basename(file)}`;

/** The closest episodes, best first, with their similarity as `score`. At most two are marked relevant. */
export function gateEpisodes(stores: readonly IndexedStore[], text: string, limit = POOL): GatedHit[] {
  const corpus = new Corpus(stores, 'episodeIndex');
  if (corpus.size === 0) return [];
  const words = cutMiddle(text, QUERY_CHARS);
  const query = unitVector(countTerms(words), corpus);
  const terms = new Map(
    withinPostingsBudget(corpus, new Set(query.keys())).map((term) => [term, query.get(term) ?? 0]),
  );
  const { usual, least, shareOfPrompt } = SHARED_WORDS;
  const minShared = Math.max(least, Math.min(usual, specificity(query.keys()) * shareOfPrompt));

  const pool = corpus.stores.flatMap(({ indexed, index }) =>
    index
      .score({ terms })
      .best(Math.max(POOL, limit))
      .flatMap((id) => hitOf(indexed, id, 0)),
  );
  const compared = pool.map((hit) => {
    const vector = unitVector(termsOf(hit), corpus);
    const product = (term: string) => (query.get(term) ?? 0) * (vector.get(term) ?? 0);
    const shared = [...query.keys()].filter((term) => vector.has(term)).sort((a, b) => product(b) - product(a));
    return { hit, shared, cosine: shared.reduce((sum, term) => sum + product(term), 0) };
  });
  const ranked = compared
    .map(({ hit, shared, cosine }) => {
      const peers = compared.filter(
        (other) => other.hit !== hit && mainFile(hit) && mainFile(other.hit) === mainFile(hit),
      );
      return {
        hit: { ...hit, score: cosine + SAME_FILE_SUPPORT * Math.max(0, ...peers.map((peer) => peer.cosine)) },
        shared,
      };
    })
    .sort((a, b) => b.hit.score - a.hit.score || b.hit.date.localeCompare(a.hit.date));

  const eligible = ranked.filter(({ shared }) => specificity(shared) >= minShared);
  const threshold = Math.max(MIN_SIMILARITY, (eligible[0]?.hit.score ?? 0) * SHARE_OF_BEST);
  const passing = eligible.filter(({ hit }) => hit.score >= threshold).slice(0, MAX_EPISODES);
  const typed = weighQueryTerms(words, corpus);
  return ranked.slice(0, limit).map((one) => {
    const because = `it shares ${one.shared
      .slice(0, WORDS_SHOWN)
      .map((term) => `"${typed.get(term)?.word ?? term}"`)
      .join(', ')}`;
    const relevant = passing.includes(one);
    const shortfall = passing.length > 0 ? 'other episodes fit better' : 'that is too little of the query';
    return { ...one.hit, relevant, because: relevant ? because : `${because}, but ${shortfall}` };
  });
}
