import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { terms, words } from '../text/words';
import { requireNote } from './notes';
import { addTombstone, nameHash } from './tombstones';
import { handleOf } from './wording';

/** A text holds a note's words when it has this share of them. */
const HOLDS_SHARE = 0.7;

export interface Erased {
  id: string;
  /** The ids that it had before it was merged with a namesake. */
  formerIds?: string[];
  name: string;
  sources: NoteSource[];
  /** The names of other notes that say the same, in any version. */
  echoes: string[];
  /** Whether some text still says what any version of the note said. */
  heldBy: (text: string) => boolean;
  /** Whether some text has any of the note's telling words. */
  touches: (text: string) => boolean;
}

/**
 * Deletes a note with all its versions and leaves a tombstone, or adds to the one that another machine left. Call it
 * inside `Store.erase`.
 */
export function eraseNote(store: Store, name: string, tombstoneId?: string): Erased {
  // A note that a redo or an undone run withdrew shows nowhere, but its text is still stored.
  const [withdrawn] = store.all<{ id: string; name: string }>(
    'SELECT id, name FROM notes WHERE handle = ? AND version IS NULL',
    [handleOf(name)],
  );
  const note = withdrawn ?? requireNote(store, name);
  const versions = store.all<{ body: string; description: string; sources: string }>(
    'SELECT body, description, sources FROM versions WHERE note = ?',
    [note.id],
  );
  const bodies = versions.map((version) => version.body);
  const sources = versions.flatMap((version) => JSON.parse(version.sources) as NoteSource[]);
  const telling = new Set(versions.flatMap(({ body, description }) => terms(`${body} ${description}`)));
  const wanted = [...new Set(bodies)].map((body) => [...new Set(terms(body))]).filter((set) => set.length > 0);
  const touches = (text: string) => terms(text).some((term) => telling.has(term));
  const heldBy = (text: string) => {
    const found = new Set(terms(text));
    return wanted.some((set) => set.filter((term) => found.has(term)).length >= set.length * HOLDS_SHARE);
  };

  store.run('DELETE FROM versions WHERE note = ?', [note.id]);
  store.run('DELETE FROM notes WHERE id = ?', [note.id]);
  addTombstone(store, tombstoneId ?? note.id, note.name, bodies, sources);
  const formerIds = store
    .all<{ id: string }>('SELECT id FROM former_ids WHERE note = ?', [note.id])
    .map(({ id }) => id);
  store.run('DELETE FROM former_ids WHERE note = ?', [note.id]);
  const erased = { id: note.id, formerIds, name: note.name, sources, touches, heldBy };
  return { ...erased, echoes: clearEchoes(store, erased) };
}

/**
 * Takes the note's words out of other notes' cues, and deletes withdrawn versions that say the same, which nobody can
 * see or forget. Gives the names of the other notes that say it in their own text.
 */
function clearEchoes(store: Store, { sources, touches, heldBy }: Omit<Erased, 'echoes'>): string[] {
  type Row = Record<'id' | 'name' | 'text' | 'cues', string> & Record<'withdrawn' | 'sibling', number>;
  const rows = store.all<Row>(
    `SELECT versions.id, name, description || ' ' || body AS text, cues, withdrawn_by IS NOT NULL AS withdrawn,
       EXISTS (SELECT 1 FROM json_each(sources) WHERE value ->> 'conversation' IN (SELECT value FROM json_each(?))) AS sibling
     FROM versions JOIN notes ON notes.id = versions.note`,
    [JSON.stringify(sources.map((source) => source.conversation))],
  );
  const echoes = new Set<string>();
  for (const { id, name, text, cues, withdrawn, sibling } of rows) {
    if (heldBy(text)) {
      if (withdrawn) eraseVersion(store, id, nameHash(name));
      else echoes.add(name);
    }
    // Notes from the same conversations took their cues from the same turns.
    if (sibling ? touches(cues) : heldBy(cues)) {
      const kept = words(cues).filter((word) => !touches(word));
      store.run('UPDATE versions SET cues = ? WHERE id = ?', [kept.join(' '), id]);
    }
  }
  store.run('DELETE FROM notes WHERE version IS NULL AND NOT EXISTS (SELECT 1 FROM versions WHERE note = notes.id)');
  return [...echoes];
}

/** Deletes one version, and leaves its id so that no merge brings it back. */
export function eraseVersion(store: Store, id: string, hash: string): void {
  store.run('DELETE FROM versions WHERE id = ?', [id]);
  store.run('INSERT OR IGNORE INTO erased_versions VALUES (?, ?)', [id, hash]);
}
