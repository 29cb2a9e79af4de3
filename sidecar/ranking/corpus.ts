import { noteById } from '../notes/note-storage';
import type { Hit } from '../protocol/recall';
import type { Scope } from '../protocol/method-schema';
import type { Store } from '../store/store';
import type { LexicalIndex } from './lexical/lexical-index';
import type { SearchableIndex } from './lexical/note-index';

/** A store with its lexical index. */
export interface IndexedStore {
  /** The project's id, `user`, or a store file's path. */
  id?: string;
  scope: Scope;
  store: Store;
  /** Every note but the episodes, which have their own index so that they crowd out nothing. */
  index: SearchableIndex;
  episodeIndex: SearchableIndex;
}

/** Term statistics across several stores, which make their scores comparable. Valid until any of the stores changes. */
export class Corpus {
  readonly stores: { indexed: IndexedStore; index: LexicalIndex }[];
  readonly size: number;
  private readonly frequencies = new Map<string, number>();

  constructor(stores: readonly IndexedStore[], which: 'index' | 'episodeIndex' = 'index') {
    this.stores = stores.map((indexed) => ({ indexed, index: indexed[which].current() }));
    this.size = this.stores.reduce((sum, { index }) => sum + index.size, 0);
  }

  /** How many notes contain a term or a tag. */
  frequency(term: string): number {
    const count = this.frequencies.get(term) ?? this.stores.reduce((sum, { index }) => sum + index.frequency(term), 0);
    this.frequencies.set(term, count);
    return count;
  }

  /** BM25's inverse document frequency. */
  rarity(noteCount: number): number {
    return Math.log(1 + (this.size - noteCount + 0.5) / (noteCount + 0.5));
  }

  rarities(terms: Iterable<string>): Map<string, number> {
    return new Map(Array.from(terms, (term) => [term, this.rarity(this.frequency(term))]));
  }
}

export function hitOf({ store, scope }: IndexedStore, id: string, score: number): Hit[] {
  const note = noteById(store, id);
  return note ? [{ ...note, score, scope }] : [];
}
