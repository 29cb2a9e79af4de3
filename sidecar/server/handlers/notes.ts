import { carveIn, withHashes } from '../../library/carve';
import { forget } from '../../library/forget';
import type { Memory } from '../../memory/memory';
import { acceptSuggestion, dismissSuggestion, pin, reject, undo } from '../../notes/carving';
import { parseNotes } from '../../notes/import-format';
import { importNotes } from '../../notes/importing';
import { findNote, listNotes, requireNote, withVersions } from '../../notes/notes';
import type { noteMethods } from '../../protocol/notes';
import type { Target } from '../../protocol/table';
import { archiveOf, importArchive, parseArchive } from '../../sync/records/archive';
import { claudeMemoryNotes } from '../../library/claude-memory';
import type { Services } from '../services';
import { labelled, worktreeOf } from '../../core/worktrees';
import { nameOf, textOf } from '../../core/client-input';
import type { HandlersOf } from './types';

export function noteHandlers(services: Services): HandlersOf<typeof noteMethods> {
  const { targets } = services;
  const about = <T>({ target, name }: { target: Target; name: string }, work: (memory: Memory) => T | Promise<T>) =>
    targets.existing(target, `note named "${name}"`, work);

  return {
    'notes/remember': async ({ target, ...carve }) => {
      const worktree = await worktreeOf(services, target);
      return targets.write(target, (memory) => carveIn(memory, worktree, carve));
    },
    'notes/list': ({ target, all, kind }) =>
      targets.read(target, async (memory) => {
        const notes = memory ? listNotes(memory.store, all).filter((note) => note.kind === (kind ?? note.kind)) : [];
        return { scope: target.scope ?? 'project', notes: await labelled(services, target, notes) };
      }),
    'notes/show': async ({ target, name }) => {
      const show = async ({ store }: Memory) => {
        const note = withVersions(store, requireNote(store, name));
        return (await labelled(services, target, [note]))[0] ?? note;
      };
      const ownHasIt = await targets.read(target, (own) => own && findNote(own.store, name));
      const teammates = await services.memories.useExisting(ownHasIt ? [] : await targets.team(target), ([team]) =>
        team && findNote(team.store, name) ? show(team) : undefined,
      );
      return teammates ?? about({ target, name }, show);
    },
    'notes/forget': (params) => about(params, (memory) => forget(memory, params.name)),
    'notes/reject': (params) => about(params, ({ store }) => reject(store, params.name, params.reason)),
    'notes/pin': (params) => about(params, ({ store }) => pin(store, params.name, params.pinned)),
    'notes/undo': (params) => about(params, ({ store }) => undo(store, params.name)),
    'notes/accept': (params) => about(params, ({ store }) => acceptSuggestion(store, params.name)),
    'notes/dismiss': (params) => about(params, ({ store }) => dismissSuggestion(store, params.name)),
    'notes/export': ({ target }) =>
      targets.read(target, (memory) => ({
        notes: memory ? listNotes(memory.store, true).map((note) => withVersions(memory.store, note)) : [],
      })),
    'notes/exportAll': ({ target }) => targets.read(target, async (memory) => ({ lines: await archiveOf(memory) })),
    'notes/import': async ({ target, input }) => {
      const text = await textOf(input);
      const archive = parseArchive(text, nameOf(input));
      if (archive) return targets.write(target, (memory) => importArchive(memory, archive));
      const notes = parseNotes(text, nameOf(input));
      const worktree = target.scope === 'user' ? undefined : await worktreeOf(services, target);
      return targets.write(target, ({ store }) =>
        importNotes(store, worktree ? withHashes(notes, worktree, target.db === undefined) : notes),
      );
    },
    'notes/importClaude': async ({ target }, { client }) => {
      const { notes, warnings } = await claudeMemoryNotes(services, await targets.place(target), client.historyFolders);
      return { ...(await targets.write(target, ({ store }) => importNotes(store, notes))), warnings };
    },
  };
}
