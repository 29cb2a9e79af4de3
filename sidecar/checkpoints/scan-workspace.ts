import { accessSync, constants, existsSync, lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { WaymarkError } from '../protocol/errors';
import { MB } from '../protocol/limits';
import { git, diskPath, parentsOf, displayPath, splitPaths, type GitPath } from './run-git';
import { describeUnrecorded, type UnrecordedFile } from './unrecorded-files';
import { giveWay } from '../system/time-slices';

const FILES_BETWEEN_YIELDS = 500;
const USUAL_MODES = [0o644, 0o755];

export interface SizeLimits {
  fileMb: number;
  totalMb: number;
}

/** What a checkpoint records beyond its git tree. It is stored as a JSON blob. */
export interface Manifest {
  /** Files and whole folders that were there and were not recorded: ignored, too large, unreadable or not a file. */
  leftOut: GitPath[];
  /** Permissions other than 644 and 755, which are all that git records. */
  modes: [GitPath, number][];
  /** The files among `leftOut`, as far as they were looked at. Absent in a checkpoint from version 0.1.0. */
  unrecorded?: UnrecordedFile[];
}

export interface Workspace extends SizeLimits {
  root: string;
  /** Our private repository, which lets git apply `.gitignore` in a folder that is not a checkout. */
  gitDir: string;
  /** Never recorded, ignored or not. */
  excluded: GitPath[];
}

/** Files to record even if they are ignored. With `alone`, no other file is recorded. */
export interface ForcedPaths {
  paths: readonly GitPath[];
  alone?: boolean;
}

/** Finds the files that a checkpoint records. Nothing is written. */
export async function scanWorkspace(
  workspace: Workspace,
  forced: ForcedPaths,
): Promise<Manifest & { files: GitPath[] }> {
  const { root, gitDir, excluded, fileMb, totalMb } = workspace;
  const { wanted, ignored } = forced.alone ? { wanted: [], ignored: [] } : await listFiles(root, gitDir);
  const found = { files: [] as GitPath[], leftOut: [...ignored, ...excluded], modes: [] as Manifest['modes'] };
  const lstat = lstatWithin(root);
  let [bytes, seen] = [0, 0];

  const pending = new Set([...wanted, ...forced.paths]);
  for (const path of pending) {
    if (++seen % FILES_BETWEEN_YIELDS === 0) await giveWay();
    const stat = excluded.some((folder) => `${path}/`.startsWith(`${folder}/`)) ? undefined : lstat(path);
    if (!stat) continue;
    if (stat.isDirectory()) {
      // Git lists a submodule, or a repository inside another, as one entry.
      if (forced.alone || !existsSync(diskPath(root, `${path}/.git`))) continue;
      const inner = await listFiles(join(root, displayPath(path)), gitDir).catch(() => undefined);
      for (const file of inner?.wanted ?? []) pending.add(`${path}/${file}`);
      found.leftOut = found.leftOut.concat(inner?.ignored.map((file) => `${path}/${file}`) ?? path);
    } else if (stat.isSymbolicLink()) {
      found.files.push(path);
    } else if (stat.isFile() && stat.size <= fileMb * MB && canRead(diskPath(root, path))) {
      found.files.push(path);
      bytes += stat.size;
      const mode = stat.mode & 0o777;
      if (!USUAL_MODES.includes(mode) && process.platform !== 'win32') found.modes.push([path, mode]);
    } else {
      found.leftOut.push(path);
    }
    if (bytes > totalMb * MB) {
      const advice = 'Add its large folders to .gitignore, or raise checkpoints.totalMb.';
      throw new WaymarkError('no-checkpoint', `${root} holds over ${totalMb} MB, so it gets no checkpoint. ${advice}`, {
        action: 'change-setting',
        setting: 'checkpoints.totalMb',
      });
    }
  }
  const unlessExcluded = (path: GitPath) => (excluded.includes(path) ? undefined : lstat(path));
  return { ...found, unrecorded: describeUnrecorded(root, found.leftOut, unlessExcluded) };
}

async function listFiles(root: string, gitDir: string): Promise<{ wanted: GitPath[]; ignored: GitPath[] }> {
  const privateRepository = { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(gitDir, 'no-index') };
  const call = { cwd: root, env: existsSync(join(root, '.git')) ? {} : privateRepository };
  const listed = async (...flags: string[]) =>
    splitPaths(await git(['ls-files', '-z', '--others', '--exclude-standard', ...flags], call)).map((path) =>
      path.replace(/\/$/, ''),
    );
  const [wanted, ignored] = await Promise.all([listed('--cached'), listed('--ignored', '--directory')]);
  // Git also names a folder that is not ignored itself, when all that it holds is.
  const holders = new Set(ignored.flatMap(parentsOf));
  return { wanted, ignored: ignored.filter((path) => !holders.has(path)) };
}

/** Returns an `lstat` that also treats a path as absent if any of its parents is a symbolic link. */
export function lstatWithin(root: string): (path: GitPath) => Stats | undefined {
  const folders = new Map<GitPath, boolean>();
  function lstat(path: GitPath): Stats | undefined {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (parent !== '' && !folders.has(parent)) folders.set(parent, lstat(parent)?.isDirectory() ?? false);
    return folders.get(parent) === false ? undefined : lstatSync(diskPath(root, path), { throwIfNoEntry: false });
  }
  return lstat;
}

function canRead(file: Buffer): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
