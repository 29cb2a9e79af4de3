import { chmodSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { onDisk, parentsOf, type GitPath } from './git';
import type { Difference, Repository, Snapshot } from './repository';
import { looker, type Workspace } from './survey';

export interface Goal extends Snapshot {
  /** When set, no other file is changed. An undo names the files that its restore changed. */
  only?: GitPath[];
}

export interface Plan {
  goal: Goal;
  /** The workspace's current state, including every file that the plan changes. */
  present: Snapshot;
  changes: Difference[];
  blocked: GitPath[];
}

/** Plans a restore. It overwrites and deletes only files that `present` holds, so all of it can be undone. */
export async function planRestore(
  repository: Repository,
  limits: Omit<Workspace, 'root' | 'gitDir'>,
  goal: Goal,
): Promise<Plan> {
  // A file that has become ignored since the checkpoint is still restored.
  const named = goal.only ? { paths: goal.only, alone: true } : { paths: await repository.files(goal) };
  const present = await repository.snapshot(limits, named);
  const only = goal.only && new Set(goal.only);
  const leftOut = new Set((await repository.manifest(goal)).leftOut);
  const wasLeftOut = (path: GitPath) => [...parentsOf(path), path].some((part) => leftOut.has(part));
  const wanted = (await repository.compare(present, goal)).filter(({ path, after }) =>
    only ? only.has(path) : after || !wasLeftOut(path),
  );

  const deleted = new Set(wanted.flatMap(({ path, after }) => (after ? [] : path)));
  const isFree = freeAfter(repository.root, deleted);
  const blocked = new Set(wanted.flatMap(({ path, before }) => (before || isFree(path) ? [] : path)));
  return { goal, present, changes: wanted.filter(({ path }) => !blocked.has(path)), blocked: [...blocked] };
}

/** Returns a test of whether a file can be created, once `deleted` are gone, without overwriting anything. */
function freeAfter(root: string, deleted: ReadonlySet<GitPath>): (path: GitPath) => boolean {
  const lstat = looker(root);
  const willBeEmpty = (path: GitPath): boolean =>
    lstat(path)?.isDirectory()
      ? readdirSync(onDisk(root, path), 'latin1').every((name) => willBeEmpty(`${path}/${name}`))
      : !lstat(path) || deleted.has(path) || isRenamedInCase(path);
  const lowered = new Set([...deleted].map((path) => path.toLowerCase()));
  // On a case-insensitive file system, the path may lead to a file that is being deleted under another spelling.
  const isRenamedInCase = (path: GitPath) =>
    lowered.has(path.toLowerCase()) &&
    [...deleted].some((other) => other.toLowerCase() === path.toLowerCase() && lstat(other)?.ino === lstat(path)?.ino);
  return (path) => parentsOf(path).every((parent) => lstat(parent)?.isDirectory() || willBeEmpty(parent)) && willBeEmpty(path);
}

export async function applyRestore(repository: Repository, { goal, changes }: Plan): Promise<void> {
  const { root } = repository;
  const deleted = changes.flatMap(({ path, after }) => (after ? [] : path));
  const written = changes.flatMap(({ path, after }) => (after ? path : []));
  for (const path of deleted) rmSync(onDisk(root, path), { force: true });
  await repository.checkOut(goal, written);

  const modes = new Map((await repository.manifest(goal)).modes);
  const lstat = looker(root);
  for (const path of written) {
    const stat = lstat(path);
    // Git applies this process's umask, which may differ from the user's.
    if (stat?.isFile()) chmodSync(onDisk(root, path), modes.get(path) ?? (stat.mode & 0o100 ? 0o755 : 0o644));
  }
  const innermostFirst = [...new Set(deleted.flatMap(parentsOf))].sort((a, b) => b.length - a.length);
  for (const folder of innermostFirst) {
    if (lstat(folder)?.isDirectory() && readdirSync(onDisk(root, folder)).length === 0) rmdirSync(onDisk(root, folder));
  }
}
