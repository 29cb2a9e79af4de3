import type { LibraryNote } from '../../sidecar/protocol/library';
import type { LibraryDestination } from '../shared/messages';
import type { ListedNote } from './use-notes';

/** What the library hands to each of its tabs. */
export interface TabProps {
  /** The notes that belong in the tab, latest first. */
  notes: ListedNote[];
  destination?: LibraryDestination;
  open: (note: Pick<LibraryNote, 'name' | 'scope'>) => void;
  focusList: () => void;
}
