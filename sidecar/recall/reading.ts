import { notesAboutFile } from '../notes/about-file';
import type { RecallRecord } from '../protocol/evidence';
import type { CheckedParams } from '../protocol/methods';
import type { Note } from '../protocol/notes';
import type { RecallServices } from '.';
import { logIdOf } from './recall-context';
import { worktreeOf } from '../core/worktrees';

export async function readLog(
  core: RecallServices,
  { target, conversation, foundOnly, limit }: CheckedParams<'recall/log'>,
): Promise<RecallRecord[]> {
  const id = await logIdOf(core, target);
  const wanted = ({ outcome, conversation: its }: RecallRecord) =>
    (!foundOnly || outcome === 'found') &&
    (!conversation || (its?.id === conversation.id && its.source === (conversation.source ?? its.source)));
  return id === '' ? [] : core.recallLogs.of(id).read(limit, wanted, conversation?.id);
}

export async function aboutFile(
  core: RecallServices,
  { target, file }: CheckedParams<'notes/aboutFile'>,
): Promise<Note[]> {
  const worktree = await worktreeOf(core, target);
  const path = worktree?.pathOf(file);
  if (!worktree || path === undefined) return [];
  return core.targets.read(target, (memory) =>
    Promise.all((memory ? notesAboutFile(memory.store, path) : []).map((note) => worktree.label(note))),
  );
}
