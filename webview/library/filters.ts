import type { Author, NoteKind } from '../../sidecar/protocol/kinds';
import type { ListedNote } from './use-notes';

const active = (note: ListedNote) => note.state === 'active';

/** The options of the library's first filter: a label and a predicate each. */
export const SHOW_FILTERS = {
  active: ['In use', active],
  all: ['All', () => true],
  standing: ['Given at the start', (note) => note.standing === true],
  pinned: ['Pinned', (note) => active(note) && note.pinned],
  stale: ['Stale', (note) => active(note) && note.stale !== undefined],
  suggested: ['With a suggestion', (note) => note.suggested],
  user: ['User scope', (note) => active(note) && note.scope === 'user'],
  rejected: ['Rejected', (note) => note.state === 'rejected'],
  inactive: ['No longer recalled', (note) => !active(note)],
} satisfies Record<string, [string, (note: ListedNote) => boolean]>;

export interface Filters {
  show: keyof typeof SHOW_FILTERS;
  kind: NoteKind | '';
  author: Author | 'teammate' | '';
}

export const NO_FILTERS: Filters = { show: 'active', kind: '', author: '' };

const authorOf = ({ author, sharedBy }: ListedNote) => (sharedBy === undefined ? author : 'teammate');

export function filterNotes(notes: ListedNote[], { show, kind, author }: Filters): ListedNote[] {
  return notes.filter(
    (note) => SHOW_FILTERS[show][1](note) && (!kind || note.kind === kind) && (!author || authorOf(note) === author),
  );
}
