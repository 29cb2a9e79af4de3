/**
 * Builds patterns from lists of phrases, so that a pattern reads as the words it looks for. A comma and white space
 * separate the phrases. Each may use regular-expression syntax, and none minds letter case.
 */
export function anyOf(list: string): string {
  const phrases = list.trim().split(/,\s+/);
  return `(?:${phrases.join('|').replace(/\s+/g, ' ')})`;
}

// Latin and Cyrillic. With `\p{L}` in its place, each of these many patterns takes milliseconds to compile.
const LETTER = 'a-zß-öø-ÿā-žа-яёєії';
const WORD_START = `(?<![${LETTER}\\d_'-])`;
const WORD_END = `(?![${LETTER}\\d_]|['-][a-z])`;

/** Matches one of the phrases, as whole words, anywhere. */
export function has(list: string): RegExp {
  return new RegExp(`${WORD_START}${anyOf(list)}${WORD_END}`, 'i');
}

/** Matches one of the phrases, as whole words, at the start. */
export function opens(list: string): RegExp {
  return new RegExp(`^${anyOf(list)}${WORD_END}`, 'i');
}

/** Matches one of the phrases at the start when punctuation sets it apart, and takes in that punctuation. */
export function interjection(list: string): RegExp {
  return new RegExp(`^${anyOf(list)}(?:\\s*[,:;.!—–…]+\\s*|\\s+-+\\s+|$)`, 'i');
}

/** The same pattern, for replacing or listing every match. */
export function every(pattern: RegExp): RegExp {
  return new RegExp(pattern, `${pattern.flags}g`);
}
