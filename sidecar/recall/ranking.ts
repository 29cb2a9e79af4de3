import { noteById } from '../notes/notes';
import type { Hit } from '../protocol/recall';
import type { Scope } from '../protocol/table';
import type { Store } from '../store/store';
import { cutMiddle } from '../text/shorten';
import { terms } from '../text/words';
import type { NoteIndex } from './note-index';

const QUERY_LIMIT_CHARS = 20_000;

/** One store to search. */
export interface Shelf {
  scope: Scope;
  store: Store;
  index: NoteIndex;
}

export interface Ranked {
  hits: Hit[];
  /** The rarity of each of the query's terms, among all the notes searched. */
  rarities: Map<string, number>;
  /** How many notes were searched. */
  notes: number;
}

/** Ranks the notes of several stores as one collection, so that their scores compare. */
export function rank(shelves: readonly Shelf[], query: string, limit: number): Ranked {
  const indexes = shelves.map((shelf) => shelf.index.current());
  const notes = indexes.reduce((sum, index) => sum + index.size, 0);
  const rarities = new Map<string, number>();
  for (const term of new Set(terms(cutMiddle(query, QUERY_LIMIT_CHARS)))) {
    const holding = indexes.reduce((sum, index) => sum + index.frequency(term), 0);
    rarities.set(term, Math.log(1 + (notes - holding + 0.5) / (holding + 0.5)));
  }
  const hits = shelves.flatMap(({ store, scope }, at) =>
    (indexes[at]?.search(rarities, limit) ?? []).flatMap(({ id, score }) => {
      const note = noteById(store, id);
      return note ? [{ ...note, score, scope }] : [];
    }),
  );
  return { hits: hits.sort((a, b) => b.score - a.score).slice(0, limit), rarities, notes };
}
