import { existedAt } from '../projects/folder-identity';
import type { CheckpointRepository, FileDifference, WorkspaceSnapshot } from './repository';
import { displayPath, parentsOf, type GitPath } from './run-git';
import { lstatWithin } from './scan-workspace';
import { contentOf, entriesOf, marksOf, wordsIn, type UnrecordedFile } from './unrecorded-files';

/** A file whose content was there before the checkpoint, but is not in it. `from` is where it was, if that is known. */
export interface OnlyCopy {
  path: GitPath;
  from?: GitPath;
}

/**
 * Finds the changes that would destroy something which the restore cannot put back: an ignored file that was moved,
 * copied or pasted into a recorded one and is gone from where it was, or an older file that was moved in.
 */
export async function findOnlyCopies(
  repository: CheckpointRepository,
  goal: WorkspaceSnapshot & { atMs?: number },
  present: WorkspaceSnapshot,
  changes: readonly FileDifference[],
): Promise<OnlyCopy[]> {
  const { root } = repository;
  const lstat = lstatWithin(root);
  const { unrecorded = [] } = await repository.manifest(goal);
  const lost = unrecorded.filter((file) => !file.folder && isLost(root, file));
  const copiedFolders = findCopiedFolders(root, unrecorded, changes);
  const { atMs = 0 } = goal;
  const recorded = await repository.recordedElsewhere(goal, present);
  const copies: OnlyCopy[] = [];

  for (const { path, after } of changes) {
    const stat = lstat(path);
    if (!stat?.isFile() || stat.size === 0 || recorded.exactly.has(path)) continue;
    const marks = marksOf(lost.length > 0 ? wordsIn(contentOf(root, path)) : []);
    let source = lost.find((file) => (file.marks.length > 0 ? holds(marks, file.marks) : file.size === stat.size));
    if (source && after && source.marks.length > 0) {
      // What the checkpoint's own version of the file says survives the restore.
      const before = new Set(marksOf(wordsIn(await repository.content(goal, displayPath(path)))));
      if (!source.marks.some((mark) => marks.includes(mark) && !before.has(mark))) source = undefined;
    }
    // A move updates a change time, which also shows that the file system's clock is not simply behind ours.
    const wasMoved = [path, ...parentsOf(path)].some((part) => (lstat(part)?.ctimeMs ?? 0) >= atMs);
    const isOlder = after ? stat.mtimeMs < atMs : existedAt(stat) < atMs && !recorded.edited.has(path);
    source ??= after ? undefined : parentsOf(path).flatMap((parent) => copiedFolders.get(parent) ?? [])[0];
    if (source) copies.push({ path, from: source.path });
    else if (isOlder && wasMoved) copies.push({ path });
  }
  return copies;
}

/** The folders that have half the entries of a large ignored folder that has gone, each with that folder. */
function findCopiedFolders(root: string, unrecorded: readonly UnrecordedFile[], changes: readonly FileDifference[]) {
  const copied = new Map<GitPath, UnrecordedFile>();
  const gone = unrecorded.filter(({ folder, path }) => folder && entriesOf(root, path).length === 0);
  for (const parent of new Set(gone.length > 0 ? changes.flatMap(({ path }) => parentsOf(path)) : [])) {
    const entries = new Set(marksOf(entriesOf(root, parent)));
    const source = gone.find(({ marks }) => marks.filter((mark) => entries.has(mark)).length * 2 >= marks.length);
    if (source) copied.set(parent, source);
  }
  return copied;
}

/** Whether a file has gone, or no longer says most of what it did. */
function isLost(root: string, { path, size, mtimeMs, marks }: UnrecordedFile): boolean {
  const stat = lstatWithin(root)(path);
  if (!stat?.isFile()) return true;
  if (stat.size === size && stat.mtimeMs === mtimeMs) return false;
  if (marks.length === 0 || stat.size > 2 * size) return stat.size < size;
  const present = new Set(marksOf(wordsIn(contentOf(root, path))));
  return marks.filter((mark) => present.has(mark)).length * 2 <= marks.length;
}

/** Whether a file has half of a source's words, or half of its own are the source's. */
function holds(file: readonly string[], source: readonly string[]): boolean {
  const shared = source.filter((mark) => file.includes(mark)).length;
  return shared > 0 && shared * 2 >= Math.min(file.length, source.length);
}
