import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { terms, termsOfWord, words } from '../text/words';
import { requireNote } from './notes';
import { addTombstone } from './tombstones';

/** A text holds a note's words when it has this share of them. */
const HOLDS_SHARE = 0.7;

export interface Erased {
  id: string;
  name: string;
  sources: NoteSource[];
  /** Whether some text still says what any version of the note said. */
  heldBy: (text: string) => boolean;
  /** Whether some text has any of the note's telling words. */
  touches: (text: string) => boolean;
}

/** Deletes a note with all its versions and leaves a tombstone. Call it inside `Store.erase`. */
export function eraseNote(store: Store, name: string): Erased {
  const note = requireNote(store, name);
  const versions = store.all<{ body: string; description: string; sources: string }>(
    'SELECT body, description, sources FROM versions WHERE note = ?',
    [note.id],
  );
  const bodies = versions.map((version) => version.body);
  const sources = versions.flatMap((version) => JSON.parse(version.sources) as NoteSource[]);
  const telling = new Set(versions.flatMap(({ body, description }) => terms(`${body} ${description}`)));

  store.run('DELETE FROM versions WHERE note = ?', [note.id]);
  store.run('DELETE FROM notes WHERE id = ?', [note.id]);
  addTombstone(store, note.id, note.name, bodies, sources);
  clearFromCues(store, telling, sources);

  const wanted = [...new Set(bodies)].map((body) => [...new Set(terms(body))]).filter((set) => set.length > 0);
  return {
    id: note.id,
    name: note.name,
    sources,
    touches: (text) => terms(text).some((term) => telling.has(term)),
    heldBy(text) {
      const found = new Set(terms(text));
      return wanted.some((set) => set.filter((term) => found.has(term)).length >= set.length * HOLDS_SHARE);
    },
  };
}

/** Notes from the same conversations took their cues from the same turns. */
function clearFromCues(store: Store, telling: Set<string>, sources: NoteSource[]): void {
  const siblings = store.all<{ id: string; cues: string }>(
    `SELECT id, cues FROM versions WHERE EXISTS (
       SELECT 1 FROM json_each(sources) WHERE value ->> 'conversation' IN (SELECT value FROM json_each(?)))`,
    [JSON.stringify(sources.map((source) => source.conversation))],
  );
  for (const { id, cues } of siblings) {
    const all = words(cues);
    const kept = all.filter((word) => !termsOfWord(word).some((term) => telling.has(term)));
    if (kept.length < all.length) store.run('UPDATE versions SET cues = ? WHERE id = ?', [kept.join(' '), id]);
  }
}
