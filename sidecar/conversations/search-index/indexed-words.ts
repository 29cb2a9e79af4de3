/** What the index holds of a conversation. A change here needs a new `FORMAT` in `segment.ts`. */
import { STOP_WORDS } from '../../text/stop-words';
import { isUnspaced, PART_BREAK, termsOfWord, withoutAccents, words } from '../../text/words';
import type { Message } from '../../transcripts/transcript';
import { isProgramPrompt, spansOf } from '../../transcripts/voice';

export const MAX_WORD_CHARS = 160;
/** Most words have no parts. */
const SIMPLE_WORD = /^[A-Za-z][a-z]{0,40}$/;
/** A line is taken as English when this share of its words are English stop words. */
const MIN_ENGLISH_SHARE = 0.15;
/** English stop words that are as common in other languages. */
const SHARED_STOP_WORDS = new Set('a also am an as at do for her i in is me no of on so to was we will'.split(' '));

export interface WordUse {
  count: number;
  /** Whether it was seen outside English prose, so that other languages' endings may apply to it. */
  foreign: boolean;
}

/** A host's wrapper is the same in every conversation, so it is not searched. */
export function searchedText(message: Message): string {
  const { text, call, voices } = message;
  if (call) return [call.command ?? '', ...(call.paths ?? [])].join(' ');
  if (!voices || isProgramPrompt(message)) return text;
  return spansOf(message)
    .map((span) => (span.voice === 'program' ? '' : span.text))
    .join('');
}

/** The spelling by which a lower-case word is looked up: without accents, and the same for `a_b`, `a-b` and `ab`. */
export function plainSpelling(word: string): string {
  if (/^[a-z\d./]*$/.test(word)) return word;
  const joined = word.replace(/(?<=\D)[-_]+(?=\D)/g, '').replaceAll('\\', '/');
  return withoutAccents(joined).normalize().replaceAll('ς', 'σ');
}

/** Counts a text's words in lower case: an identifier or a path both whole and split, and unspaced scripts in pairs. */
export function countWords(uses: Map<string, WordUse>, text: string, weight: number): void {
  for (const line of text.split('\n')) {
    const forms: string[] = [];
    const found = words(line);
    for (const word of found) {
      if (SIMPLE_WORD.test(word)) forms.push(word.toLowerCase());
      else for (const form of formsOf(word)) forms.push(form);
    }
    const foreign = !isEnglish(forms, found.length);
    for (const form of forms) {
      const use = uses.get(form);
      if (!use) uses.set(form, { count: weight, foreign });
      else {
        use.count += weight;
        use.foreign ||= foreign;
      }
    }
  }
}

function formsOf(word: string): readonly string[] {
  if (isUnspaced(word)) return termsOfWord(word);
  const parts = word.split(PART_BREAK).flatMap((part) => part.split(/['’]/));
  return (parts.length > 1 ? [word, ...parts] : parts).map((form) => form.slice(0, MAX_WORD_CHARS).toLowerCase());
}

function isEnglish(forms: string[], wordCount: number): boolean {
  let [stopWords, isTold] = [0, false];
  for (const form of forms) {
    if (!STOP_WORDS.has(form)) continue;
    isTold ||= !SHARED_STOP_WORDS.has(form);
    if (++stopWords >= wordCount * MIN_ENGLISH_SHARE && isTold) return true;
  }
  return false;
}
