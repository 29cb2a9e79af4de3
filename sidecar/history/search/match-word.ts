import { plainSpelling } from '../../conversations/search-index/indexed-words';
import {
  COUNT_MASK,
  ENTRY_SHIFT,
  FOREIGN_BIT,
  MAX_ENTRIES,
  type Segment,
} from '../../conversations/search-index/segment';
import { isUnspaced } from '../../text/words';
import type { Stemmer } from './stemmers';

/** How closely an indexed word matches a query's, closest first. Each is a position in `WordMatches.counts`. */
export const [SAME, SAME_STEM, PREFIX, INSIDE] = [0, 1, 2, 3] as const;
/** A stem that is shorter joins unrelated words. Other languages' stemmers are tried blindly, so they need more. */
const MIN_STEM_CHARS = 3;
const MIN_FOREIGN_STEM_CHARS = 4;
/** In a question, a shorter word is not looked for as a part of others. */
const MIN_PART_CHARS = 5;
const MAX_SPELLINGS = 40;

export interface Stemming {
  english: Stemmer;
  stemmersFor(word: string): Stemmer[];
}

export interface WordMatches {
  /** For each closeness, the occurrences in each conversation, at its segment's position times `MAX_ENTRIES` plus its own. */
  counts: Uint16Array[];
  /** The ways in which the word itself, or another form of it, was written. */
  spellings: string[];
}

/** Finds a word in the index: itself, with other endings, and as a part of other words. */
export function matchWord(
  segments: readonly Segment[],
  word: string,
  asKeyword: boolean,
  stemming: Stemming,
): WordMatches {
  const plain = plainSpelling(word);
  const counts = [SAME, SAME_STEM, PREFIX, INSIDE].map(() => new Uint16Array(segments.length * MAX_ENTRIES));
  const spellings = new Set([word]);
  // A word that was typed without its accents is also stemmed as it was written.
  for (const segment of segments) {
    for (const number of segment.startingWith(`${plain}\t`)) spellings.add(spellingsIn(segment.line(number))[1]);
  }
  const stems = stemsOf([...spellings], stemming);
  const starts = shortestPrefixes([plain, ...stems.map(({ start }) => start)]);
  const asPart = asKeyword || plain.length >= MIN_PART_CHARS || isUnspaced(plain);
  const isPath = /[^\p{L}\p{N}\p{M}]/u.test(word);

  /** The closeness in English prose and elsewhere. Undefined for no match. */
  function compare(line: string): (number | undefined)[] {
    const [other, written] = spellingsIn(line);
    const at = asPart ? other.indexOf(plain) : -1;
    const isWholePart = isPath && at >= 0 && !/[a-z\d]/.test(other.charAt(at - 1) + other.charAt(at + plain.length));
    const same = other === plain || isWholePart;
    const shared = stems.find(({ start, stem, of }) => other.startsWith(start) && of(written) === stem);
    if ((other === plain || shared) && spellings.size < MAX_SPELLINGS) spellings.add(written);
    if (same) return [SAME, SAME];
    const part = at === 0 ? PREFIX : at > 0 ? INSIDE : undefined;
    return [shared?.english ? SAME_STEM : part, shared ? SAME_STEM : part];
  }

  const compared = new Map<string, ReturnType<typeof compare>>();
  segments.forEach((segment, position) => {
    const numbers = new Set(asPart ? segment.containing(plain) : []);
    for (const start of starts) for (const number of segment.startingWith(start)) numbers.add(number);
    for (const number of numbers) {
      const line = segment.line(number);
      const closeness = compared.get(line) ?? compare(line);
      compared.set(line, closeness);
      const [inEnglish, elsewhere] = closeness.map((one) => counts[one ?? -1]);
      if (!elsewhere) continue;
      for (const posting of segment.postingsOf(number)) {
        const into = posting & FOREIGN_BIT ? elsewhere : inEnglish;
        const at = position * MAX_ENTRIES + (posting >> ENTRY_SHIFT);
        if (into) into[at] = Math.min(0xffff, (into[at] ?? 0) + (posting & COUNT_MASK));
      }
    }
  });
  return { counts, spellings: [...spellings] };
}

function spellingsIn(line: string): [plain: string, written: string] {
  const [plain = '', written = plain] = line.split('\t');
  return [plain, written];
}

/** A word's stem in each language that it may be in, English first. Other words with that stem begin with `start`. */
function stemsOf(spellings: string[], stemming: Stemming) {
  return spellings.flatMap((word) =>
    stemming.stemmersFor(word).flatMap((stemmer) => {
      const of = (one: string) => plainSpelling(stemmer(one).toLowerCase());
      const [stem, english] = [of(word), stemmer === stemming.english];
      const minChars = english || !/[a-z]/.test(stem) ? MIN_STEM_CHARS : MIN_FOREIGN_STEM_CHARS;
      // A stemmer may change a stem's last letter, as in "retri" for "retry".
      const start = stem.slice(0, Math.max(minChars - Number(/[ie]$/.test(stem)), stem.length - 1));
      return stem.length < minChars ? [] : { stem, start, of, english };
    }),
  );
}

function shortestPrefixes(texts: string[]): string[] {
  return [...new Set(texts)].filter((text) => !texts.some((other) => other !== text && text.startsWith(other)));
}
