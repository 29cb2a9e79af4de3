import { inputName, readInputText } from '../../core/client-input';
import { worktreeOf } from '../../core/worktrees';
import { carveInWorktree } from '../../library/carve-in-worktree';
import { importClaudeMemory } from '../../library/import-claude-memory';
import { forget } from '../../library/forget';
import { importNoteFile } from '../../library/import-file';
import { exportNotes, listTargetNotes, showNote } from '../../library/read-notes';
import { stepNote, withUndoStores } from '../../library/undo';
import type { Memory } from '../../memory/memory';
import { acceptSuggestion, dismissSuggestion, pin, reject, restore } from '../../notes/save-carve';
import type { Direction } from '../../notes/undo';
import type { noteMethods } from '../../protocol/notes';
import type { Target } from '../../protocol/method-schema';
import { exportArchive, importArchive, parseArchive } from '../../sync/records/archive';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function noteHandlers(services: Services): HandlersOf<typeof noteMethods> {
  const { targets } = services;
  const withNote = <T>({ target, name }: { target: Target; name: string }, work: (memory: Memory) => T | Promise<T>) =>
    targets.requireExisting(target, `note named "${name}"`, work);
  const step = ({ target, name }: { target: Target; name: string }, direction: Direction) =>
    withUndoStores(services, target, `note named "${name}"`, (stores) => stepNote(stores, name, direction));

  return {
    'notes/remember': async ({ target, ...carve }) => {
      const worktree = await worktreeOf(services, target);
      return targets.write(target, (memory) => carveInWorktree(memory, worktree, carve));
    },
    'notes/list': ({ target, ...filter }) => listTargetNotes(services, target, filter),
    'notes/show': ({ target, name }) => showNote(services, target, name),
    'notes/forget': (params) =>
      services.sync.commands.afterErasing(
        params.target,
        withNote(params, (memory) => forget(services, params.target, memory, params.name)),
      ),
    'notes/reject': (params) => withNote(params, ({ store }) => reject(store, params.name, params.reason)),
    'notes/pin': (params) => withNote(params, ({ store }) => pin(store, params.name, params.pinned)),
    'notes/restore': (params) => withNote(params, ({ store }) => restore(store, params.name)),
    'notes/undo': (params) => step(params, 'undo'),
    'notes/redo': (params) => step(params, 'redo'),
    'notes/accept': (params) => withNote(params, ({ store }) => acceptSuggestion(store, params.name)),
    'notes/dismiss': (params) => withNote(params, ({ store }) => dismissSuggestion(store, params.name)),
    'notes/export': ({ target }) => targets.read(target, async (memory) => ({ notes: await exportNotes(memory) })),
    'notes/exportAll': ({ target }) => targets.read(target, async (memory) => ({ lines: await exportArchive(memory) })),
    'notes/import': async ({ target, input }) => {
      const text = await readInputText(input);
      const archive = await parseArchive(text, inputName(input));
      return archive
        ? targets.write(target, (memory) => importArchive(memory, archive))
        : importNoteFile(services, target, text, inputName(input));
    },
    'notes/importClaude': ({ target }, { client }) => importClaudeMemory(services, target, client.historyFolders),
  };
}
