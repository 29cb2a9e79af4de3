import { termsOfWord, words } from '../../../text/words';
import { textOf, type ParsedTurn } from '../reading/exchange';
import { gist, isIdentifier } from '../reading/vocabulary';
import { NORMATIVE } from './restatement';

const TITLE_WORDS = 3;

/** The function or setting that the discussion is about, which is named when it opens. */
export function mainIdentifier(exchanges: ParsedTurn[], stated: string): string | undefined {
  const opening = exchanges[0];
  if (!opening) return undefined;
  const named = (text: string) => [
    ...words(text).filter((word) => isIdentifier(word) && !/[./]/.test(word) && !/^[A-Z][a-z]/.test(word)),
    ...Array.from(text.matchAll(/\b([a-z]\w{3,40})\((?!s\))/g), (call) => call[1] ?? ''),
  ];
  const inReply = named(textOf(opening.replies[0]?.slice(0, 3) ?? []));
  const leading = named(stated.split(' ').slice(0, 3).join(' '));
  return named(textOf(opening.said))[0] ?? leading[0] ?? inReply[0];
}

/** The words of a settlement that the person used most, in the order in which they first came up. */
export function recurringWords(exchanges: ParsedTurn[], stated: string): string | undefined {
  const settled = gist(stated);
  const counts = new Map<string, { word: string; count: number }>();
  for (const word of exchanges.flatMap(({ said }) => words(textOf(said)))) {
    const term = termsOfWord(word).at(-1);
    if (term === undefined || !settled.has(term) || !/^\p{L}{3,}$/u.test(word) || NORMATIVE.test(word)) continue;
    counts.set(term, { word: counts.get(term)?.word ?? word, count: (counts.get(term)?.count ?? 0) + 1 });
  }
  const seen = [...counts.values()];
  const top = seen.toSorted((a, b) => b.count - a.count).slice(0, TITLE_WORDS);
  return top.length < 2
    ? undefined
    : seen
        .filter((each) => top.includes(each))
        .map(({ word }) => word)
        .join(' ');
}
