import { eraseEverywhere } from '../../library/forget';
import type { Memory } from '../../memory/memory';
import { addVersion, findNote, listNotes, noteById } from '../../notes/note-storage';
import { cleanName, cleanNoteText, handleOf } from '../../notes/note-text';
import { WaymarkError } from '../../protocol/errors';
import type { SharedNote } from '../../protocol/sync';
import type { Store } from '../../store/store';
import { sha256 } from '../../system/ids';
import { scrub } from '../../text/scrub';
import type { TeamRecord } from './shares';

/**
 * Teammates' notes have a store of their own. Only recall reads it, so they are never walked, exported or synced on.
 */

/** Differs from the author's id for the note, which a copy in the project's store may also have. */
const localIdOf = (key: string) => sha256(`team ${key}`).slice(0, 32);

/** Saves or erases teammates' notes to match downloaded records. Returns how many changed. */
export function applyTeamRecords(team: Memory, records: TeamRecord[]): number {
  const { store } = team;
  const gone = records.flatMap(({ key, note }) => (note ? [] : (noteById(store, localIdOf(key)) ?? [])));
  erase(team, gone);
  return (
    gone.length +
    store.transact(
      () => records.filter(({ key, note }) => note && saveTeammateNote(store, localIdOf(key), note)).length,
    )
  );
}

export function sharedBody(store: Store, key: string): string | undefined {
  return noteById(store, localIdOf(key))?.body;
}

/** Erases the team store's copies of the user's own notes, which are recalled from the project's store. */
export function dropOwnCopies(team: Memory, keys: string[]): void {
  erase(
    team,
    keys.flatMap((key) => noteById(team.store, localIdOf(key)) ?? []),
  );
}

export function eraseTeammateNotes(team: Memory): void {
  erase(team, listNotes(team.store, true));
  team.store.run('DELETE FROM stream');
}

export function teammateNotes(store: Store): SharedNote[] {
  return listNotes(store).map(({ name, description, body, kind, date, sharedBy = '' }) => {
    return { name, description, body, kind, date, author: sharedBy, own: false, outdated: false };
  });
}

function erase(team: Memory, notes: { name: string }[]): void {
  if (notes.length > 0) team.store.erase(() => notes.forEach(({ name }) => eraseEverywhere(team, name)));
}

function saveTeammateNote(store: Store, id: string, given: NonNullable<TeamRecord['note']>): boolean {
  const clean = validate(given);
  const earlier = noteById(store, id);
  const { kind, date, hashes } = given;
  if (!clean || (earlier?.body === clean.body && earlier.date === date)) return false;
  const { author, name: own, ...wording } = clean;
  if (!earlier) {
    const plain = `${handleOf(author)}/${own}`;
    const name = findNote(store, plain) ? `${plain}-${id.slice(0, 6)}` : plain;
    store.run('INSERT INTO notes (id, name, handle, shared_by) VALUES (?, ?, ?, ?)', [
      id,
      name,
      handleOf(name),
      author,
    ]);
  }
  const content = { ...wording, kind, date, hashes, files: given.files.map(scrub), cues: '', sources: [] };
  addVersion(store, id, { ...content, author: 'user', state: 'active', parent: earlier?.version });
  return true;
}

/** A teammate's note is validated and scrubbed like an import. Returns undefined if it is invalid. */
function validate({ author, name, body, description }: NonNullable<TeamRecord['note']>) {
  try {
    return { author: cleanName(author), name: cleanName(name), ...cleanNoteText(body, description) };
  } catch (error) {
    if (error instanceof WaymarkError) return undefined;
    throw error;
  }
}
