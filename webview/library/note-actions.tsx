import type { LibraryNote } from '../../sidecar/protocol/library';
import { run } from '../extension-api';
import { IconButton } from '../components/controls';
import type { ViewCommand } from '../shared/messages';

type ActionableNote = Pick<LibraryNote, 'name' | 'scope' | 'state' | 'pinned' | 'suggested' | 'sharedBy'> & {
  canRedo?: boolean;
};

const active = (note: ActionableNote) => note.state === 'active';

const ACTIONS: [command: ViewCommand, icon: string, label: string, applies: (note: ActionableNote) => boolean][] = [
  ['waymark.pinNotes', 'pin', 'Pin', (note) => active(note) && !note.pinned],
  ['waymark.unpinNotes', 'pinned', 'Unpin', (note) => note.pinned],
  ['waymark.acceptSuggestions', 'check', 'Accept Suggestion', (note) => note.suggested],
  ['waymark.moveToUserScope', 'account', 'Move to User Scope', (note) => active(note) && note.scope === 'project'],
  ['waymark.undoNotes', 'discard', 'Undo Last Change', () => true],
  ['waymark.redoNotes', 'redo', 'Redo', (note) => note.canRedo === true],
  ['waymark.restoreNotes', 'history', 'Restore', (note) => !active(note)],
  ['waymark.rejectNotes', 'circle-slash', 'Reject', active],
  ['waymark.forgetNotes', 'trash', 'Forget', () => true],
];

/** Only its author can change a teammate's note. */
const isOwn = ({ sharedBy }: ActionableNote) => sharedBy === undefined;

export async function actOn(command: ViewCommand, notes: ActionableNote[], cwd: string): Promise<boolean> {
  const own = notes.filter(isOwn).map(({ name, scope }) => ({ name, scope, cwd }));
  return own.length > 0 && run(command, { notes: own });
}

interface ActionsProps {
  notes: ActionableNote[];
  cwd: string;
  without?: ViewCommand[];
  onDone: (command: ViewCommand) => void;
}

/** A button for each action that applies to any of the notes. It acts on those alone. */
export function NoteActions({ notes, cwd, without = [], onDone }: ActionsProps) {
  return (
    <>
      {ACTIONS.filter(([command, , , applies]) => !without.includes(command) && notes.filter(isOwn).some(applies)).map(
        ([command, icon, label, applies]) => (
          <IconButton
            // Pin turns into Unpin in place, and keeps the focus.
            key={command === 'waymark.unpinNotes' && notes.length === 1 ? 'waymark.pinNotes' : command}
            {...{ icon, label }}
            onPress={async () => (await actOn(command, notes.filter(applies), cwd)) && onDone(command)}
          />
        ),
      )}
    </>
  );
}
