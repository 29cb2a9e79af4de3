import type { Core } from '../core/core';
import { withWorktreeLabels } from '../core/worktrees';
import type { Memory } from '../memory/memory';
import { findNote, listNotes, requireNote, withVersions } from '../notes/note-storage';
import type { NoteKind } from '../protocol/kinds';
import type { Note, NoteRecord } from '../protocol/notes';
import type { Scope, Target } from '../protocol/method-schema';
import type { Result } from '../protocol/methods';
import { possibleSteps, undoStores } from './undo';

/** The target's notes, labelled stale or unmerged for its worktree. `all` includes episodes, and notes that are not active. */
export function listTargetNotes(
  core: Core,
  target: Target,
  { all, kind }: { all?: boolean; kind?: NoteKind },
): Promise<{ scope: Scope; notes: Note[] }> {
  return core.targets.read(target, async (memory) => {
    const isWanted = (note: Note) => (kind ? note.kind === kind : all || note.kind !== 'episode');
    const notes = memory ? listNotes(memory.store, all).filter(isWanted) : [];
    return { scope: target.scope ?? 'project', notes: await withWorktreeLabels(core, target, notes) };
  });
}

/** A note with its versions. A teammate's note is shown only when the target has none of that name. */
export async function showNote(core: Core, target: Target, name: string): Promise<Result<'notes/show'>> {
  const { targets, memories } = core;
  async function readFrom({ store }: Memory) {
    const note = withVersions(store, requireNote(store, name));
    const steps = await targets.readAllScopes({ ...target, scope: undefined }, (both) =>
      possibleSteps(undoStores(store, both), note),
    );
    return { ...((await withWorktreeLabels(core, target, [note]))[0] ?? note), ...steps };
  }
  const ownNote = await targets.read(target, (own) => own && findNote(own.store, name));
  const teamNote = await memories.useExisting(ownNote ? [] : await targets.teamAddresses(target), ([team]) =>
    team && findNote(team.store, name) ? readFrom(team) : undefined,
  );
  return teamNote ?? targets.requireExisting(target, `note named "${name}"`, readFrom);
}

/** Every note, whatever its state, with its versions. */
export function exportNotes(memory: Memory | undefined): NoteRecord[] {
  return memory ? listNotes(memory.store, true).map((note) => withVersions(memory.store, note)) : [];
}
