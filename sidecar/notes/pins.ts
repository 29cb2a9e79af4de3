/** Pins, and this machine's record of their changes, which undo reads. */

import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';

export interface PinChange {
  number: number;
  /** 1 for a pin, 0 for an unpin. */
  pinned: number;
  undone: number;
  /** The note's current version when the change was last made or undone. */
  version: string;
}

/** Returns whether the pin changed. The change is not recorded, so use it for a pin that comes with a new note. */
export function writePin(store: Store, id: string, pinned: boolean): boolean {
  return (
    store.run('UPDATE notes SET pinned = ?1, repins = repins + 1 WHERE id = ?2 AND pinned != ?1', [pinned, id]) > 0
  );
}

/** Pins or unpins a note as a change that can be undone. Returns whether the pin changed. */
export function setPinned(store: Store, id: string, pinned: boolean): boolean {
  return store.transact(() => {
    const changed = writePin(store, id, pinned);
    if (changed) recordPinChange(store, id);
    return changed;
  });
}

/** Records that a note's pin has just become what it is. Changes that were undone can no longer be redone. */
export function recordPinChange(store: Store, id: string): void {
  store.run('DELETE FROM pin_changes WHERE note = ? AND undone', [id]);
  store.run(
    `INSERT INTO pin_changes SELECT id, (SELECT count(*) FROM pin_changes WHERE note = ?1), pinned, 0, version
     FROM notes WHERE id = ?1 AND version IS NOT NULL`,
    [id],
  );
}

/** Oldest first. */
export function pinChangesOf(store: Store, id: string): PinChange[] {
  return store.all('SELECT number, pinned, undone, version FROM pin_changes WHERE note = ? ORDER BY number', [id]);
}

export function replayPinChange(store: Store, note: Note, { number, pinned }: PinChange, undo: boolean): void {
  store.transact(() => {
    writePin(store, note.id, Boolean(pinned) !== undo);
    const sql = 'UPDATE pin_changes SET undone = ?, version = ? WHERE note = ? AND number = ?';
    store.run(sql, [undo, note.version, note.id, number]);
  });
}
