import type { Scope } from '../protocol/method-schema';
import type { NoteChange } from '../protocol/notes';

const CHANGES: Record<NoteChange, string> = {
  edit: 'the edit of',
  update: 'the walker’s update of',
  pin: 'the pinning of',
  unpin: 'the unpinning of',
  reject: 'the rejection of',
  restore: 'the restoring of',
  retire: 'the retiring of',
  archive: 'the archiving of',
  accept: 'accepting the suggestion for',
  dismiss: 'dismissing the suggestion for',
  move: 'the move to user scope of',
};

/** What an undo or a redo did, as a sentence. */
export function describeStep(direction: 'undo' | 'redo', change: NoteChange, name: string): string {
  return `${direction === 'undo' ? 'Undid' : 'Redid'} ${CHANGES[change]} "${name}".`;
}

export function describeNamesake(scope: Scope): string {
  return `${scope === 'user' ? 'User scope' : 'This project'} has another note of that name, which is still recalled.`;
}
