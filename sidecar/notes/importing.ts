import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Imported, NoteContent } from '../protocol/notes';
import type { Store } from '../store/store';
import type { ImportedNote } from './import-format';
import { addVersion, ensureNote, findNote, noteById, setPinned, versionsOf } from './notes';
import { isForgottenId, isForgottenName } from './tombstones';
import { handleOf } from './wording';

const NOTES_PER_TRANSACTION = 500;

/** Merges notes into a store by the version order. Importing the same file again changes nothing. */
export async function importNotes(store: Store, given: ImportedNote[]): Promise<Imported> {
  // Of several undated lines with one name, the last is the note.
  const last = new Map(given.flatMap((note) => (note.dated ? [] : [[handleOf(note.name), note]])));
  const notes = given.filter((note) => note.dated || last.get(handleOf(note.name)) === note);
  const counts: Imported = { created: 0, updated: 0, unchanged: 0, forgotten: 0 };
  for (let start = 0; start < notes.length; start += NOTES_PER_TRANSACTION) {
    store.transact(() => {
      for (const note of notes.slice(start, start + NOTES_PER_TRANSACTION)) counts[importNote(store, note)]++;
    });
    await yieldTurn();
  }
  return counts;
}

function importNote(store: Store, note: ImportedNote): 'created' | 'updated' | 'unchanged' | 'forgotten' {
  const earlier = findNote(store, note.name);
  if (note.id !== undefined && isForgottenId(store, note.id)) return 'forgotten';
  if (!earlier && isForgottenName(store, note.name)) return 'forgotten';

  const idTaken = note.id !== undefined && store.count('SELECT count(*) FROM notes WHERE id = ?', [note.id]) > 0;
  const id = ensureNote(store, note.name, idTaken ? undefined : note.id);
  for (const version of note.versions) {
    const known = store.count('SELECT count(*) FROM versions WHERE id = ?', [version.id]) > 0;
    if (!known) addVersion(store, id, version, version.id);
  }

  let current = earlier || note.versions.length > 0 ? noteById(store, id) : undefined;
  const known =
    current && (note.dated ? versionsOf(store, id).filter(({ date }) => date === note.content.date) : [current]);
  if (!known?.some((version) => sameContent(version, note.content))) {
    // A line dated before the current version is a rival to it, which the date decides, and not an edit of it.
    const parent = current && current.date <= note.content.date ? current.version : undefined;
    current = addVersion(store, id, { ...note.content, parent: note.dated ? parent : current?.version });
  }
  const repinned = note.pinned !== undefined && setPinned(store, id, note.pinned);
  if (!earlier) return 'created';
  return earlier.version === current?.version && !repinned ? 'unchanged' : 'updated';
}

/** Cues and files that a line leaves out are no difference. */
function sameContent(stored: NoteContent, given: NoteContent): boolean {
  return (
    (['body', 'description', 'kind', 'author', 'state'] as const).every((field) => stored[field] === given[field]) &&
    (['cues', 'files'] as const).every(
      (field) => given[field].length === 0 || String(stored[field]) === String(given[field]),
    )
  );
}
