import { chmodSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { findOnlyCopies, type OnlyCopy } from './only-copies';
import { diskPath, parentsOf, type GitPath } from './run-git';
import type { FileDifference, CheckpointRepository, WorkspaceSnapshot } from './repository';
import { lstatWithin, type Workspace } from './scan-workspace';

export interface RestoreGoal extends WorkspaceSnapshot {
  /** When set, no other file is changed. An undo names the files that its restore changed. */
  only?: GitPath[];
  /** When the checkpoint was taken. */
  atMs?: number;
}

export interface RestorePlan {
  goal: RestoreGoal;
  /** The workspace's current state, including every file that the plan changes. */
  present: WorkspaceSnapshot;
  changes: FileDifference[];
  blocked: GitPath[];
  kept: OnlyCopy[];
}

/** Plans a restore. It overwrites and deletes only files that `present` holds, so all of it can be undone. */
export async function planRestore(
  repository: CheckpointRepository,
  limits: Omit<Workspace, 'root' | 'gitDir'>,
  goal: RestoreGoal,
): Promise<RestorePlan> {
  // A file that has become ignored since the checkpoint is still restored.
  const forced = goal.only ? { paths: goal.only, alone: true } : { paths: await repository.files(goal) };
  const present = await repository.snapshot(limits, forced);
  const only = goal.only && new Set(goal.only);
  const leftOut = new Set((await repository.manifest(goal)).leftOut);
  const wasLeftOut = (path: GitPath) => [...parentsOf(path), path].some((part) => leftOut.has(part));
  const differences = (await repository.compare(present, goal)).filter(({ path, after }) =>
    only ? only.has(path) : after || !wasLeftOut(path),
  );
  const kept = only
    ? []
    : await findOnlyCopies(
        repository,
        goal,
        present,
        differences.filter(({ before }) => before),
      );
  const keptPaths = new Set(kept.map(({ path }) => path));
  const wanted = differences.filter(({ path }) => !keptPaths.has(path));

  const deleted = new Set(wanted.flatMap(({ path, after }) => (after ? [] : path)));
  const isFree = canCreateAfterDeleting(repository.root, deleted);
  const blocked = new Set(wanted.flatMap(({ path, before }) => (before || isFree(path) ? [] : path)));
  return { goal, present, changes: wanted.filter(({ path }) => !blocked.has(path)), blocked: [...blocked], kept };
}

/** Returns a test of whether a file can be created, once `deleted` are gone, without overwriting anything. */
function canCreateAfterDeleting(root: string, deleted: ReadonlySet<GitPath>): (path: GitPath) => boolean {
  const lstat = lstatWithin(root);
  const willBeEmpty = (path: GitPath): boolean =>
    lstat(path)?.isDirectory()
      ? readdirSync(diskPath(root, path), 'latin1').every((name) => willBeEmpty(`${path}/${name}`))
      : !lstat(path) || deleted.has(path) || isRenamedInCase(path);
  const lowered = new Set([...deleted].map((path) => path.toLowerCase()));
  // On a case-insensitive file system, the path may lead to a file that is being deleted under another spelling.
  const isRenamedInCase = (path: GitPath) =>
    lowered.has(path.toLowerCase()) &&
    [...deleted].some((other) => other.toLowerCase() === path.toLowerCase() && lstat(other)?.ino === lstat(path)?.ino);
  return (path) =>
    parentsOf(path).every((parent) => lstat(parent)?.isDirectory() || willBeEmpty(parent)) && willBeEmpty(path);
}

export async function applyRestore(repository: CheckpointRepository, { goal, changes }: RestorePlan): Promise<void> {
  const { root } = repository;
  const deleted = changes.flatMap(({ path, after }) => (after ? [] : path));
  const written = changes.flatMap(({ path, after }) => (after ? path : []));
  for (const path of deleted) rmSync(diskPath(root, path), { force: true });
  await repository.checkOut(goal, written);

  const modes = new Map((await repository.manifest(goal)).modes);
  const lstat = lstatWithin(root);
  for (const path of written) {
    const stat = lstat(path);
    // Git applies this process's umask, which may differ from the user's.
    if (stat?.isFile()) chmodSync(diskPath(root, path), modes.get(path) ?? (stat.mode & 0o100 ? 0o755 : 0o644));
  }
  const innermostFirst = [...new Set(deleted.flatMap(parentsOf))].sort((a, b) => b.length - a.length);
  for (const folder of innermostFirst) {
    if (lstat(folder)?.isDirectory() && readdirSync(diskPath(root, folder)).length === 0)
      rmdirSync(diskPath(root, folder));
  }
}
