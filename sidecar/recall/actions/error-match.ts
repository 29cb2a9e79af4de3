/** Compares the errors that notes quote with a failed command's output. */
import { constants } from 'node:os';
import { stripVTControlCharacters } from 'node:util';

/** An error is stated near one end of the output. */
const SEARCHED_CHARS = 4000;
const LINE_CHARS = 500;
const MIN_WORDS = 3;
const QUOTATION = /`([^`\n]+)`|"([^"\n]+)"|“([^”\n]+)”/g;
const READS_AS_ERROR =
  /error|exception|fatal|panic|fail|cannot|can't|could not|unable|unknown|invalid|missing|denied|refused|timed out|exceeded|not (?:found|set|defined)|no (?:such|module)|already (?:in use|exists)|out of memory/i;
/** As in ECONNREFUSED, ERR_REQUIRE_ESM and TS2345. */
const ERROR_CODE = /\b(?:E[A-Z][A-Z_]{3,}|(?:TS|CS|E)\d{4})\b/g;
const isErrorCode = (word: string) => word in constants.errno || /^ERR_|\d|^E(?:RESOLVE|NOTFOUND)$/.test(word);
/** Shells differ in how they introduce the same error. */
const SHELL_PREFIX = /^(?:\S*\b(?:ba|z|da)?sh|\(eval\)):(?: ?(?:line )?\d+:)?/;

/** The words that stay the same when an error recurs: no folders, numbers or word that was cut short. */
export function errorWords(line: string): string[] {
  const stable = line.replace(SHELL_PREFIX, '').replace(/[^\s'"`]*[\\/]|\S*…/g, ' ');
  return (stable.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).filter((word) => !/^\d/.test(word));
}

/** The words of each error that a text quotes or gives the code of. */
export function quotedErrors(text: string): string[][] {
  const quotations = Array.from(text.matchAll(QUOTATION), ([quotation]) => quotation.slice(1, -1));
  const quoted = quotations
    .filter((quotation) => READS_AS_ERROR.test(quotation))
    .map(errorWords)
    .filter((words) => words.length >= MIN_WORDS);
  // A code inside a quotation is only a part of that error.
  const codes = (text.match(ERROR_CODE) ?? []).filter(isErrorCode).map((code) => code.toLowerCase());
  return [...quoted, ...codes.filter((code) => !quoted.flat().includes(code)).map((code) => [code])];
}

/** Returns a test of whether one line of the output holds all of an error's words. */
export function errorMatcher(output: string): (words: readonly string[]) => boolean {
  const ends =
    output.length > 2 * SEARCHED_CHARS
      ? `${output.slice(0, SEARCHED_CHARS)}\n${output.slice(-SEARCHED_CHARS)}`
      : output;
  let lines: Set<string>[] | undefined;
  return (words) => {
    lines ??= stripVTControlCharacters(ends)
      .split('\n')
      .map((line) => new Set(errorWords(line.slice(0, LINE_CHARS))));
    return words.length > 0 && lines.some((line) => words.every((word) => line.has(word)));
  };
}
