import * as vscode from 'vscode';
import type { BulkActionResult, LibraryAction, LibraryNote } from '../../sidecar/protocol/library';
import { formatCount, plural } from '../../sidecar/wording/format';
import { describeStep } from '../../sidecar/wording/note-changes';
import type { NoteRef } from '../../webview/shared/messages';
import { withLead } from '../../webview/shared/fixes';
import type { Commands, ExtensionParts } from './registration';
import { answerOrCancel, confirm, notifyProblem, notify } from './dialogs';
import { resolveNotes } from './note-picker';

const LISTED_NAMES = 3;
const DONE_LABELS = {
  pin: 'Pinned',
  unpin: 'Unpinned',
  restore: 'Restored',
  accept: 'Accepted the suggestion for',
  dismiss: 'Dismissed the suggestion for',
  reject: 'Rejected',
  move: 'User scope now holds',
};
const STEPS = {
  undo: { many: 'Undid the last change to', label: 'Redo', command: 'waymark.redoNotes' },
  redo: { many: 'Redid a change to', label: 'Undo', command: 'waymark.undoNotes' },
};

const countOrName = (names: string[]) => (names.length === 1 ? `"${names.join()}"` : plural(names.length, 'note'));
const namesOf = (notes: NoteRef[]) => notes.map(({ name }) => name);

function abbreviateNames(names: string[]): string {
  const rest = names.length - LISTED_NAMES;
  return `${names
    .slice(0, LISTED_NAMES)
    .map((name) => `"${name}"`)
    .join(', ')}${rest > 0 ? ` and ${formatCount(rest)} more` : ''}`;
}

/** Commands that act on one note or many. Each returns true if it changed any. */
export function noteActionCommands({ host }: ExtensionParts): Commands {
  /** One call for each store that the notes are in. */
  async function act(action: LibraryAction, notes: NoteRef[], reason?: string): Promise<BulkActionResult> {
    const results: BulkActionResult[] = [];
    const stores = new Map(notes.map(({ cwd, scope }) => [`${scope}:${cwd}`, { cwd, scope }]));
    for (const target of stores.values()) {
      const names = namesOf(notes.filter(({ cwd, scope }) => cwd === target.cwd && scope === target.scope));
      const progress = { location: { viewId: 'waymark.library' } };
      results.push(
        await vscode.window.withProgress(progress, () =>
          host.request('library/act', { target, action, names, reason }),
        ),
      );
    }
    const refused = results.flatMap((result) => result.refused);
    if (refused[0]) {
      notifyProblem(withLead(`${countOrName(refused.map(({ name }) => name))} did not change.`, refused[0]));
    }
    // Each result also covers user scope, so two may name the same server.
    const pending = new Map(results.flatMap((result) => result.pending ?? []).map((one) => [one.message, one]));
    for (const erasure of pending.values()) notifyProblem(erasure);
    return {
      refused,
      changes: results.flatMap(({ changes = [] }) => changes),
      done: results.flatMap(({ done }) => done),
      stillIn: results.flatMap(({ stillIn }) => stillIn),
    };
  }

  /**
   * A view shows the change itself, so this notifies only when run from the palette, with no argument. A rejected note
   * leaves the list, so that always gets a notification, with the way back.
   */
  async function change(action: keyof typeof DONE_LABELS, notes: NoteRef[], argument: unknown, reason?: string) {
    const { done } = await act(action, notes, reason);
    const changed = notes.filter(({ name }) => done.includes(name));
    const undo =
      action === 'reject' ? { label: 'Undo', command: 'waymark.undoNotes', argument: { notes: changed } } : undefined;
    if (done.length > 0 && (argument === undefined || undo))
      notify(`${DONE_LABELS[action]} ${countOrName(done)}.`, undo);
    return done.length > 0;
  }

  /** Always says what it did, since the change may not be the one in view, and offers the way back. */
  const stepCommand = (direction: 'undo' | 'redo', title: string) => async (argument: unknown) => {
    const notes = await resolveNotes(host, argument, title, () => true);
    const { done, changes: [only, ...others] = [] } = await act(direction, notes);
    if (!only) return false;
    const { many, ...back } = STEPS[direction];
    notify(others.length === 0 ? describeStep(direction, only, done.join()) : `${many} ${countOrName(done)}.`, {
      ...back,
      argument: { notes: notes.filter(({ name }) => done.includes(name)) },
    });
    return true;
  };

  const simpleCommand =
    (action: keyof typeof DONE_LABELS, title: string, among?: (note: LibraryNote) => boolean) =>
    async (argument: unknown) =>
      change(action, await resolveNotes(host, argument, title, among), argument);

  return {
    pinNotes: simpleCommand('pin', 'Pin a note', ({ pinned, state }) => !pinned && state === 'active'),
    unpinNotes: simpleCommand('unpin', 'Unpin a note', ({ pinned }) => pinned),
    undoNotes: stepCommand('undo', 'Undo the last change to a note'),
    redoNotes: stepCommand('redo', 'Redo a change to a note'),
    restoreNotes: simpleCommand('restore', 'Restore a note', ({ state }) => state !== 'active'),
    acceptSuggestions: simpleCommand('accept', 'Accept a suggestion', ({ suggested }) => suggested),
    dismissSuggestions: simpleCommand('dismiss', 'Dismiss a suggestion', ({ suggested }) => suggested),

    async rejectNotes(argument) {
      const notes = await resolveNotes(host, argument, 'Reject a note');
      const prompt = 'Why? You may leave this empty. A rejected note is not recalled, and stays in the record.';
      const reason = await answerOrCancel(
        vscode.window.showInputBox({ title: `Reject ${countOrName(namesOf(notes))}`, prompt }),
      );
      return change('reject', notes, argument, reason.trim() || undefined);
    },

    async moveToUserScope(argument) {
      const notes = await resolveNotes(
        host,
        argument,
        'Move a note to user scope',
        ({ scope, state }) => scope === 'project' && state === 'active',
      );
      await confirm(
        `Move ${countOrName(namesOf(notes))} to user scope?`,
        'Notes in user scope are recalled in every project that has memory on.',
        'Move',
      );
      return change('move', notes, argument);
    },

    async forgetNotes(argument) {
      const notes = await resolveNotes(host, argument, 'Forget a note', () => true);
      const detail = 'Every version is erased from disk, and the walker will not bring it back. This cannot be undone.';
      await confirm(`Forget ${countOrName(namesOf(notes))} for good?`, detail, 'Forget');
      const { done, stillIn } = await act('forget', notes);
      const rest = ` The words still stand in ${abbreviateNames(stillIn)}. A conversation can be deleted in the History view.`;
      const history = { label: 'Show History', command: 'waymark.showHistory' };
      if (stillIn.length > 0) notify(`Forgot ${countOrName(done)}.${rest}`, history);
      else if (done.length > 0) notify(`Forgot ${countOrName(done)}.`);
      return done.length > 0;
    },
  };
}
