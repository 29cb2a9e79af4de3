/** The relevance gate: decides which ranked notes are relevant enough to a prompt to be injected. */
import type { Hit } from '../protocol/recall';
import type { Corpus } from './corpus';
import { termSpecificity } from './common-words';
import type { Query } from './query';
import { overlapOf, weighNoteTerms, weighQueryTerms, type Overlap, type QueryTerms } from './term-overlap';
import type { RankedHit } from './retrieval';
import { searchTerms } from './search-terms';

const MIN_RELEVANCE = 0.47;
/** One common word is enough only for a question: "how do I run it?" asks for a note, and "run it" does not. */
const MIN_SHARED = 0.5;
const MIN_SHARED_BY_QUESTION = 0.25;
/** Discounts a match on a single sentence, since a long prompt has many chances to match by luck. */
const SENTENCE_SHARE = 0.6;
/** The request in a long paste is at its start or its end. */
const SENTENCES_AT_EACH_END = 6;
/** A note must reach this share of the best note's relevance. */
const SHARE_OF_BEST = 0.55;
const MAX_NOTES = 5;
const MAX_AMENDMENTS = 2;
const OPEN_FILE_FACTOR = 1.6;
/** The vector similarity that counts the same as `MIN_RELEVANCE` does by words. */
const MIN_SIMILARITY = 0.45;
/** Two notes are on one subject when they share this much of the shorter one's distinctive terms. */
const SAME_SUBJECT_SHARE = 0.35;
const WORDS_SHOWN = 5;

const QUESTION = /^\W*(?:how|what|which|where|when|why|who)\b|[?？]\s*$/i;
const SENTENCE_BREAK = /(?<=[.?!])\s+|(?<=[。？！])|\n/;

/** A hit with the gate's verdict, and the reason for it in a few words. */
export type GatedHit = Hit & { relevant: boolean; because: string };

/** The whole query, or one of its sentences. */
interface Segment {
  terms: QueryTerms;
  minShared: number;
  share: number;
}

interface ScoredHit {
  hit: Hit;
  relevance: number;
  because: string;
}

/** Marks each candidate as relevant or not. A wrong note makes an agent worse, so a doubtful one does not pass. */
export function applyRelevanceGate(corpus: Corpus, query: Query, candidates: readonly RankedHit[]): GatedHit[] {
  const segments = segmentsOf(query.text, corpus);
  const scored = candidates.map((found) => scoreRelevance(found, segments, query, corpus.size));
  const threshold = Math.max(MIN_RELEVANCE, ...scored.map(({ relevance }) => relevance * SHARE_OF_BEST));
  const passing = scored
    .filter(({ relevance }) => relevance >= threshold)
    .slice(0, MAX_NOTES)
    .map(({ hit }) => hit);
  const near = scored.filter(({ relevance }) => relevance >= MIN_RELEVANCE / 2).map(({ hit }) => hit);
  const amended = (hit: Hit) => passing.find((other) => mayAmend(hit, other));
  const amendments = near
    .filter((hit) => !passing.includes(hit) && amended(hit))
    .sort((a, b) => Date.parse(b.date) - Date.parse(a.date))
    .slice(0, MAX_AMENDMENTS);

  return scored.map(({ hit, relevance, because }) => {
    if (passing.includes(hit)) return { ...hit, relevant: true, because };
    const earlier = amendments.includes(hit) && amended(hit);
    if (earlier) return { ...hit, relevant: true, because: `it is a later note on the subject of ${earlier.name}` };
    const shortfall = relevance >= MIN_RELEVANCE ? 'other notes fit better' : 'that is too little of the query';
    return { ...hit, relevant: false, because: relevance === 0 ? because : `${because}, but ${shortfall}` };
  });
}

/** The whole prompt, and the sentences of a longer one. */
function segmentsOf(text: string, corpus: Corpus): Segment[] {
  const segment = (words: string, share: number) => ({
    terms: weighQueryTerms(words, corpus),
    minShared: QUESTION.test(words) ? MIN_SHARED_BY_QUESTION : MIN_SHARED,
    share,
  });
  const sentences = text.split(SENTENCE_BREAK).filter((sentence) => sentence.trim() !== '');
  const ends = new Set([...sentences.slice(0, SENTENCES_AT_EACH_END), ...sentences.slice(-SENTENCES_AT_EACH_END)]);
  return [segment(text, 1), ...(ends.size > 1 ? Array.from(ends, (one) => segment(one, SENTENCE_SHARE)) : [])];
}

function scoreRelevance(
  { hit, similarity = 0 }: RankedHit,
  segments: Segment[],
  { openFiles = [] }: Query,
  notes: number,
): ScoredHit {
  const strengths = weighNoteTerms(hit);
  const open = hit.files.find((file) => openFiles.includes(file));
  const factor = open === undefined ? 1 : OPEN_FILE_FACTOR;
  let best: Overlap = { distinctiveness: 0, relevance: 0, words: [] };
  for (const { terms, minShared, share } of segments) {
    const overlap = overlapOf(terms, strengths, notes);
    const relevance = overlap.relevance * share * factor;
    if (overlap.distinctiveness * factor >= minShared && relevance > best.relevance) best = { ...overlap, relevance };
  }

  const byMeaning = segments.some(hasEnoughContent) ? (MIN_RELEVANCE * similarity) / MIN_SIMILARITY : 0;
  if (byMeaning >= MIN_RELEVANCE && byMeaning > best.relevance) {
    return { hit, relevance: byMeaning, because: 'it is close to the query in meaning' };
  }
  if (best.relevance === 0) return { hit, relevance: 0, because: 'it shares no telling word with the query' };
  const shared = best.words.slice(0, WORDS_SHOWN).map((word) => `"${word}"`);
  const because = `it shares ${shared.join(', ')}${open === undefined ? '' : ` and rests on the open file ${open}`}`;
  return { hit, relevance: best.relevance, because };
}

function hasEnoughContent({ terms, minShared }: Segment): boolean {
  return [...terms.keys()].reduce((sum, term) => sum + termSpecificity(term), 0) >= minShared;
}

/** Whether a later note is on the same subject as an earlier one, and so may have changed it. */
function mayAmend(later: Hit, earlier: Hit): boolean {
  if (Date.parse(later.date) <= Date.parse(earlier.date)) return false;
  const [ours, theirs] = [distinctiveTerms(later), distinctiveTerms(earlier)];
  const shared = ours.filter((term) => theirs.includes(term)).length;
  return shared > 2 && shared >= Math.min(ours.length, theirs.length) * SAME_SUBJECT_SHARE;
}

function distinctiveTerms({ name, body }: Hit): string[] {
  return [...searchTerms(`${name} ${body}`)].filter((term) => termSpecificity(term) === 1);
}
