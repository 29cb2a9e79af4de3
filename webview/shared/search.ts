import type { LibraryNote } from '../../sidecar/protocol/library';

/** How many of the sidecar's ranked hits a search asks for. */
export const SEARCH_HITS = 100;

export const keyOf = ({ scope, name }: Pick<LibraryNote, 'scope' | 'name'>) => `${scope}:${name}`;

const fold = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * The sidecar's ranked hits, then any other note whose name or description contains every typed word. The ranked search
 * covers bodies and cues, and the substring match covers half-typed words.
 */
export function matchNotes<N extends LibraryNote>(
  notes: N[],
  query: string,
  hits: Pick<LibraryNote, 'scope' | 'name'>[],
): N[] {
  const words = fold(query).split(/\s+/).filter(Boolean);
  if (words.length === 0) return notes;
  const ranks = new Map(hits.map((hit, rank) => [keyOf(hit), rank]));
  const rankOf = (note: LibraryNote) => ranks.get(keyOf(note)) ?? ranks.size;
  const holdsWords = ({ name, description }: LibraryNote) => {
    const text = fold(`${name} ${description}`);
    return words.every((word) => text.includes(word));
  };
  return notes.filter((note) => ranks.has(keyOf(note)) || holdsWords(note)).sort((a, b) => rankOf(a) - rankOf(b));
}
