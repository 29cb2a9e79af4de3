/** Scores the word overlap between a query and a note, for the relevance gate. */
import type { Note } from '../protocol/notes';
import { words } from '../text/words';
import type { Corpus } from './corpus';
import { termSpecificity } from './common-words';
import { toolRolesOf, searchTerms, searchTermsOfWord } from './search-terms';

/** A small store says little about which words are rare, so it is counted as if it had this many more notes. */
const UNSEEN_NOTES = 30;
/** A term in one of this many notes gets the highest rarity. */
const RARE_ONE_IN = 3000;
/** A word that is in most notes may still be what a question asks about. */
const MIN_RARITY = 0.35;
/** The weight of one part of an identifier, relative to the whole identifier. */
const PART_SHARE = 0.5;

/** A term's weight by the field that it appears in. `implied` is a category, such as "database" for "MySQL". */
const FIELD_WEIGHT = { cues: 0.5, implied: 0.8, body: 0.8, description: 0.9, name: 1 };
/** A note of more terms than this shares words by chance more often, so each counts for a little less. */
const USUAL_NOTE_TERMS = 30;
const LENGTH_DISCOUNT = 0.1;
/** A match on common words alone is discounted unless it covers this share of the query. */
const COMMON_COVERAGE = 0.45;

/**
 * In a large store some note matches part of any query by chance. This penalty applies per tenfold growth of the store,
 * scaled by the share of the query that is unmatched.
 */
const CHANCE_PENALTY_PER_TENFOLD = 0.06;
const CHANCE_PENALTY_FROM_NOTES = 100;

/** A query's terms, each with its importance from 0 to 1 and the word that it came from. */
export type QueryTerms = Map<string, { weight: number; word: string }>;

export function weighQueryTerms(text: string, corpus: Corpus): QueryTerms {
  const queryTerms: QueryTerms = new Map();
  const notes = corpus.size + UNSEEN_NOTES;
  for (const word of new Set(words(text))) {
    searchTermsOfWord(word).forEach((term, at, all) => {
      const rarity = Math.log(notes / Math.max(1, corpus.frequency(term))) / Math.log(Math.min(notes, RARE_ONE_IN));
      const weight =
        (at === all.length - 1 ? 1 : PART_SHARE) * Math.min(termSpecificity(term), Math.max(MIN_RARITY, rarity));
      if (weight > (queryTerms.get(term)?.weight ?? 0)) queryTerms.set(term, { weight, word });
    });
  }
  return queryTerms;
}

/** A note's terms, each with the weight of the best field that it appears in. */
export type NoteTermWeights = Map<string, number>;

export function weighNoteTerms(note: Note): NoteTermWeights {
  const strengths: NoteTermWeights = new Map();
  const raise = (term: string, to: number) => strengths.set(term, Math.max(to, strengths.get(term) ?? 0));
  for (const place of ['cues', 'body', 'description', 'name'] as const) {
    for (const term of searchTerms(note[place])) {
      raise(term, FIELD_WEIGHT[place]);
      if (place !== 'cues') for (const kind of toolRolesOf(term) ?? []) raise(kind, FIELD_WEIGHT.implied);
    }
  }
  return strengths;
}

export interface Overlap {
  /** The total distinctiveness of the shared terms, which does not depend on the store. */
  distinctiveness: number;
  /**
   * Shared weight over the square root of the query's weight: a longer query must share more, but a smaller fraction.
   */
  relevance: number;
  /** The shared words, most important first. */
  words: string[];
}

export function overlapOf(queryTerms: QueryTerms, strengths: NoteTermWeights, notes: number): Overlap {
  const matches: { weight: number; word: string }[] = [];
  let whole = 0;
  let distinctiveness = 0;
  let hasDistinctiveTerm = false;
  for (const [term, { weight, word }] of queryTerms) {
    whole += weight;
    const strength = strengths.get(term);
    if (!strength) continue;
    matches.push({ weight: weight * strength, word });
    distinctiveness += termSpecificity(term) * strength;
    hasDistinctiveTerm ||= termSpecificity(term) === 1;
  }
  const shared = matches.reduce((sum, { weight }) => sum + weight, 0);
  const discount = (USUAL_NOTE_TERMS / Math.max(USUAL_NOTE_TERMS / 4, strengths.size)) ** LENGTH_DISCOUNT;
  const confidence = hasDistinctiveTerm ? 1 : Math.min(1, shared / whole / COMMON_COVERAGE);
  const chancePenalty =
    CHANCE_PENALTY_PER_TENFOLD * Math.max(0, Math.log10(notes / CHANCE_PENALTY_FROM_NOTES)) * (1 - shared / whole);
  return {
    distinctiveness,
    relevance:
      shared === 0
        ? 0
        : Math.max(Number.MIN_VALUE, (shared * discount * confidence) / Math.sqrt(whole) - chancePenalty),
    words: [...new Set(matches.sort((a, b) => b.weight - a.weight).map(({ word }) => word))],
  };
}
