import * as vscode from 'vscode';
import type { Note } from '../sidecar/protocol/notes';
import { plural } from '../sidecar/wording/format';
import { staleWarning } from '../webview/shared/labels';
import { registerCommands } from './commands/registration';
import { answerOrCancel, notify } from './commands/dialogs';
import { noteItem } from './commands/note-picker';
import { markdownCommandLink, plainMarkdown } from './plain-text';
import type { WorkspaceHost } from './workspace-host';

const HOVER_NOTES = 5;
const HOVER_CHARS = 600;
const WAIT_MS = 5000;
const FILES = { scheme: 'file' };

/** A lens on a file's first line counts the notes about it. A hover there, or on a name that one uses, shows them. */
export function registerFileNotes(host: WorkspaceHost): void {
  const changed = new vscode.EventEmitter<void>();
  const isEnabled = (uri: vscode.Uri) => vscode.workspace.getConfiguration('waymark', uri).get('showFileNotes', true);
  let renderedRevision = host.revision;

  async function notesAbout(uri: vscode.Uri): Promise<Note[]> {
    const target = vscode.workspace.getWorkspaceFolder(uri) && host.target(uri);
    if (!target) return [];
    return (await host.request('notes/aboutFile', { target, file: uri.fsPath }, AbortSignal.timeout(WAIT_MS))).notes;
  }
  /** For the lens and the hover: empty where memory is off, and on a failure, which the status bar reports. */
  const notesToShow = async ({ uri }: vscode.TextDocument) =>
    isEnabled(uri) && host.isOn(uri) ? notesAbout(uri).catch(() => []) : [];
  const refOf = ({ name }: Note, uri: vscode.Uri) => ({ name, cwd: host.target(uri)?.cwd });

  registerCommands(host, {
    async showFileNotes(argument) {
      const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
      const items = (uri ? await notesAbout(uri) : []).map((note) => noteItem({ ...note, scope: 'project' }));
      if (!uri || items.length === 0) {
        notify(uri ? 'No note is about this file.' : 'Open a file first.');
        return;
      }
      const pick = () => vscode.window.showQuickPick(items, { title: 'Notes about this file', matchOnDetail: true });
      const { note } = (items.length === 1 ? items[0] : undefined) ?? (await answerOrCancel(pick()));
      await vscode.commands.executeCommand('waymark.showNote', refOf(note, uri));
    },
  });

  host.context.subscriptions.push(
    changed,
    host.onStatus(() => {
      if (renderedRevision !== host.revision) changed.fire();
      renderedRevision = host.revision;
    }),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('waymark') && changed.fire()),
    vscode.languages.registerCodeLensProvider(FILES, {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document) {
        const notes = await notesToShow(document);
        const stale = notes.filter((note) => note.stale).length;
        const title = `$(bookmark)\u00a0${plural(notes.length, 'note')} about this file${stale > 0 ? `, ${stale} stale` : ''}`;
        const command = { title, command: 'waymark.showFileNotes', arguments: [document.uri] };
        return notes.length > 0 ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command)] : [];
      },
    }),
    vscode.languages.registerHoverProvider(FILES, {
      async provideHover(document, position) {
        const range = document.getWordRangeAtPosition(position);
        const word = range ? document.getText(range) : '';
        if (position.line > 0 && !looksLikeCode(word)) return undefined;
        const notes = (await notesToShow(document)).filter(
          ({ body }) => position.line === 0 || body.split(/[^\p{L}\p{N}_$]+/u).includes(word),
        );
        const cards = notes.slice(0, HOVER_NOTES).map((note) => hoverCard(note, refOf(note, document.uri)));
        return cards.length > 0 ? new vscode.Hover(cards) : undefined;
      },
    }),
  );
}

/** True for identifiers such as `retryDelay` and `MAX_ROWS`. A plain word would match too many notes. */
function looksLikeCode(word: string): boolean {
  return /\p{Ll}\p{Lu}|_|^\p{Lu}{4,}$/u.test(word);
}

function hoverCard(note: Note, ref: object): vscode.MarkdownString {
  const link = markdownCommandLink(plainMarkdown(note.name), 'Show this note', 'waymark.showNote', ref);
  const body = note.body.length > HOVER_CHARS ? `${note.body.slice(0, HOVER_CHARS)}…` : note.body;
  const card = new vscode.MarkdownString(
    [
      `${link} · ${note.kind}, ${note.date.slice(0, 10)}`,
      plainMarkdown(body),
      ...(note.stale ? [`*${plainMarkdown(staleWarning(note.stale))}*`] : []),
    ].join('\n\n'),
  );
  card.isTrusted = { enabledCommands: ['waymark.showNote'] };
  return card;
}
