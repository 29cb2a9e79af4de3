import { WaymarkError } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';
import { newId } from '../system/ids';
import { addVersion, noteById, refreshCurrentVersion } from './note-storage';

/**
 * Archives notes as one clean-up that can be undone, and returns those that it archived. It skips a note that was
 * changed or pinned after it was chosen. The archived version is dated 1 ms after its parent, so any later statement
 * brings the note back.
 */
export function archiveNotes<C extends { note: Note; reason: string }>(store: Store, chosen: readonly C[]): C[] {
  const cleanUpId = newId();
  return store.transact(() =>
    chosen.filter(({ note, reason }) => {
      const current = noteById(store, note.id);
      if (current?.version !== note.version || current.pinned) return false;
      const id = newId();
      const date = new Date(Date.parse(current.date) + 1).toISOString();
      addVersion(store, current.id, { ...current, state: 'archived', reason, date, parent: current.version }, id);
      // The version takes its parent's walk, so that undoing or redoing that walk withdraws both.
      store.run(
        'UPDATE versions SET gc = ?, (walk, said) = (SELECT walk, said FROM versions WHERE id = ?) WHERE id = ?',
        [cleanUpId, current.version, id],
      );
      return true;
    }),
  );
}

/** Undoes the latest clean-up that still has an archived note, and returns the names of the restored notes. */
export function undoArchiving(store: Store): string[] {
  const rows = store.all<{ id: string; name: string; gc: string }>(
    `SELECT notes.id, name, gc FROM notes JOIN versions ON versions.id = version WHERE gc IS NOT NULL ORDER BY gc DESC, handle`,
  );
  const latest = rows.filter(({ gc }) => gc === rows[0]?.gc);
  if (latest.length === 0)
    throw new WaymarkError('not-found', 'There is no clean-up to undo: no note is archived here.');
  store.transact(() => {
    store.run(
      `UPDATE versions SET withdrawn_by = 'undo', withdrawals = withdrawals + 1 WHERE gc = ? AND id IN (SELECT version FROM notes)`,
      [latest[0]?.gc],
    );
    for (const { id } of latest) refreshCurrentVersion(store, id);
  });
  return latest.map(({ name }) => name);
}
