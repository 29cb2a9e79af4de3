import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';
import { Forgotten } from '../notes/forgotten';
import { findNote } from '../notes/note-storage';
import { cleanName, cleanNoteText } from '../notes/note-text';
import { findRejected, makesRedundant, openName } from '../notes/repeats';
import { retire, type Carve } from '../notes/save-carve';
import { WaymarkError } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import { findSimilarNotes } from '../ranking/similar-notes';
import { carveInWorktree } from './carve-in-worktree';

const SIMILAR_NOTES = 8;

/**
 * Saves an agent's note, unless the person has had its statement forgotten or rejected. A statement that is already
 * filed keeps its one note, so the note that is returned may have another name.
 */
export async function rememberForAgent(memory: Memory, worktree: Worktree | undefined, carve: Carve): Promise<Note> {
  const { store } = memory;
  await memory.index.ready();
  const { body } = cleanNoteText(carve.body);
  const forgotten = new Forgotten(store);
  if (forgotten.includes({ body }) || forgotten.removeFrom(body) !== body)
    throw new WaymarkError('forbidden', 'The person had this forgotten, and only they can have it kept again.');
  const rejected = findRejected(store, body);
  if (rejected?.author === 'user')
    throw new WaymarkError(
      'forbidden',
      `The person rejected this as "${rejected.name}", and only they can restore it.`,
    );

  const name = openName(store, cleanName(carve.name), ({ author }) => author === 'user');
  const named = findNote(store, name);
  const others = findSimilarNotes([memory], body, SIMILAR_NOTES).hits.filter(({ id }) => id !== named?.id);
  const twin = others.find((other) => makesRedundant(body, other.body) && other.author !== 'user');
  if (named?.state === 'active') {
    const note = await carveInWorktree(memory, worktree, { ...carve, name }, 'agent');
    if (twin?.author === 'walker' && !twin.pinned) retire(store, twin, 'Another note says the same.', 'agent');
    return note;
  }
  const own = others.find((other) => other.author === 'user' && makesRedundant(other.body, body));
  const kept = own && findNote(store, own.name);
  return kept ?? carveInWorktree(memory, worktree, { ...carve, name: twin?.name ?? name }, 'agent');
}
