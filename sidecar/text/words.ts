/**
 * Splits text into words and terms. Stored tombstones are hashed from `terms`, so its output must not change, and nor
 * must the stop words. Add synonyms in `synonyms.ts`.
 */

import { stemmer } from 'stemmer';
import { STOP_WORDS } from './stop-words';

const CJK = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\u30fc';
const LETTER = `(?:(?![${CJK}])[\\p{L}\\p{N}\\p{M}])`;

/** A run of a script that is written without spaces, or a word with the marks that join identifiers and paths. */
const WORD = new RegExp(`[${CJK}]+|${LETTER}+(?:(?:_+|[-./\\\\'’]|::)${LETTER}+)*`, 'gu');
const ASCII_WORD = /[A-Za-z0-9]+(?:(?:_+|[-./\\']|::)[A-Za-z0-9]+)*/g;
const NOT_ASCII = /[\u0080-\uffff]/;
const UNSPACED = new RegExp(`^[${CJK}]`, 'u');
/** Where an identifier or a path splits into words. */
export const PART_BREAK = /[-_./\\:]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const CONTRACTION = /['’](?:s|d|m|ll|re|ve)$/i;
const ACCENT = /[\u0300-\u036f]/g;
const UNACCENTED: Record<string, string> = { ß: 'ss', ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe', ı: 'i', '’': "'" };

const MAX_TERM_CHARS = 80;
const MAX_CACHED_WORDS = 50_000;
const cache = new Map<string, readonly string[]>();

/** The words of a text as they were written. An identifier or a path is one word. */
export function words(text: string): string[] {
  return (NOT_ASCII.test(text) ? text.normalize('NFKC').match(WORD) : text.match(ASCII_WORD)) ?? [];
}

/**
 * What a text is indexed and searched by, in order and with repeats: stems without accents or stop words, each
 * identifier and path both split and whole, and pairs of characters for scripts that have no spaces.
 */
export function terms(text: string): string[] {
  const found: string[] = [];
  for (const word of words(text)) for (const term of termsOfWord(word)) found.push(term);
  return found;
}

/** The terms of one item from `words`. A stop word has none. */
export function termsOfWord(word: string): readonly string[] {
  let found = cache.get(word);
  if (!found) {
    found = isUnspaced(word) ? characterPairs(word) : splitWord(word.replace(CONTRACTION, ''));
    if (cache.size >= MAX_CACHED_WORDS) cache.clear();
    // A regex match keeps its whole source string in memory, so the key is a copy.
    if (word.length <= MAX_TERM_CHARS) cache.set(Buffer.from(word).toString(), found);
  }
  return found;
}

/** Whether an item from `words` is a run of a script that is written without spaces. */
export const isUnspaced = (word: string) => UNSPACED.test(word);

function characterPairs(run: string): string[] {
  const characters = Array.from(run);
  if (characters.length === 1) return characters;
  return characters.slice(1).map((character, index) => `${characters[index] ?? ''}${character}`);
}

function splitWord(word: string): string[] {
  const parts = word.split(PART_BREAK).map(fold);
  const found = parts.filter((part) => !STOP_WORDS.has(part)).map(stem);
  if (parts.length > 1) {
    const segments = word.split(/[/\\]/);
    for (const name of segments.length > 1 ? segments : []) {
      if (PART_BREAK.test(name)) found.push(joinedTerm(name));
    }
    found.push(joinedTerm(word));
  }
  return found.filter((term) => term !== '' && term.length <= MAX_TERM_CHARS);
}

/** One term for `maxRetries`, `max_retries` and `MAX-RETRIES`. */
function joinedTerm(word: string): string {
  return stem(fold(word.replace(/[-_]/g, '').replaceAll('\\', '/')));
}

function stem(word: string): string {
  return /^[a-z]+$/.test(word) ? stemmer(word) : word;
}

function fold(word: string): string {
  return withoutAccents(word.toLowerCase());
}

export function withoutAccents(lower: string): string {
  if (!NOT_ASCII.test(lower)) return lower;
  return lower
    .normalize('NFD')
    .replace(ACCENT, '')
    .replace(/[ßøłđæœı’]/g, (letter) => UNACCENTED[letter] ?? letter);
}
