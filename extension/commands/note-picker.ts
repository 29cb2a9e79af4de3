import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { failureOf, WaymarkError } from '../../sidecar/protocol/errors';
import type { LibraryNote } from '../../sidecar/protocol/library';
import type { NoteRef } from '../../webview/shared/messages';
import { KIND_ICONS } from '../../webview/shared/labels';
import { matchNotes, SEARCH_HITS } from '../../webview/shared/search';
import { coalesce } from '../coalesce';
import { plainLabel } from '../plain-text';
import type { WorkspaceHost } from '../workspace-host';
import { withFix } from '../../sidecar/wording/fixes';
import { requireTarget } from './registration';
import { answerOrCancel } from './dialogs';

const SHOWN_NOTES = 200;

const NoteArgument = z.object({
  name: z.string(),
  scope: z.optional(z.enum(['project', 'user'])),
  cwd: z.optional(z.string()),
});
const NotesArgument = z.object({ notes: z.array(NoteArgument) });

type Listed = Pick<LibraryNote, 'name' | 'description' | 'kind' | 'scope' | 'sharedBy'>;

export function noteItem<T extends Listed>(note: T): vscode.QuickPickItem & { note: T } {
  return {
    label: `$(${KIND_ICONS[note.kind]}) ${plainLabel(note.name)}`,
    description: [
      note.kind,
      note.scope === 'user' && 'user scope',
      note.sharedBy && `shared by ${plainLabel(note.sharedBy)}`,
    ]
      .filter(Boolean)
      .join(', '),
    detail: plainLabel(note.description),
    note,
  };
}

/** The notes that a command's argument names, as `{name}` or `{notes: [{name}]}`. With neither, the user picks one. */
export async function resolveNotes(
  host: WorkspaceHost,
  argument: unknown,
  title: string,
  among?: (note: LibraryNote) => boolean,
): Promise<NoteRef[]> {
  const one = NoteArgument.safeParse(argument).data;
  const named = one ? [one] : (NotesArgument.safeParse(argument).data?.notes ?? [await pickNote(host, title, among)]);
  return named.map(({ name, scope = 'project', cwd = requireTarget(host).cwd }) => ({ name, scope, cwd }));
}

export async function resolveNote(...question: Parameters<typeof resolveNotes>): Promise<NoteRef> {
  return answerOrCancel(resolveNotes(...question).then(([note]) => note));
}

/** For a command that only shows a note: the one that its argument names, or one that is in use, a teammate's too. */
export async function resolveNoteToShow(host: WorkspaceHost, argument: unknown, title: string): Promise<NoteRef> {
  const isNamed = NoteArgument.safeParse(argument).success || NotesArgument.safeParse(argument).success;
  return isNamed ? resolveNote(host, argument, title) : pickNote(host, title, undefined, true);
}

/** Searches as the user types. */
async function pickNote(
  host: WorkspaceHost,
  title: string,
  among = (note: LibraryNote) => note.state === 'active',
  team = false,
): Promise<NoteRef> {
  const target = requireTarget(host);
  const { notes: all = [] } = await host.request('library/list', { target, team });
  const notes = all.filter((note) => note.kind !== 'episode' && among(note));
  if (notes.length === 0) throw new WaymarkError('not-found', `${title}: there are no notes to choose from.`);

  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { note?: LibraryNote }>();
  const show = (found: LibraryNote[], otherwise: string) => {
    const items = found.slice(0, SHOWN_NOTES).map(noteItem);
    picker.items = (items.length > 0 ? items : [{ label: plainLabel(otherwise) }]).map((item) => ({
      ...item,
      alwaysShow: true,
    }));
  };
  const search = coalesce(async () => {
    const query = picker.value;
    picker.busy = true;
    try {
      const { results } = await host.request('recall/search', {
        target,
        queries: [query],
        limit: SEARCH_HITS,
        retriever: 'bm25',
      });
      show(matchNotes(notes, query, results[0]?.hits ?? []), 'No note matches');
    } catch (error) {
      const { message, fix } = failureOf(error);
      show([], `The search failed. ${withFix(message, fix)}`);
    }
    picker.busy = false;
  });

  picker.title = title;
  picker.placeholder = 'Words, a question or a symptom';
  show(notes, '');
  picker.onDidChangeValue(search);
  const chosen = new Promise<LibraryNote | undefined>((resolve) => {
    picker.onDidAccept(() => picker.activeItems[0]?.note && resolve(picker.activeItems[0].note));
    picker.onDidHide(() => resolve(undefined));
  });
  picker.show();
  const { name, scope } = await answerOrCancel(chosen.finally(() => picker.dispose()));
  return { name, scope, cwd: target.cwd };
}
