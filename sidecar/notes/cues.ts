import { termsOfWord, words } from '../text/words';

const MAX_CUES_CHARS = 900;
const MAX_MERGED_CHARS = 1400;
const MAX_WORD_CHARS = 80;

/** The distinct words of some texts, without stop words, in order and up to `limitChars`. */
export function cuesFrom(texts: readonly string[], limitChars = MAX_CUES_CHARS): string {
  const seen = new Set<string>();
  let cues = '';
  for (const word of texts.flatMap(words)) {
    const termKey = termsOfWord(word).join();
    if (termKey === '' || word.length > MAX_WORD_CHARS || seen.has(termKey)) continue;
    if (cues.length + word.length > limitChars) break;
    seen.add(termKey);
    cues += `${word} `;
  }
  return cues.trimEnd();
}

/** An updated note keeps its earlier cues, since people often describe a problem by its first symptom again. */
export function mergeCues(fresh: string, earlier = ''): string {
  return earlier === '' ? fresh : cuesFrom([fresh, earlier], MAX_MERGED_CHARS);
}
