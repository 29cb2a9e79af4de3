import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { plural } from '../../sidecar/wording/format';
import { requireTarget, type Commands, type ExtensionParts } from './registration';
import { askText, confirm, validateRequired, notify } from './dialogs';
import { resolveNote, resolveNoteToShow } from './note-picker';

const NAME_WORDS = 5;
const NAME_CHARS = 120;
const SourceArgument = z.object({ conversation: z.string() });
const FileArgument = z.object({ file: z.string() });

export function noteCommands({ host, memoryView }: ExtensionParts): Commands {
  return {
    search: async () => memoryView.showInLibrary({ note: await resolveNoteToShow(host, undefined, 'Search memory') }),
    showNote: async (argument) =>
      memoryView.showInLibrary({ note: await resolveNoteToShow(host, argument, 'Show a note') }),
    editNote: async (argument) =>
      memoryView.showInLibrary({ note: await resolveNote(host, argument, 'Edit a note'), edit: true }),

    showEpisodes: (argument) =>
      memoryView.showInLibrary({ tab: 'episodes', file: FileArgument.safeParse(argument).data?.file }),

    async showSuggestions() {
      const target = requireTarget(host);
      const { notes = [] } = await host.request('library/list', { target });
      const [first, ...others] = notes.filter(({ suggested }) => suggested);
      const only = others.length === 0 && first && { name: first.name, scope: first.scope, cwd: target.cwd };
      await memoryView.showInLibrary(only ? { note: only } : { show: 'suggested' });
    },

    async remember() {
      const target = requireTarget(host);
      const title = 'Remember';
      const body = await askText(title, 'What should be remembered? Use a sentence that stands alone.');
      const words = body.toLowerCase().match(/[\p{L}\p{N}]{3,20}/gu) ?? [];
      const name = await askText(title, 'A short name for it', {
        value: words.slice(0, NAME_WORDS).join('-'),
        validateInput: (text) =>
          text.length > NAME_CHARS ? `Keep it to ${NAME_CHARS} characters.` : validateRequired(text),
      });
      const earlier = await host.request('notes/show', { target, name }).catch((error: unknown) => {
        if (error instanceof WaymarkError && error.code === 'not-found') return undefined;
        throw error;
      });
      if (earlier)
        await confirm(
          `Replace "${earlier.name}"?`,
          `It now says: ${earlier.description}\n\nThat version is kept.`,
          'Replace',
        );
      const note = await host.request('notes/remember', { target, name, body });
      notify(`Remembered "${note.name}".`, {
        label: 'Show',
        command: 'waymark.showNote',
        argument: { name: note.name, ...target },
      });
    },

    async showSource(argument) {
      const { name, ...target } = await resolveNote(host, argument, 'Go to the turn that a note came from');
      const conversation = SourceArgument.safeParse(argument).data?.conversation;
      const source = await host.request('library/source', { target, name, conversation });
      await vscode.commands.executeCommand('waymark.openConversation', { ...source, cwd: target.cwd, preview: true });
    },

    async importClaudeNotes() {
      const { created, updated, unchanged, warnings } = await host.request('notes/importClaude', {
        target: requireTarget(host),
      });
      notify(
        [
          `Claude Code’s own notes: ${plural(created, 'note')} new, ${updated} updated, ${unchanged} unchanged.`,
          ...warnings,
        ].join(' '),
      );
    },
  };
}
