/** The relevance gate: decides which ranked notes are relevant enough to a prompt to be injected. */
import type { Hit } from '../protocol/recall';
import type { Collection } from './collection';
import { tellingness } from './common-words';
import type { Query } from './query';
import { overlapOf, strengthsOf, subjectOf, type Overlap, type Subject } from './relevance';
import type { Found } from './retrieval';
import { searchTerms } from './search-terms';

const LEAST_RELEVANCE = 0.47;
/** One common word is enough only for a question: "how do I run it?" asks for a note, and "run it" does not. */
const LEAST_SHARED = 0.5;
const LEAST_SHARED_BY_QUESTION = 0.25;
/** Discounts a match on a single sentence, since a long prompt has many chances to match by luck. */
const SENTENCE_SHARE = 0.6;
/** The request in a long paste is at its start or its end. */
const SENTENCES_AT_EACH_END = 6;
/** A note must reach this share of the best note's relevance. */
const SHARE_OF_BEST = 0.55;
const MOST_NOTES = 5;
const MOST_AMENDMENTS = 2;
const OPEN_FILE_FACTOR = 1.6;
/** The vector similarity that counts the same as `MIN_RELEVANCE` does by words. */
const LEAST_CLOSENESS = 0.45;
/** Two notes are on one subject when they share this much of the shorter one's distinctive terms. */
const SAME_SUBJECT_SHARE = 0.35;
const WORDS_SHOWN = 5;

const QUESTION = /^\W*(?:how|what|which|where|when|why|who)\b|[?？]\s*$/i;
const SENTENCE_BREAK = /(?<=[.?!])\s+|(?<=[。？！])|\n/;

/** A hit with the gate's verdict, and the reason for it in a few words. */
export type GatedHit = Hit & { relevant: boolean; because: string };

/** The whole query, or one of its sentences. */
interface Passage {
  subject: Subject;
  leastShared: number;
  share: number;
}

interface Weighed {
  hit: Hit;
  relevance: number;
  because: string;
}

/** Marks each candidate as relevant or not. A wrong note makes an agent worse, so a doubtful one does not pass. */
export function gate(collection: Collection, query: Query, candidates: readonly Found[]): GatedHit[] {
  const passages = passagesOf(query.text, collection);
  const weighed = candidates.map((found) => weigh(found, passages, query, collection.size));
  const least = Math.max(LEAST_RELEVANCE, ...weighed.map(({ relevance }) => relevance * SHARE_OF_BEST));
  const passing = weighed
    .filter(({ relevance }) => relevance >= least)
    .slice(0, MOST_NOTES)
    .map(({ hit }) => hit);
  const near = weighed.filter(({ relevance }) => relevance >= LEAST_RELEVANCE / 2).map(({ hit }) => hit);
  const amended = (hit: Hit) => passing.find((other) => mayAmend(hit, other));
  const amendments = near
    .filter((hit) => !passing.includes(hit) && amended(hit))
    .sort((a, b) => Date.parse(b.date) - Date.parse(a.date))
    .slice(0, MOST_AMENDMENTS);

  return weighed.map(({ hit, relevance, because }) => {
    if (passing.includes(hit)) return { ...hit, relevant: true, because };
    const earlier = amendments.includes(hit) && amended(hit);
    if (earlier) return { ...hit, relevant: true, because: `it is a later note on the subject of ${earlier.name}` };
    const lack = relevance >= LEAST_RELEVANCE ? 'other notes fit better' : 'that is too little of the query';
    return { ...hit, relevant: false, because: relevance === 0 ? because : `${because}, but ${lack}` };
  });
}

/** The whole prompt, and the sentences of a longer one. */
function passagesOf(text: string, collection: Collection): Passage[] {
  const passage = (words: string, share: number) => ({
    subject: subjectOf(words, collection),
    leastShared: QUESTION.test(words) ? LEAST_SHARED_BY_QUESTION : LEAST_SHARED,
    share,
  });
  const sentences = text.split(SENTENCE_BREAK).filter((sentence) => sentence.trim() !== '');
  const ends = new Set([...sentences.slice(0, SENTENCES_AT_EACH_END), ...sentences.slice(-SENTENCES_AT_EACH_END)]);
  return [passage(text, 1), ...(ends.size > 1 ? Array.from(ends, (one) => passage(one, SENTENCE_SHARE)) : [])];
}

function weigh({ hit, closeness = 0 }: Found, passages: Passage[], { openFiles = [] }: Query, notes: number): Weighed {
  const strengths = strengthsOf(hit);
  const open = hit.files.find((file) => openFiles.includes(file));
  const factor = open === undefined ? 1 : OPEN_FILE_FACTOR;
  let best: Overlap = { telling: 0, relevance: 0, words: [] };
  for (const { subject, leastShared, share } of passages) {
    const overlap = overlapOf(subject, strengths, notes);
    const relevance = overlap.relevance * share * factor;
    if (overlap.telling * factor >= leastShared && relevance > best.relevance) best = { ...overlap, relevance };
  }

  const byMeaning = passages.some(hasSubject) ? (LEAST_RELEVANCE * closeness) / LEAST_CLOSENESS : 0;
  if (byMeaning >= LEAST_RELEVANCE && byMeaning > best.relevance) {
    return { hit, relevance: byMeaning, because: 'it is close to the query in meaning' };
  }
  if (best.relevance === 0) return { hit, relevance: 0, because: 'it shares no telling word with the query' };
  const shared = best.words.slice(0, WORDS_SHOWN).map((word) => `"${word}"`);
  const because = `it shares ${shared.join(', ')}${open === undefined ? '' : ` and rests on the open file ${open}`}`;
  return { hit, relevance: best.relevance, because };
}

function hasSubject({ subject, leastShared }: Passage): boolean {
  return [...subject.keys()].reduce((sum, term) => sum + tellingness(term), 0) >= leastShared;
}

/** Whether a later note is on the same subject as an earlier one, and so may have changed it. */
function mayAmend(later: Hit, earlier: Hit): boolean {
  if (Date.parse(later.date) <= Date.parse(earlier.date)) return false;
  const [ours, theirs] = [tellingTerms(later), tellingTerms(earlier)];
  const shared = ours.filter((term) => theirs.includes(term)).length;
  return shared > 2 && shared >= Math.min(ours.length, theirs.length) * SAME_SUBJECT_SHARE;
}

function tellingTerms({ name, body }: Hit): string[] {
  return [...searchTerms(`${name} ${body}`)].filter((term) => tellingness(term) === 1);
}
