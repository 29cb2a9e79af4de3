/** Builds patterns from lists of phrases. A list is regular expressions separated by a comma and white space. */

/** A group that matches any phrase of the list. */
export function anyOf(list: string): string {
  return `(?:${list.trim().split(/,\s+/).join('|')})`;
}

const WORD_END = '(?![\\p{L}\\p{N}_])';

/** Matches a text that holds one of the phrases as whole words. */
export function containing(list: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}_])${anyOf(list)}${WORD_END}`, 'iu');
}

/** Matches a text that starts with one of the phrases. */
export function startingWith(list: string): RegExp {
  return new RegExp(`^${anyOf(list)}${WORD_END}`, 'iu');
}
