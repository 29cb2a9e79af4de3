import { countShared } from '../../../notes/same-subject';
import { categoryOf } from '../../../text/known-tools';
import { terms, words } from '../../../text/words';
import { memoised } from './memo';

/** The index terms of some words, as a set. */
export function termSet(text: string): Set<string> {
  return new Set(terms(text));
}

const TECHNICAL = termSet(`annotation api argument array assert async attribute auth backend backoff boolean branch
  bug cache callback changelog ci class cli code codebase column comment commit compiler component config constant
  cookie coverage cron css csv debug decorator dependency deploy diff digit directory doc docker docstring emoji endpoint
  enum env exception export field file filename fixture flag folder formatter frontend function git handler hash header
  hook html http id import indent integer interface javascript json library lint linter lockfile log logger macro main
  merge method middleware migration mock module node null package parameter parser payload pipeline port pr prefix prod
  production python query queue quote readme rebase redis refactor regex release repo repository retry route runtime
  rust schema script secret semicolon server service shell snapshot sql staging stdout stderr string struct stub suffix syntax
  table test timeout timestamp timezone todo token transaction type typescript url utc variable version webhook yaml
  database bundle cluster worker scheduler importer monorepo sdk plugin
  container environment virtualenv venv orm proxy tui algorithm path upstream bucket`);

const CODE_SPAN = /`[^`]+`|(?<!\w)['"][^'"\s]{1,40}['"](?!\w)|(?<!\S)--[a-z]/;
const IDENTIFIER =
  /[A-Za-z\d]_[A-Za-z]|^[a-z]+[A-Z]|^[A-Z][a-z]+[A-Z]|[a-z]{2}\.[a-z]{1,5}$|[a-z]\.[a-z]+\.[a-z]|\w\/.*[/.]\w|^(?:src|lib|app|db|tests?|spec|docs|scripts|packages|config)\//;

/** Whether a word is written like a name in code, or like a path. */
export function isIdentifier(word: string): boolean {
  return IDENTIFIER.test(word);
}

/** Whether a text names an exact thing: code, a path, a number or a known tool. */
export function isConcrete(text: string): boolean {
  if (CODE_SPAN.test(text) || /\d|\w\/(?: |$|[.,])/.test(text)) return true;
  return words(text).some((word) => isIdentifier(word) || categoryOf(word) !== undefined);
}

/** Whether a text names a product or a standard, which English marks with a capital in mid-sentence. */
export function hasProperName(text: string): boolean {
  return /[\w,] (?:\p{Lu}\p{L}|[a-z]\p{Lu}|[a-z]{2,}\d\b)/u.test(text);
}

/** Whether a text is about software at all. */
export function isTechnical(text: string): boolean {
  if (CODE_SPAN.test(text) || terms(text).some((term) => TECHNICAL.has(term))) return true;
  return words(text).some((word) => isIdentifier(word) || categoryOf(word) !== undefined);
}

const DIGITS = new Map(
  'zero one two three four five six seven eight nine ten eleven twelve'
    .split(' ')
    .map((word, value) => [word, `${value}`]),
);

/** The digits for a number that is spelt out. */
export function asDigits(word: string): string | undefined {
  return DIGITS.get(word.toLowerCase());
}

/** The terms by which two wordings are compared: "seven" is "7". */
export const gist = memoised(
  (text): ReadonlySet<string> => new Set(terms(text).map((term) => DIGITS.get(term) ?? term)),
);

/** The share of one text's terms that another text has too, from 0 to 1. */
export function coverage(part: string, whole: string): number {
  const wanted = gist(part);
  return wanted.size === 0 ? 1 : countShared(wanted, gist(whole)) / wanted.size;
}
