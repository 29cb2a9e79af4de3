import type { Author, NoteKind } from '../../sidecar/protocol/kinds';
import type { ShelvedNote } from './use-notes';

const active = (note: ShelvedNote) => note.state === 'active';

/** The library's shelves: each a name and the notes that it shows. */
export const SHOWS = {
  active: ['All', active],
  standing: ['Given at the start', (note) => note.standing === true],
  pinned: ['Pinned', (note) => active(note) && note.pinned],
  stale: ['Stale', (note) => active(note) && note.stale !== undefined],
  suggested: ['With a suggestion', (note) => note.suggested],
  user: ['User scope', (note) => active(note) && note.scope === 'user'],
  inactive: ['No longer recalled', (note) => !active(note)],
} satisfies Record<string, [string, (note: ShelvedNote) => boolean]>;

export interface Filters {
  show: keyof typeof SHOWS;
  kind: NoteKind | '';
  author: Author | '';
}

export const NO_FILTERS: Filters = { show: 'active', kind: '', author: '' };

export function filterNotes(notes: ShelvedNote[], { show, kind, author }: Filters): ShelvedNote[] {
  return notes.filter(
    (note) => SHOWS[show][1](note) && (!kind || note.kind === kind) && (!author || note.author === author),
  );
}
