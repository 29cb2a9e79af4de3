import { MAX_WORD_CHARS } from '../../conversations/search-index/indexed-words';
import { STOP_WORDS } from '../../text/stop-words';
import { isUnspaced, termsOfWord, words } from '../../text/words';

/** A query of more words than this is a question, even if it has no stop word or question mark. */
const MAX_KEYWORDS = 3;
const MAX_WORDS = 64;

export interface QueryWord {
  /** In lower case. */
  text: string;
  /** True for a word of a phrase. */
  required: boolean;
}

export interface Query {
  words: QueryWord[];
  /** What must appear as it was typed: each quoted phrase, and each keyword with symbols, such as `c++`. */
  phrases: RegExp[];
  /** A question matches by any of its words. Keywords are all looked for together. */
  isQuestion: boolean;
}

export function parseQuery(query: string, { alwaysQuestion = false } = {}): Query {
  const chunks = [...query.matchAll(/["“]([^"“”]*)["”]|\S+/g)];
  const quoted = chunks.flatMap(([, phrase]) => phrase?.trim() ?? []).filter(Boolean);
  const bare = chunks.flatMap(([whole, phrase]) => (phrase === undefined ? whole : []));
  const typed = bare.flatMap(wordsIn);
  const telling = typed.filter((word) => !STOP_WORDS.has(word.replace('’', "'")));
  const isQuestion =
    telling.length > 0 &&
    (alwaysQuestion ||
      bare.length > MAX_KEYWORDS ||
      typed.filter(isUnspaced).length > MAX_KEYWORDS ||
      telling.length < typed.length ||
      /[?？؟]\s*$/.test(query));
  const symbols = isQuestion
    ? []
    : bare.map((chunk) => chunk.replace(/^["'`]+|["'`,;:.!?]+$/g, '') || chunk).filter(hasSymbols);
  const phrases = [...quoted, ...symbols];
  const required = new Set(phrases.flatMap(wordsIn));
  return {
    words: [...new Set([...required, ...(isQuestion ? telling : typed)])]
      .slice(0, MAX_WORDS)
      .map((text) => ({ text, required: required.has(text) })),
    phrases: phrases.map((phrase) => new RegExp(phrase.split(/\s+/).map(literally).join('\\s+'), 'i')),
    isQuestion,
  };
}

/** A pattern for a text as it stands, with accents composed or decomposed. */
export function literally(text: string): string {
  const forms = new Set([text.normalize('NFC'), text.normalize('NFD')]);
  return `(?:${Array.from(forms, (form) => form.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')).join('|')})`;
}

const hasSymbols = (chunk: string) => words(chunk).join('') !== chunk.normalize('NFKC');

function wordsIn(text: string): string[] {
  return words(text).flatMap((word) =>
    isUnspaced(word)
      ? termsOfWord(word)
      : word
          .slice(0, MAX_WORD_CHARS)
          .toLowerCase()
          .replace(/(?<=..)['’]s$|^(?:[cdjlmnst]|qu)['’](?=...)/, ''),
  );
}
