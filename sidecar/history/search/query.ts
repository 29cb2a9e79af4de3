import { MAX_WORD_CHARS } from '../../conversations/search-index/indexed-words';
import { STOP_WORDS } from '../../text/stop-words';
import { isUnspaced, termsOfWord, words } from '../../text/words';

const MAX_KEYWORDS = 3;
const MIN_SENTENCE_WORDS = 7;
const QUESTION_MARKS = /[?？؟]\s*$/;
const OPENS_QUESTION = /^\s*(?:how|why|what|when|where|which|who|did|do|does|have|has|is|was)\s/i;
const MAX_WORDS = 64;

export interface QueryWord {
  /** In lower case. */
  text: string;
  /** True for a word of a phrase. */
  required: boolean;
}

export interface SearchQuery {
  words: QueryWord[];
  /** What must appear as it was typed: each quoted phrase, and each keyword with symbols, such as `c++`. */
  phrases: RegExp[];
  /** A few keywords are all looked for together, and a question matches by any of its words. A description is between. */
  form: 'keywords' | 'description' | 'question';
}

export function parseQuery(query: string, { alwaysQuestion = false } = {}): SearchQuery {
  const chunks = [...query.matchAll(/["“]([^"“”]*)["”]|\S+/g)];
  const quoted = chunks.flatMap(([, phrase]) => phrase?.trim() ?? []).filter(Boolean);
  const bare = chunks.flatMap(([whole, phrase]) => (phrase === undefined ? whole : []));
  const typed = bare.flatMap(wordsIn);
  const telling = typed.filter((word) => !STOP_WORDS.has(word.replace('’', "'")));
  const isAsked =
    alwaysQuestion || bare.length >= MIN_SENTENCE_WORDS || QUESTION_MARKS.test(query) || OPENS_QUESTION.test(query);
  const isWordy =
    bare.length > MAX_KEYWORDS || typed.filter(isUnspaced).length > MAX_KEYWORDS || telling.length < typed.length;
  const form = telling.length === 0 ? 'keywords' : isAsked ? 'question' : isWordy ? 'description' : 'keywords';
  const symbols =
    form !== 'keywords'
      ? []
      : bare.map((chunk) => chunk.replace(/^["'`]+|["'`,;:.!?]+$/g, '') || chunk).filter(hasSymbols);
  const phrases = [...quoted, ...symbols];
  const required = new Set(phrases.flatMap(wordsIn));
  return {
    words: [...new Set([...required, ...(form === 'keywords' ? typed : telling)])]
      .slice(0, MAX_WORDS)
      .map((text) => ({ text, required: required.has(text) })),
    phrases: phrases.map((phrase) => new RegExp(phrase.split(/\s+/).map(literally).join('\\s+'), 'i')),
    form,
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
