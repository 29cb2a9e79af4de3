import type { Core } from '../core/core';
import { worktreeOf } from '../core/worktrees';
import { notesAboutFile } from '../notes/notes-about-file';
import type { CheckedParams } from '../protocol/methods';
import type { Note } from '../protocol/notes';

/** The notes about a file, marked with what is stale or unmerged in the target's worktree. */
export async function listNotesAboutFile(
  core: Core,
  { target, file }: CheckedParams<'notes/aboutFile'>,
): Promise<Note[]> {
  const worktree = await worktreeOf(core, target);
  const path = worktree?.pathOf(file);
  if (!worktree || path === undefined) return [];
  return core.targets.read(target, (memory) =>
    Promise.all((memory ? notesAboutFile(memory.store, path) : []).map((note) => worktree.label(note))),
  );
}
