import type { RestoredFile } from '../protocol/checkpoints';
import type { CheckpointRepository } from './repository';
import type { RestorePlan } from './restore-files';
import { parentsOf, type GitPath } from './run-git';
import { lstatWithin } from './scan-workspace';
import { byDepth } from './unrecorded-files';

export interface UnrestoredFile {
  path: GitPath;
  /** What was done to it after the checkpoint. */
  action: RestoredFile['action'];
}

/**
 * Finds what has changed since a checkpoint among the files that it leaves out. `written` are the files that agents'
 * tools wrote since then, which finds those deep in a large ignored folder too. They come first.
 */
export async function findUnrestored(
  repository: CheckpointRepository,
  { goal, present }: RestorePlan,
  written: readonly GitPath[],
): Promise<UnrestoredFile[]> {
  if (goal.only) return [];
  const lstat = lstatWithin(repository.root);
  const [then, now] = [await repository.manifest(goal), await repository.manifest(present)];
  const recorded = new Set((await repository.files(goal)).flatMap((path) => [path, ...parentsOf(path)]));
  const described = new Map(then.unrecorded?.filter(({ folder }) => !folder).map((file) => [file.path, file]));
  const [leftOutThen, leftOutNow] = [new Set(then.leftOut), new Set(now.leftOut)];
  const isAmong = (paths: Set<GitPath>, path: GitPath) => [...parentsOf(path), path].some((part) => paths.has(part));

  function actionOn(path: GitPath): UnrestoredFile['action'] | undefined {
    const [stat, known] = [lstat(path), described.get(path)];
    if (!isAmong(leftOutThen, path)) return stat && isAmong(leftOutNow, path) ? 'create' : undefined;
    // A folder that has gone is named in place of its files.
    if (!stat)
      return parentsOf(path).some((folder) => leftOutThen.has(folder) && !lstat(folder)) ? undefined : 'delete';
    if (known) return stat.size === known.size && stat.mtimeMs === known.mtimeMs ? undefined : 'change';
    return stat.isFile() && stat.mtimeMs >= (goal.atMs ?? Infinity) ? 'change' : undefined;
  }

  const others = [...described.keys(), ...then.leftOut, ...now.leftOut].sort(byDepth);
  return [...new Set([...written, ...others])].flatMap((path) => {
    const action = recorded.has(path) ? undefined : actionOn(path);
    return action ? { path, action } : [];
  });
}
