/**
 * A note that is moved to user scope leaves its versions, cues, files and sources in the project, retired. The two
 * halves are linked by their name and words. No transaction spans stores, so the half that becomes active is always
 * written first: a crash leaves the note in both scopes, never in neither.
 */

import { findNote, requireNote, versionsOf } from '../notes/note-storage';
import { sameWords } from '../notes/note-text';
import { writePin } from '../notes/pins';
import { remember } from '../notes/save-carve';
import { MOVED } from '../notes/undo';
import { WaymarkError } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';

export function copyToUserScope(user: Store, { name, body, description, kind, pinned }: Note): Note {
  const existing = findNote(user, name);
  if (existing?.state === 'active' && !sameWords(existing.body, body))
    throw new WaymarkError('forbidden', `User scope has another note named "${name}". Edit or forget that one first.`);
  return user.transact(() => {
    const { id } = remember(user, { name, body, description, kind });
    if (pinned || existing?.state !== 'active') writePin(user, id, pinned);
    return requireNote(user, name);
  });
}

/** Whether the notes of one name in a project and in user scope are the two halves of a move. */
export function isMovedNote(project: Store, user: Store, name: string): boolean {
  const [left, copy] = [findNote(project, name), findNote(user, name)];
  if (!left || !copy || (left.reason !== MOVED.user && copy.reason !== MOVED.project)) return false;
  const copies = versionsOf(user, copy.id);
  return versionsOf(project, left.id).some(
    ({ body, reason }) => reason === MOVED.user && copies.some((version) => sameWords(version.body, body)),
  );
}
