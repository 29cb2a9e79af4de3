/** Stems for the languages that a word's script gives away. A word in Latin letters is stemmed as English. */

import { stemmer as arabic } from '@orama/stemmers/arabic';
import { stemmer as greek } from '@orama/stemmers/greek';
import { stemmer as hindi } from '@orama/stemmers/indian';
import { stemmer as russian } from '@orama/stemmers/russian';
import { BoundedMap } from '../system/bounded-map';

const FIRST_GREEK_LETTER = 0x370;
const MAX_CACHED_STEMS = 20_000;
const HEBREW_FINALS: Record<string, string> = { ך: 'כ', ם: 'מ', ן: 'נ', ף: 'פ', ץ: 'צ' };

const withoutVowelMarks = (word: string) => word.replace(/\p{M}/gu, '');

/**
 * Hebrew joins its article, conjunctions and prepositions to a word's front. They cannot be told from the same letters
 * in a root, so those go too, and a word has one stem with or without them.
 */
function hebrew(word: string): string {
  return withoutVowelMarks(word)
    .replace(/(?<=.{3})(?:ים|ות|[הת])$/, '')
    .replace(/^[והבכלמש]+(?=.{3})/, '')
    .replace(/[ךםןףץ]$/, (letter) => HEBREW_FINALS[letter] ?? letter);
}

/** The stemmer takes a word without the article for a possible verb, and cuts it otherwise. So each word is given one. */
function arabicNoun(word: string): string {
  const bare = withoutVowelMarks(word).replace(/^(?:و?[بكف]?ال|و?لل)(?=.{3})/, '');
  return bare.length < 3 ? bare : arabic(`ال${bare}`);
}

const STEMMERS: [script: RegExp, stem: (word: string) => string][] = [
  // Folding accents has made и of the й that many endings have.
  [/^\p{sc=Cyrillic}+$/u, (word) => russian(word.replace(/(?<=[аеоуыя])и$/, 'й')).replaceAll('й', 'и')],
  [/^\p{sc=Greek}+$/u, greek],
  [/^\p{scx=Arabic}+$/u, arabicNoun],
  [/^\p{scx=Hebrew}+$/u, hebrew],
  [/^\p{scx=Devanagari}+$/u, hindi],
];

const stems = new BoundedMap<string>(MAX_CACHED_STEMS);

/** `term` is from `text/words.ts`, so it is in lower case and has no accents. */
export function stemByScript(term: string): string {
  if (term.charCodeAt(0) < FIRST_GREEK_LETTER) return term;
  const stemmer = STEMMERS.find(([script]) => script.test(term))?.[1];
  if (!stemmer) return term;
  let stem = stems.get(term);
  if (stem === undefined) stems.set(term, (stem = stemmer(term) || term));
  return stem;
}
