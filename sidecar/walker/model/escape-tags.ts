/**
 * Matches what makes a `<` unsafe in quoted text: the prompt's own tags, and the control tokens of chat templates,
 * which local servers honour even inside a message. Any other `<` is left alone, so that code is quoted exactly.
 */
const STRUCTURE = String.raw`(?=[|｜]|\s{0,8}/?\s{0,8}(?:known_notes|other_notes|background|new_turns|work|piece|turn|note|person|approved|pasted|program|assistant|system|think|s|(?:start|end)_of_turn)(?![\w-]))`;
const OPENER = new RegExp(`<${STRUCTURE}`, 'gi');
const ESCAPED = new RegExp(`&lt;${STRUCTURE}`, 'gi');

/** Makes text safe to put between the prompt's tags. */
export function quote(text: string): string {
  return text.toWellFormed().replace(OPENER, '&lt;');
}

/** Undoes `quote` in what a model copied. */
export function unquote(text: string): string {
  return text.replace(ESCAPED, '<');
}

export function dateAttribute(at: string | undefined): string {
  const day = /^\d{4}-\d\d-\d\d/.exec(at ?? '');
  return day ? ` date="${day[0]}"` : '';
}
