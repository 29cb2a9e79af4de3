import { termsOfWord, words } from '../text/words';

const CUES_LIMIT_CHARS = 900;
const MERGED_LIMIT_CHARS = 1400;
const CUE_LIMIT_CHARS = 80;

/** The distinct telling words of some texts, in order, as far as they fit. */
export function cuesFrom(texts: readonly string[], limitChars = CUES_LIMIT_CHARS): string {
  const seen = new Set<string>();
  let cues = '';
  for (const word of texts.flatMap(words)) {
    const meaning = termsOfWord(word).join();
    if (meaning === '' || word.length > CUE_LIMIT_CHARS || seen.has(meaning)) continue;
    if (cues.length + word.length > limitChars) break;
    seen.add(meaning);
    cues += `${word} `;
  }
  return cues.trimEnd();
}

/** An update keeps the words that led to the earlier version, since people come back with the first symptom. */
export function mergeCues(fresh: string, earlier = ''): string {
  return earlier === '' ? fresh : cuesFrom([fresh, earlier], MERGED_LIMIT_CHARS);
}
