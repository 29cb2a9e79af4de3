/** The relevance gate: decides which ranked notes are relevant enough to a prompt to be injected. */
import { overlaps, type OverlapThreshold } from '../notes/same-subject';
import type { Hit } from '../protocol/recall';
import { isVague, specificTerms, termSpecificity } from './common-words';
import type { Query } from './query';
import type { RankedHit } from './retrieval';
import { overlapsWith, passagesOf, type OverlapFeatures, type Passage, type TermStatistics } from './term-overlap';

/** From `npm run bench -- gate-fit`. Fit them again after any change to the features. */
export const GATE_WEIGHTS: OverlapFeatures = {
  bias: -6.8,
  shared: 22.2,
  passageLength: -6.7,
  noteLength: -3.7,
  subject: 6.5,
  specificity: 14.1,
  question: 5.3,
  sentence: -11,
  crowding: -11.9,
};

/** How many ranked notes are judged. */
export const GATE_CANDIDATES = 20;
const MAX_NOTES = 5;
/** A note that passes by its words must reach this share of the best note's relevance. */
const SHARE_OF_BEST = 0.2;
/** A note this close to a prompt by its vector passes without sharing a word. */
const MIN_SIMILARITY = 0.45;
const SAME_SUBJECT: OverlapThreshold = { minTerms: 3, minShare: 0.35 };
const WORDS_SHOWN = 5;

/** A hit with the gate's verdict, and the reason for it in a few words. */
export type GatedHit = Hit & { relevant: boolean; because: string };

interface ScoredHit {
  hit: Hit;
  /** Above zero to pass. */
  relevance: number;
  isClose: boolean;
  because: string;
}

export function relevanceOf(features: OverlapFeatures, weights: OverlapFeatures): number {
  return (Object.keys(weights) as (keyof OverlapFeatures)[]).reduce(
    (sum, key) => sum + weights[key] * features[key],
    0,
  );
}

/** Marks each candidate as relevant or not. A wrong note makes an agent worse, so a doubtful one does not pass. */
export function applyRelevanceGate(
  statistics: TermStatistics,
  { text, openFiles = [] }: Query,
  candidates: readonly RankedHit[],
  weights = GATE_WEIGHTS,
): GatedHit[] {
  const passages = passagesOf(text, statistics);
  const hasMeaning = passages.some(namesSomething);

  function score({ hit, similarity = 0 }: RankedHit): ScoredHit {
    const open = hit.files.find((file) => openFiles.includes(file));
    const byWords = overlapsWith(hit, passages, statistics.size).map(({ features, words }) => {
      const shared = words.slice(0, WORDS_SHOWN).map((word) => `"${word}"`);
      return {
        // An open file says what the prompt is about as surely as a word of the note's name does.
        relevance: relevanceOf(open === undefined ? features : { ...features, subject: 1 }, weights),
        because: `it shares ${shared.join(', ')}${open === undefined ? '' : ` and rests on the open file ${open}`}`,
      };
    });
    const isClose = hasMeaning && similarity >= MIN_SIMILARITY;
    const byMeaning = isClose
      ? { relevance: similarity, because: 'it is close to the query in meaning' }
      : { relevance: -Infinity, because: 'it shares no telling word with the query' };
    return { hit, isClose, ...byWords.reduce((best, one) => (one.relevance > best.relevance ? one : best), byMeaning) };
  }

  const scored = candidates.map(score);
  const threshold = Math.max(0, ...scored.map(({ relevance }) => relevance * SHARE_OF_BEST));
  const passing = scored
    .filter(({ relevance, isClose }) => isClose || relevance > threshold)
    .sort((a, b) => b.relevance - a.relevance)
    .slice(0, MAX_NOTES)
    .map(({ hit }) => hit);
  const amendments = scored
    .filter(({ hit }) => !passing.includes(hit))
    .flatMap(({ hit }) => passing.filter((earlier) => mayAmend(hit, earlier)).map((earlier) => ({ hit, earlier })))
    .sort((a, b) => Date.parse(b.hit.date) - Date.parse(a.hit.date));

  return scored.map(({ hit, relevance, because }) => {
    if (passing.includes(hit)) return { ...hit, relevant: true, because };
    const earlier = passing.find((one) => amendments.find((pair) => pair.earlier === one)?.hit === hit);
    if (earlier) return { ...hit, relevant: true, because: `it is a later note on the subject of ${earlier.name}` };
    const shortfall = relevance > 0 ? 'other notes fit better' : 'that is too little of the query';
    return { ...hit, relevant: false, because: relevance === -Infinity ? because : `${because}, but ${shortfall}` };
  });
}

/** Chatter such as "run it" is close in meaning to many notes, and about none. */
function namesSomething({ terms, isQuestion }: Passage): boolean {
  const named = [...terms.keys()].filter((term) => !isVague(term));
  return named.length > (isQuestion ? 0 : 1) || named.some((term) => termSpecificity(term) === 1);
}

/** Whether a later note is on the same subject as an earlier one, and so may have changed it. */
function mayAmend(later: Hit, earlier: Hit): boolean {
  const termsOf = ({ name, body }: Hit) => specificTerms(`${name} ${body}`);
  return Date.parse(later.date) > Date.parse(earlier.date) && overlaps(termsOf(later), termsOf(earlier), SAME_SUBJECT);
}
