import type { Store } from '../store/store';
import { terms } from '../text/words';
import { LexicalIndex } from './lexical';

const CUE_WEIGHT = 0.5;
const REBUILD_AFTER_REMOVED = 1000;

interface Searchable {
  id: string;
  name: string;
  description: string;
  body: string;
  cues: string;
}

const ACTIVE = `SELECT notes.id, name, description, body, cues
  FROM notes JOIN versions ON versions.id = notes.version WHERE state = 'active'`;

export function weightedTerms({ name, description, body, cues }: Omit<Searchable, 'id'>): Map<string, number> {
  const weights = new Map<string, number>();
  const add = (text: string, weight: number) => {
    for (const term of terms(text)) weights.set(term, (weights.get(term) ?? 0) + weight);
  };
  add(name, 1);
  add(body, 1);
  if (!body.startsWith(description.replace(/…$/, ''))) add(description, 1);
  add(cues, CUE_WEIGHT);
  return weights;
}

/** The lexical index of a store's active notes. It is derived data: built on first use, and caught up before each. */
export class NoteIndex {
  private index?: LexicalIndex;
  private readonly changed = new Set<string>();

  constructor(private readonly store: Store) {
    store.onCommit((changes) => {
      const notes = this.index && changes.find(({ table }) => table === 'notes');
      for (const [id] of notes ? [...notes.gone, ...notes.rows] : []) if (typeof id === 'string') this.changed.add(id);
      // Forgetting also edits other notes' cues in place.
      if (notes?.gone.length) this.index = undefined;
    });
  }

  current(): LexicalIndex {
    const { index } = this;
    if (!index || index.removed > Math.max(REBUILD_AFTER_REMOVED, index.size / 4)) return this.build();
    for (const id of this.changed) {
      const [note] = this.store.all<Searchable>(`${ACTIVE} AND notes.id = ?`, [id]);
      if (note) index.put(id, weightedTerms(note));
      else index.remove(id);
    }
    this.changed.clear();
    return index;
  }

  private build(): LexicalIndex {
    const index = new LexicalIndex();
    for (let after = ''; ;) {
      const page = this.store.all<Searchable>(`${ACTIVE} AND notes.id > ? ORDER BY notes.id LIMIT 1000`, [after]);
      for (const note of page) index.put((after = note.id), weightedTerms(note));
      if (page.length === 0) break;
    }
    this.changed.clear();
    return (this.index = index);
  }
}
