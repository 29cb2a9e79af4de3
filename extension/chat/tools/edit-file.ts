import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { codeBlock, escapeText, writeNotice } from '../notices';
import type { ParticipantTurn } from '../participant-turn';
import { resolveInWorkspace, type WorkspaceBounds } from './workspace-paths';
import type { Confirm } from './confirmations';
import type { AppliedEdit } from './edit-history';
import { parseInput, DECLINED, objectSchema, type Tool } from './tool';

const Edit = z.object({ path: z.string(), old_text: z.nullish(z.string()), new_text: z.string() });

export function editTool(
  { stream }: ParticipantTurn,
  bounds: WorkspaceBounds,
  confirm: Confirm,
  edits: AppliedEdit[],
): Tool {
  return {
    name: 'edit_file',
    description: 'Replace one passage of a file in the workspace, or create a file. The person confirms it first.',
    inputSchema: objectSchema(
      {
        path: ['string', 'Relative to the working folder, or absolute'],
        old_text: ['string', 'The exact passage, which must occur once. Leave it out to create a file'],
        new_text: ['string', 'What takes its place, or the whole of a new file'],
      },
      'path',
      'new_text',
    ),
    async run(input) {
      const { path, old_text: old, new_text: after } = parseInput(Edit, input);
      const before = old ?? '';
      const uri = vscode.Uri.file(await resolveInWorkspace(bounds, path));
      const document = existsSync(uri.fsPath) ? await vscode.workspace.openTextDocument(uri) : undefined;
      if (!document && before !== '') throw new Error(`${path} does not exist. Leave out old_text to create it.`);
      const diff = document ? diffIn(document, rangeOf(document, before), after) : diffOf('', after);

      const name = escapeText(vscode.workspace.asRelativePath(uri));
      const proposal = `${document ? 'Edit' : 'Create'} **${name}**?\n\n${codeBlock(diff, 'diff')}`;
      if (!(await confirm(proposal, 'Apply'))) return DECLINED;

      // The file may have changed while the user was deciding.
      await resolveInWorkspace(bounds, path);
      const current = document && (await vscode.workspace.openTextDocument(uri));
      const hadUnsavedWork = current?.isDirty === true;
      const textBefore = current?.getText();
      const edit = new vscode.WorkspaceEdit();
      if (current) edit.replace(uri, rangeOf(current, before), after);
      else edit.createFile(uri, { contents: Buffer.from(after) });
      if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`The editor could not change ${path}.`);
      const saved = !current?.isDirty || (!hadUnsavedWork && (await current.save()));
      edits.push({ uri, before: textBefore, after: (await vscode.workspace.openTextDocument(uri)).getText() });
      writeNotice(stream, `$(check) ${document ? 'Edited' : 'Created'} ${name}${saved ? '' : ', and left it unsaved'}`);
      return { output: saved ? 'Done.' : 'Done, but the file is unsaved, so commands see the old text.', ok: true };
    },
  };
}

function rangeOf(document: vscode.TextDocument, passage: string): vscode.Range {
  const text = document.getText();
  const wanted = passage.replace(/\r?\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
  if (wanted === '' && text !== '') throw new Error('The file exists. Give the passage to replace in old_text.');
  const start = text.indexOf(wanted);
  if (start === -1) throw new Error('old_text is not in the file. Read the file, and copy the passage exactly.');
  if (start !== text.lastIndexOf(wanted)) throw new Error('old_text occurs more than once. Give more of its lines.');
  return new vscode.Range(document.positionAt(start), document.positionAt(start + wanted.length));
}

/** Shows whole lines, though the passage may be part of one. */
function diffIn(document: vscode.TextDocument, { start, end }: vscode.Range, after: string): string {
  const head = document.lineAt(start).text.slice(0, start.character);
  const tail = document.lineAt(end).text.slice(end.character);
  return diffOf(head + document.getText(new vscode.Range(start, end)) + tail, head + after + tail);
}

/** Lines common to the start or end of both texts are shown as context. */
function diffOf(before: string, after: string): string {
  const linesOf = (text: string) => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));
  const [old, now] = [linesOf(before), linesOf(after)];
  const shortest = Math.min(old.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const marked = (mark: string, lines: string[]) => lines.map((line) => mark + line);
  return [
    ...marked(' ', old.slice(0, head)),
    ...marked('-', old.slice(head, old.length - tail)),
    ...marked('+', now.slice(head, now.length - tail)),
    ...marked(' ', old.slice(old.length - tail)),
  ].join('\n');
}
