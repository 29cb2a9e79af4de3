/** Measures how a prompt's words overlap with a note's, for the relevance gate. */
import type { Note } from '../protocol/notes';
import { words } from '../text/words';
import { termSpecificity } from './common-words';
import type { Corpus } from './corpus';
import { searchTerms, searchTermsOfWord, toolRolesOf } from './search-terms';

/** A small store says little about which words are rare, so it is counted as if it had this many more notes. */
const UNSEEN_NOTES = 30;
/** How much a word counts if the note has it only in its cues. */
const CUE_SHARE = 0.5;
/** The request in a long paste is at its start or its end. */
const SENTENCES_AT_EACH_END = 6;

const QUESTION = /^\W*(?:how|what|which|where|when|why|who)\b|[?？]\s*$/i;
const SENTENCE_BREAK = /(?<=[.?!])\s+|(?<=[。？！])|\n/;
/** A note that says `npm run build` is about building, and not about npm. */
const SCRIPT_RUNNER = /\b(?:npm|pnpm|yarn|bun|uv|poetry|cargo) (?=(?:run|test|exec|build|start)\b)/g;

export type TermStatistics = Pick<Corpus, 'size' | 'frequency'>;

/** A whole prompt, or one of its sentences. */
export interface Passage {
  /** Each term, with its weight from 0 to 1 and the word that it came from. */
  terms: Map<string, { weight: number; word: string }>;
  isQuestion: boolean;
  isSentence: boolean;
}

/** What is measured of a passage and a note. The gate's verdict is a weighted sum of these. */
export interface OverlapFeatures {
  /** Always 1. */
  bias: number;
  /** The log of the shared terms' weight. */
  shared: number;
  /** The log of the passage's weight. */
  passageLength: number;
  /** The log of the number of terms in the note. */
  noteLength: number;
  /** How much of the shared weight is in the note's name or in what it applies to. */
  subject: number;
  /** The specificity of the most specific term that is shared outside the cues. */
  specificity: number;
  /** For a question, how much of it is shared: "how do I run it?" asks for a note, and "run it" does not. */
  question: number;
  /** 1 for a single sentence of a longer prompt, which has many chances to match by luck. */
  sentence: number;
  /** The unshared part of the passage, which counts less in a tiny store, where few notes can match by chance. */
  crowding: number;
}

export interface Overlap {
  features: OverlapFeatures;
  /** The shared words, most important first. */
  words: string[];
}

export function passagesOf(prompt: string, statistics: TermStatistics): Passage[] {
  const sentences = prompt.split(SENTENCE_BREAK).filter((sentence) => sentence.trim() !== '');
  const ends = new Set([...sentences.slice(0, SENTENCES_AT_EACH_END), ...sentences.slice(-SENTENCES_AT_EACH_END)]);
  return [prompt, ...(ends.size > 1 ? ends : [])].map((text, at) => ({
    terms: weighTerms(text, statistics),
    isQuestion: QUESTION.test(text),
    isSentence: at > 0,
  }));
}

/** A term weighs the lesser of its specificity and its rarity. The parts of an identifier share their weight. */
function weighTerms(text: string, statistics: TermStatistics): Passage['terms'] {
  const weighed: Passage['terms'] = new Map();
  const notes = statistics.size + UNSEEN_NOTES;
  for (const word of new Set(words(text))) {
    const terms = searchTermsOfWord(word);
    for (const term of terms) {
      const rarity = Math.log(notes / Math.max(1, statistics.frequency(term))) / Math.log(notes);
      const weight = Math.min(termSpecificity(term), rarity) / Math.sqrt(terms.length);
      if (weight > (weighed.get(term)?.weight ?? 0)) weighed.set(term, { weight, word });
    }
  }
  return weighed;
}

/** A note's overlap with each passage that shares a term with it. */
export function overlapsWith(note: Note, passages: readonly Passage[], storeSize: number): Overlap[] {
  const subject = searchTerms([note.name, ...(note.applies?.to ?? [])].join('\n'));
  const said = [...subject, ...searchTerms(`${note.description}\n${note.body}`.replace(SCRIPT_RUNNER, ''))];
  const noteLength = Math.log1p(new Set(said).size);
  const text = new Set([...said, ...said.flatMap((term) => toolRolesOf(term) ?? [])]);
  const cues = searchTerms([note.cues, ...(note.body.match(SCRIPT_RUNNER) ?? [])].join('\n'));

  return passages.flatMap(({ terms, isQuestion, isSentence }) => {
    const matches: { weight: number; word: string }[] = [];
    let [whole, shared, inSubject, specificity] = [0, 0, 0, 0];
    for (const [term, { weight, word }] of terms) {
      whole += weight;
      const counted = text.has(term) ? weight : cues.has(term) ? weight * CUE_SHARE : 0;
      if (counted === 0) continue;
      matches.push({ weight: counted, word });
      shared += counted;
      if (subject.has(term)) inSubject += counted;
      if (text.has(term)) specificity = Math.max(specificity, termSpecificity(term));
    }
    if (shared === 0) return [];
    const features = {
      bias: 1,
      shared: Math.log1p(shared),
      passageLength: Math.log1p(whole),
      noteLength,
      subject: inSubject / shared,
      specificity,
      question: isQuestion ? shared / whole : 0,
      sentence: Number(isSentence),
      crowding: ((1 - shared / whole) * storeSize) / (storeSize + UNSEEN_NOTES),
    };
    return { features, words: [...new Set(matches.sort((a, b) => b.weight - a.weight).map(({ word }) => word))] };
  });
}
