import { terms, termsOfWord, words } from '../../text/words';
import type { Draft, KnownNote, Turn } from '../distiller';
import { textOf } from './input';

const LONGEST_NAME_CHARS = 60;
const NAME_WORDS = 6;

/** Makes up for the habits of small models: copying known notes back, repeating a note, and naming one badly. */
export function tidied(drafts: Draft[], known: KnownNote[], turns: Turn[]): Draft[] {
  const distinct = new Map(drafts.map((draft) => [`${draft.name}\n${draft.body}`, draft]));
  return withoutEchoes([...distinct.values()], known, turns).map((draft) =>
    known.some(({ name }) => name === draft.name) ? draft : { ...draft, name: betterName(draft) },
  );
}

/** Notes that are named after their kind would each overwrite the last. */
function betterName({ name, kind, body }: Draft): string {
  if (name.toLowerCase() === kind) return shortName(body);
  return name.length > LONGEST_NAME_CHARS && name.includes(' ') ? shortName(name) : name;
}

/**
 * Filed, a copy of a known note would take the date, sources and cues of turns that never spoke of it. One that the
 * turns do bear out is kept.
 */
function withoutEchoes(drafts: Draft[], known: KnownNote[], turns: Turn[]): Draft[] {
  const wordings = new Set(known.map(({ body }) => terms(body).join(' ')));
  const said = new Set(terms(textOf(turns)));
  return drafts.filter(({ body }) => {
    const own = terms(body);
    return !wordings.has(own.join(' ')) || own.filter((term) => said.has(term)).length >= own.length / 2;
  });
}

function shortName(sentence: string): string {
  const telling = words(sentence).filter((word) => termsOfWord(word).length > 0);
  return telling.slice(0, NAME_WORDS).join('-').toLowerCase() || sentence;
}
