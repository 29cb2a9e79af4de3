import * as vscode from 'vscode';
import type { Result } from '../sidecar/protocol/methods';
import type { Note } from '../sidecar/protocol/notes';
import { isDeadEnd, parseEpisode } from '../sidecar/text/episode-text';
import { plural } from '../sidecar/wording/format';
import { describeOutcome, staleWarning } from '../webview/shared/labels';
import { registerCommands } from './commands/registration';
import { answerOrCancel, notify } from './commands/dialogs';
import { noteItem } from './commands/note-picker';
import { markdownCommandLink, plainMarkdown } from './plain-text';
import type { WorkspaceHost } from './workspace-host';
import { shorten } from '../sidecar/text/shorten';

const HOVER_NOTES = 5;
const HOVER_EPISODES = 3;
const HOVER_CHARS = 600;
const WAIT_MS = 5000;
const NOTHING: Result<'notes/aboutFile'> = { notes: [], episodes: [] };
const FILES = { scheme: 'file' };

/**
 * Lenses on a file's first line count the notes and the episodes about it. A hover there shows both, and one on a name
 * shows the notes that use it.
 */
export function registerFileNotes(host: WorkspaceHost): void {
  const changed = new vscode.EventEmitter<void>();
  const isEnabled = (uri: vscode.Uri) => vscode.workspace.getConfiguration('waymark', uri).get('showFileNotes', true);
  let renderedRevision = host.revision;

  async function notesAbout(uri: vscode.Uri) {
    const target = vscode.workspace.getWorkspaceFolder(uri) && host.target(uri);
    if (!target) return NOTHING;
    return host.request('notes/aboutFile', { target, file: uri.fsPath }, AbortSignal.timeout(WAIT_MS));
  }
  /** For the lens and the hover: empty where memory is off, and on a failure, which the status bar reports. */
  const notesToShow = async ({ uri }: vscode.TextDocument) =>
    isEnabled(uri) && host.isOn(uri) ? notesAbout(uri).catch(() => NOTHING) : NOTHING;
  const refOf = ({ name }: Note, uri: vscode.Uri) => ({ name, cwd: host.target(uri)?.cwd });

  registerCommands(host, {
    async showFileNotes(argument) {
      const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
      const items = (uri ? await notesAbout(uri) : NOTHING).notes.map((note) =>
        noteItem({ ...note, scope: 'project' }),
      );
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
        const { notes, episodes } = await notesToShow(document);
        const stale = notes.filter((note) => note.stale).length;
        const title = `$(bookmark)\u00a0${plural(notes.length, 'note')} about this file${stale > 0 ? `, ${stale} stale` : ''}`;
        const deadEnds = episodes.filter(endedBadly).length;
        const work = `$(history)\u00a0${plural(episodes.length, 'episode')}${deadEnds > 0 ? `, ${plural(deadEnds, 'dead end')}` : ''}`;
        const lens = (title: string, command: string, argument: unknown) =>
          new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command, arguments: [argument] });
        return [
          ...(notes.length > 0 ? [lens(title, 'waymark.showFileNotes', document.uri)] : []),
          ...(episodes.length > 0 ? [lens(work, 'waymark.showEpisodes', { file: document.uri.fsPath })] : []),
        ];
      },
    }),
    vscode.languages.registerHoverProvider(FILES, {
      async provideHover(document, position) {
        const range = document.getWordRangeAtPosition(position);
        const word = range ? document.getText(range) : '';
        if (position.line > 0 && !looksLikeCode(word)) return undefined;
        const { notes: all, episodes } = await notesToShow(document);
        const notes = all.filter(({ body }) => position.line === 0 || body.split(/[^\p{L}\p{N}_$]+/u).includes(word));
        const cards = notes.slice(0, HOVER_NOTES).map((note) => hoverCard(note, refOf(note, document.uri)));
        if (position.line === 0 && episodes.length > 0)
          cards.push(pastWorkCard(episodes, document.uri, (episode) => refOf(episode, document.uri)));
        return cards.length > 0 ? new vscode.Hover(cards) : undefined;
      },
    }),
  );
}

/** True for identifiers such as `retryDelay` and `MAX_ROWS`. A plain word would match too many notes. */
function looksLikeCode(word: string): boolean {
  return /\p{Ll}\p{Lu}|_|^\p{Lu}{4,}$/u.test(word);
}

const endedBadly = ({ body }: Note) => isDeadEnd(parseEpisode(body)?.outcome);

/** The latest episodes, a line each, and a link to the rest. */
function pastWorkCard(episodes: Note[], uri: vscode.Uri, refOf: (episode: Note) => object): vscode.MarkdownString {
  const lines = episodes.slice(0, HOVER_EPISODES).map((note) => {
    const link = markdownCommandLink(plainMarkdown(note.description), 'Show it', 'waymark.showNote', refOf(note));
    const { outcome, evidence = '' } = parseEpisode(note.body) ?? {};
    const ending = outcome ? ` · ${describeOutcome(outcome)}` : '';
    const reason = isDeadEnd(outcome) && evidence ? `  \n  ${plainMarkdown(evidence)}` : '';
    return `- ${link} · ${note.date.slice(0, 10)}${ending}${reason}`;
  });
  const all = markdownCommandLink(`All ${episodes.length}`, 'Show them', 'waymark.showEpisodes', { file: uri.fsPath });
  const heading = `**Past work on this file**${episodes.length > HOVER_EPISODES ? ` · ${all}` : ''}`;
  const card = new vscode.MarkdownString(`${heading}\n\n${lines.join('\n')}`);
  card.isTrusted = { enabledCommands: ['waymark.showNote', 'waymark.showEpisodes'] };
  return card;
}

function hoverCard(note: Note, ref: object): vscode.MarkdownString {
  const link = markdownCommandLink(plainMarkdown(note.name), 'Show this note', 'waymark.showNote', ref);
  const body = shorten(note.body, HOVER_CHARS);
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
