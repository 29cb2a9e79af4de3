import { WaymarkError } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';
import { newId } from '../system/ids';
import { addVersion, noteById, settle } from './notes';

/**
 * Takes the walker's notes out of recall in one step that can be undone, and gives those that it took. A note that has
 * changed or been pinned since it was chosen is left. The archiving version is dated just after the one that it
 * follows, so saying the thing again brings the note back.
 */
export function archive<C extends { note: Note; reason: string }>(store: Store, chosen: readonly C[]): C[] {
  const gc = newId();
  return store.transact(() =>
    chosen.filter(({ note, reason }) => {
      const now = noteById(store, note.id);
      if (now?.version !== note.version || now.pinned) return false;
      const id = newId();
      const date = new Date(Date.parse(now.date) + 1).toISOString();
      addVersion(store, now.id, { ...now, state: 'archived', reason, date, parent: now.version }, id);
      // It shares its parent's walk, so that undoing or redoing that walk takes both away.
      store.run(
        'UPDATE versions SET gc = ?, (walk, said) = (SELECT walk, said FROM versions WHERE id = ?) WHERE id = ?',
        [gc, now.version, id],
      );
      return true;
    }),
  );
}

/** Undoes the latest clean-up that still has a note archived, and gives the names that are back. */
export function undoArchiving(store: Store): string[] {
  const rows = store.all<{ id: string; name: string; gc: string }>(
    `SELECT notes.id, name, gc FROM notes JOIN versions ON versions.id = version WHERE gc IS NOT NULL ORDER BY gc DESC, handle`,
  );
  const latest = rows.filter(({ gc }) => gc === rows[0]?.gc);
  if (latest.length === 0)
    throw new WaymarkError('not-found', 'There is no clean-up to undo: "waymark gc" has nothing archived here.');
  store.transact(() => {
    store.run(
      `UPDATE versions SET withdrawn_by = 'undo', withdrawals = withdrawals + 1 WHERE gc = ? AND id IN (SELECT version FROM notes)`,
      [latest[0]?.gc],
    );
    for (const { id } of latest) settle(store, id);
  });
  return latest.map(({ name }) => name);
}
