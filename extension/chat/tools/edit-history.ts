import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { plural } from '../../../sidecar/wording/format';
import { notify } from '../../commands/dialogs';

const UNDO = 'waymark.chat.undoEdits';

/** A file's whole text around one edit. `before` is absent if the edit created it. */
export interface AppliedEdit {
  uri: vscode.Uri;
  before?: string;
  after: string;
}

/** Undoes the edits of an answer that has no checkpoint. They are held in memory, so they last as long as the window. */
export class EditHistory implements vscode.Disposable {
  private readonly byAnswer = new Map<unknown, AppliedEdit[]>();
  private readonly command = vscode.commands.registerCommand(UNDO, (id: unknown) => this.undo(id));

  undoCommand(edits: AppliedEdit[]): vscode.Command {
    const id = randomUUID();
    this.byAnswer.set(id, edits);
    return { command: UNDO, title: 'Undo Edits', arguments: [id] };
  }

  dispose(): void {
    this.command.dispose();
  }

  private async undo(id: unknown): Promise<void> {
    const edits = this.byAnswer.get(id);
    if (!edits) {
      notify('Those edits were made before the window was reloaded, so they cannot be undone here.');
      return;
    }
    const nameOf = ({ uri }: AppliedEdit) => vscode.workspace.asRelativePath(uri);
    const plan = await planUndo(edits);
    const ready = plan.filter(({ untouched }) => untouched);
    const detail = plan
      .map((file) => {
        const outcome = file.before === undefined ? 'will be deleted' : 'will change back';
        return `${nameOf(file)} ${file.untouched ? outcome : 'has changed since, and is left alone'}`;
      })
      .join('\n');
    const go = ready.length > 0 ? [`Undo ${plural(ready.length, 'File')}`] : [];
    const question =
      ready.length > 0 ? 'Undo this answer’s edits? Its commands are not undone.' : 'Nothing can be undone.';
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, ...go))) return;

    // A file may have changed while the person was deciding.
    for (const file of await planUndo(ready)) {
      if (!file.untouched || !(await revert(file))) notify(`${nameOf(file)} could not be changed back.`);
    }
  }
}

/** One entry for each file. It is `untouched` if nothing but these edits has changed it. */
async function planUndo(edits: readonly AppliedEdit[]): Promise<(AppliedEdit & { untouched: boolean })[]> {
  const files = new Map<string, AppliedEdit & { untouched: boolean }>();
  for (const edit of edits) {
    const earlier = files.get(edit.uri.fsPath);
    const untouched = !earlier || (earlier.untouched && earlier.after === edit.before);
    files.set(edit.uri.fsPath, { ...(earlier ?? edit), after: edit.after, untouched });
  }
  for (const [path, file] of files)
    file.untouched &&= existsSync(path) && (await vscode.workspace.openTextDocument(file.uri)).getText() === file.after;
  return [...files.values()];
}

async function revert({ uri, before, after }: AppliedEdit): Promise<boolean> {
  const document = await vscode.workspace.openTextDocument(uri);
  const leaveUnsaved = before === undefined || document.isDirty;
  const edit = new vscode.WorkspaceEdit();
  if (before === undefined) edit.deleteFile(uri);
  else edit.replace(uri, new vscode.Range(document.positionAt(0), document.positionAt(after.length)), before);
  return (await vscode.workspace.applyEdit(edit)) && (leaveUnsaved || !document.isDirty || document.save());
}
