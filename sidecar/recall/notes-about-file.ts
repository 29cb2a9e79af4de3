import type { Core } from '../core/core';
import { worktreeOf } from '../core/worktrees';
import { notesAboutFile } from '../notes/notes-about-file';
import type { CheckedParams, Result } from '../protocol/methods';

/** The notes and the episodes about a file, latest first, marked with what is stale or unmerged in the target's worktree. */
export async function listNotesAboutFile(
  core: Core,
  { target, file }: CheckedParams<'notes/aboutFile'>,
): Promise<Result<'notes/aboutFile'>> {
  const worktree = await worktreeOf(core, target);
  const path = worktree?.pathOf(file);
  if (!worktree || path === undefined) return { notes: [], episodes: [] };
  const all = await core.targets.read(target, (memory) =>
    Promise.all((memory ? notesAboutFile(memory.store, path) : []).map((note) => worktree.label(note))),
  );
  return {
    notes: all.filter(({ kind }) => kind !== 'episode'),
    episodes: all.filter(({ kind }) => kind === 'episode'),
  };
}
