import type { ImportCounts, NoteContent } from '../protocol/notes';
import { inBatches } from '../store/batches';
import type { Store } from '../store/store';
import { Forgotten } from './forgotten';
import { isAhead } from '../system/clock';
import type { ImportedNote } from './import-format';
import { addVersion, ensureNote, findNote, noteById, versionsOf } from './note-storage';
import { setPinned, writePin } from './pins';
import { isForgottenId } from './tombstones';
import { handleOf } from './note-text';
import { eachInSlices } from '../system/time-slices';

/** Merges notes into a store by the version order. Importing the same file again changes nothing. */
export async function importNotes(store: Store, parsed: ImportedNote[]): Promise<ImportCounts> {
  // Of several undated lines with the same name, only the last counts.
  const lastUndated = new Map<string, ImportedNote>();
  await eachInSlices(parsed, (note) => note.dated || lastUndated.set(handleOf(note.name), note));
  const counts: ImportCounts = { created: 0, updated: 0, unchanged: 0, forgotten: 0 };
  let forgotten = new Forgotten(store);
  await inBatches(store, 'transact', parsed, (note, startsBatch) => {
    if (startsBatch) forgotten = forgotten.refreshed();
    if (note.dated || lastUndated.get(handleOf(note.name)) === note) counts[importNote(store, forgotten, note)]++;
  });
  return counts;
}

function importNote(
  store: Store,
  forgotten: Forgotten,
  note: ImportedNote,
): 'created' | 'updated' | 'unchanged' | 'forgotten' {
  const earlier = findNote(store, note.name);
  if (note.id !== undefined && isForgottenId(store, note.id)) return 'forgotten';
  const { body } = note.content;
  // The person may have written a forgotten note again.
  if (earlier?.body !== body && forgotten.includes({ body })) return 'forgotten';

  const idTaken = note.id !== undefined && store.count('SELECT count(*) FROM notes WHERE id = ?', [note.id]) > 0;
  const id = ensureNote(store, note.name, idTaken ? undefined : note.id);
  for (const version of note.versions) {
    const isStored = store.count('SELECT count(*) FROM versions WHERE id = ?', [version.id]) > 0;
    if (!isStored && !forgotten.includes({ body: version.body })) addVersion(store, id, version, version.id);
  }

  let current = earlier || note.versions.length > 0 ? noteById(store, id) : undefined;
  // A date in the future is not stored as it was given.
  const isSameDate = ({ date }: NoteContent) => date === note.content.date || isAhead(note.content.date);
  const comparable = current && (note.dated ? versionsOf(store, id).filter(isSameDate) : [current]);
  if (!comparable?.some((version) => sameContent(version, note.content))) {
    // A line dated before the current version gets no parent, so it competes by date and does not count as an edit.
    const parent = current && current.date <= note.content.date ? current.version : undefined;
    current = addVersion(store, id, { ...note.content, parent: note.dated ? parent : current?.version });
  }
  const pinChanged = note.pinned !== undefined && (earlier ? setPinned : writePin)(store, id, note.pinned);
  if (!earlier) return 'created';
  return earlier.version === current?.version && !pinChanged ? 'unchanged' : 'updated';
}

/** Cues and files are compared only when the imported line has them. */
function sameContent(stored: NoteContent, imported: NoteContent): boolean {
  return (
    (['body', 'description', 'kind', 'author', 'state'] as const).every((field) => stored[field] === imported[field]) &&
    (['cues', 'files'] as const).every(
      (field) => imported[field].length === 0 || String(stored[field]) === String(imported[field]),
    )
  );
}
