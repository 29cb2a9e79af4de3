/** Saves what the person or their agent does to a note on purpose. The versions added here outrank the walker's. */

import { WaymarkError } from '../protocol/errors';
import type { Author, NoteKind } from '../protocol/kinds';
import type { RepositoryState, Note, NoteContent, Version } from '../protocol/notes';
import type { Store } from '../store/store';
import { PRIVATE } from '../text/private-text';
import { scrub } from '../text/scrub';
import { addVersion, ensureNote, findNote, requireNote, versionsOf } from './note-storage';
import { setPinned } from './pins';
import { cleanName, cleanNoteText } from './note-text';

export interface Carve extends RepositoryState {
  name: string;
  body: string;
  description?: string;
  kind?: NoteKind;
  /** Repository-relative paths. Defaults to the files of the version that it replaces. */
  files?: string[];
}

export type CarveAuthor = Exclude<Author, 'walker'>;

function assertMayChange(author: CarveAuthor, note?: Note): void {
  if (author !== 'agent' || note?.author !== 'user') return;
  throw new WaymarkError(
    'forbidden',
    `"${note.name}" is the person's own note, and only they can change it. Tell them, or use another name.`,
  );
}

const nowIso = () => new Date().toISOString();

/** Creates a note, or adds a version to the note of that name. */
export function remember(store: Store, carve: Carve, author: CarveAuthor = 'user'): Note {
  const name = cleanName(carve.name);
  const wording = cleanNoteText(carve.body, carve.description);
  if (wording.body === PRIVATE) {
    throw new WaymarkError('bad-input', 'All of this text is in <private> tags, so none of it can be remembered.');
  }
  return store.transact(() => {
    const earlier = findNote(store, name);
    assertMayChange(author, earlier);
    // Another kind or other files say afresh when the note applies.
    const keepsScope =
      (carve.kind ?? earlier?.kind) === earlier?.kind &&
      (carve.files ?? earlier?.files)?.join() === earlier?.files.join();
    return addVersion(store, ensureNote(store, name), {
      ...wording,
      kind: carve.kind ?? earlier?.kind ?? 'fact',
      author,
      date: nowIso(),
      cues: earlier?.cues ?? '',
      files: carve.files ?? earlier?.files ?? [],
      applies: keepsScope ? earlier?.applies : undefined,
      hashes: carve.files ? carve.hashes : earlier?.hashes,
      branch: carve.branch,
      commit: carve.commit,
      sources: earlier?.sources ?? [],
      state: 'active',
      parent: earlier?.version,
    });
  });
}

/** Takes a note out of recall, and keeps it on record. */
export function reject(store: Store, name: string, reason?: string, author: CarveAuthor = 'user'): Note {
  const note = requireNote(store, name);
  assertMayChange(author, note);
  const rejected = { state: 'rejected' as const, reason: reason && scrub(reason), date: nowIso() };
  return addVersion(store, note.id, { ...note, ...rejected, author, parent: note.version });
}

/** Takes a note out of recall because it is held elsewhere. */
export function retire(store: Store, note: Note, reason: string, author: CarveAuthor = 'user'): Note {
  return addVersion(store, note.id, {
    ...note,
    state: 'retired',
    reason,
    author,
    date: nowIso(),
    parent: note.version,
  });
}

/** Puts a rejected, retired or archived note back into recall, as the person's word of today. */
export function restore(store: Store, name: string): Note {
  const note = requireNote(store, name);
  if (note.state === 'active')
    throw new WaymarkError('bad-input', `"${note.name}" is already recalled.`, { action: 'list-notes', all: true });
  return saveAsUser(store, note, { ...note, state: 'active', reason: undefined, date: nowIso() });
}

export function pin(store: Store, name: string, pinned: boolean): Note {
  const note = requireNote(store, name);
  setPinned(store, note.id, pinned);
  return { ...note, pinned };
}

export function acceptSuggestion(store: Store, name: string): Note {
  const note = requireNote(store, name);
  return saveAsUser(store, note, requireSuggestion(store, note));
}

/** Keeps the carve as it is, and ends any dispute. */
export function dismissSuggestion(store: Store, name: string): Note {
  const note = requireNote(store, name);
  requireSuggestion(store, note);
  return saveAsUser(store, note, note);
}

function requireSuggestion(store: Store, note: Note): Version {
  const suggestion = versionsOf(store, note.id).find(({ id }) => id === note.suggestion);
  if (suggestion) return suggestion;
  throw new WaymarkError('not-found', `The walker has no suggestion for "${note.name}".`);
}

export function saveAsUser(store: Store, note: Note, content: NoteContent): Note {
  return addVersion(store, note.id, {
    ...content,
    author: 'user',
    parent: note.version,
    restores: undefined,
    conflicts: false,
  });
}
