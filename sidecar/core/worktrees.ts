import { resolve } from 'node:path';
import { Worktree } from '../memory/worktree';
import { canonical } from '../projects/places';
import type { Note } from '../protocol/notes';
import type { Target } from '../protocol/method-schema';
import { isFolder } from '../system/files';
import type { Core } from './core';

/** The worktree that a request is made from. A project given by name uses its own folder, if that still exists. */
export async function worktreeOf({ targets }: Pick<Core, 'targets'>, target: Target): Promise<Worktree | undefined> {
  const place = await targets.place(target);
  const named = resolve(target.cwd, target.db === undefined ? (target.project ?? '') : '');
  const folder = [named, place.folder].find(isFolder);
  return folder === undefined ? undefined : new Worktree(canonical(folder), place.folder || undefined);
}

/** Adds `stale` and `unmerged` to notes, as they apply in the target's worktree. */
export async function withWorktreeLabels<N extends Note>(
  core: Pick<Core, 'targets'>,
  target: Target,
  notes: N[],
): Promise<N[]> {
  const worktree = target.scope === 'user' || notes.length === 0 ? undefined : await worktreeOf(core, target);
  return worktree ? worktree.labelAll(notes) : notes;
}
