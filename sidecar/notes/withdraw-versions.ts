/** Hides and restores the versions that a walk filed, for redoing a walk and undoing a run. Nothing is deleted. */

import type { Store } from '../store/store';
import { refreshCurrentVersion } from './note-storage';

const FROM_MESSAGES = 'said IN (SELECT value FROM json_each(?)) AND withdrawn_by IS NULL';

/** The ids of the walker's versions that came from these messages. */
export function versionsFrom(store: Store, messageKeys: string[]): Set<string> {
  const rows = store.all<{ id: string }>(`SELECT id FROM versions WHERE ${FROM_MESSAGES}`, [
    JSON.stringify(messageKeys),
  ]);
  return new Set(rows.map(({ id }) => id));
}

/** Hides versions that a redo is about to replace. Undoing `run` restores them. */
export function withdrawVersions(store: Store, ids: Set<string>, run: string): void {
  setWithdrawn(store, run, 'id IN (SELECT value FROM json_each(?))', JSON.stringify([...ids]));
}

/**
 * Withdraws the versions that a run filed and restores those that it withdrew. Returns the ids of the notes affected.
 */
export function undoVersionsOfRun(store: Store, run: string): string[] {
  const withdrawn = setWithdrawn(store, 'undo', 'walk IN (SELECT id FROM walks WHERE run = ?)', run);
  return [...withdrawn, ...setWithdrawn(store, null, 'withdrawn_by = ?', run)];
}

function setWithdrawn(store: Store, by: string | null, where: string, param: string): string[] {
  const rows = store.all<{ note: string }>(`SELECT DISTINCT note FROM versions WHERE ${where}`, [param]);
  store.run(`UPDATE versions SET withdrawn_by = ?, withdrawals = withdrawals + 1 WHERE ${where}`, [by, param]);
  for (const { note } of rows) refreshCurrentVersion(store, note);
  return rows.map(({ note }) => note);
}

const EPISODES_FROM = `kind = 'episode' AND said IN (SELECT key FROM messages WHERE conversation = ?)`;

/** An episode retells its conversation, so it is hidden for as long as that is private. */
export function setEpisodesHidden(store: Store, conversation: string, hidden: boolean): void {
  const where = `${EPISODES_FROM} AND withdrawn_by ${hidden ? 'IS NULL' : "= 'private'"}`;
  store.transact(() => setWithdrawn(store, hidden ? 'private' : null, where, conversation));
}
