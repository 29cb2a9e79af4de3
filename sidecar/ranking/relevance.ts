/** Scores the word overlap between a query and a note, for the relevance gate. */
import type { Note } from '../protocol/notes';
import { words } from '../text/words';
import type { Collection } from './collection';
import { tellingness } from './common-words';
import { kindsOf, searchTerms, searchTermsOfWord } from './search-terms';

/** A small store says little about which words are rare, so it is counted as if it had this many more notes. */
const UNSEEN_NOTES = 30;
/** A term in one of this many notes gets the highest rarity. */
const RARE_ONE_IN = 3000;
/** A word that is in most notes may still be what a question asks about. */
const LEAST_RARITY = 0.35;
/** The weight of one part of an identifier, relative to the whole identifier. */
const PART_SHARE = 0.5;

/** A term's weight by the field that it appears in. `implied` is a category, such as "database" for "MySQL". */
const STRENGTH = { cues: 0.5, implied: 0.8, body: 0.8, description: 0.9, name: 1 };
/** A note of more terms than this shares words by chance more often, so each counts for a little less. */
const USUAL_NOTE_TERMS = 30;
const LENGTH_DISCOUNT = 0.1;
/** A match on common words alone is discounted unless it covers this share of the query. */
const COMMON_COVERAGE = 0.45;

/**
 * In a large store some note matches part of any query by chance. This penalty applies per tenfold growth of the store,
 * scaled by the share of the query that is unmatched.
 */
const LUCK_PER_TENFOLD = 0.06;
const NOTES_WITHOUT_LUCK = 100;

/** A query's terms, each with its importance from 0 to 1 and the word that it came from. */
export type Subject = Map<string, { weight: number; word: string }>;

export function subjectOf(text: string, collection: Collection): Subject {
  const subject: Subject = new Map();
  const notes = collection.size + UNSEEN_NOTES;
  for (const word of new Set(words(text))) {
    searchTermsOfWord(word).forEach((term, at, all) => {
      const rarity = Math.log(notes / Math.max(1, collection.frequency(term))) / Math.log(Math.min(notes, RARE_ONE_IN));
      const weight =
        (at === all.length - 1 ? 1 : PART_SHARE) * Math.min(tellingness(term), Math.max(LEAST_RARITY, rarity));
      if (weight > (subject.get(term)?.weight ?? 0)) subject.set(term, { weight, word });
    });
  }
  return subject;
}

/** A note's terms, each with the weight of the best field that it appears in. */
export type Strengths = Map<string, number>;

export function strengthsOf(note: Note): Strengths {
  const strengths: Strengths = new Map();
  const raise = (term: string, to: number) => strengths.set(term, Math.max(to, strengths.get(term) ?? 0));
  for (const place of ['cues', 'body', 'description', 'name'] as const) {
    for (const term of searchTerms(note[place])) {
      raise(term, STRENGTH[place]);
      if (place !== 'cues') for (const kind of kindsOf(term) ?? []) raise(kind, STRENGTH.implied);
    }
  }
  return strengths;
}

export interface Overlap {
  /** The total distinctiveness of the shared terms, which does not depend on the store. */
  telling: number;
  /**
   * Shared weight over the square root of the query's weight: a longer query must share more, but a smaller fraction.
   */
  relevance: number;
  /** The shared words, most important first. */
  words: string[];
}

export function overlapOf(subject: Subject, strengths: Strengths, notes: number): Overlap {
  const matches: { weight: number; word: string }[] = [];
  let whole = 0;
  let telling = 0;
  let particular = false;
  for (const [term, { weight, word }] of subject) {
    whole += weight;
    const strength = strengths.get(term);
    if (!strength) continue;
    matches.push({ weight: weight * strength, word });
    telling += tellingness(term) * strength;
    particular ||= tellingness(term) === 1;
  }
  const shared = matches.reduce((sum, { weight }) => sum + weight, 0);
  const discount = (USUAL_NOTE_TERMS / Math.max(USUAL_NOTE_TERMS / 4, strengths.size)) ** LENGTH_DISCOUNT;
  const doubt = particular ? 1 : Math.min(1, shared / whole / COMMON_COVERAGE);
  const luck = LUCK_PER_TENFOLD * Math.max(0, Math.log10(notes / NOTES_WITHOUT_LUCK)) * (1 - shared / whole);
  return {
    telling,
    relevance: shared === 0 ? 0 : Math.max(Number.MIN_VALUE, (shared * discount * doubt) / Math.sqrt(whole) - luck),
    words: [...new Set(matches.sort((a, b) => b.weight - a.weight).map(({ word }) => word))],
  };
}
