import type { Core } from '../core/core';
import { withWorktreeLabels } from '../core/worktrees';
import type { Memory } from '../memory/memory';
import { eachNote, findNote, listInSlices, noteById, requireNote, withVersions } from '../notes/note-storage';
import type { NoteKind } from '../protocol/kinds';
import type { Note, NoteRecord } from '../protocol/notes';
import type { Scope, Target } from '../protocol/method-schema';
import type { Result } from '../protocol/methods';
import { possibleSteps, undoStores } from './undo';
import { eachInSlices } from '../system/time-slices';

/** The target's notes, labelled stale or unmerged for its worktree. `all` includes episodes, and notes that are not active. */
export function listTargetNotes(
  core: Core,
  target: Target,
  { all, kind }: { all?: boolean; kind?: NoteKind },
): Promise<{ scope: Scope; notes: Note[] }> {
  return core.targets.read(target, async (memory) => {
    const isWanted = (note: Note) =>
      (all === true || note.state === 'active') &&
      (kind ? note.kind === kind : all === true || note.kind !== 'episode');
    const notes = memory ? await listInSlices(memory.store, isWanted) : [];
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
export async function exportNotes(memory: Memory | undefined): Promise<NoteRecord[]> {
  if (!memory) return [];
  const { store } = memory;
  const records: NoteRecord[] = [];
  await eachInSlices(eachNote(store), ({ id }) => {
    // It is read again, so that it agrees with its versions.
    const note = noteById(store, id);
    if (note) records.push(withVersions(store, note));
  });
  return records;
}
