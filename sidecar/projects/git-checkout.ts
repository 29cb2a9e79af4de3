import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ifPresent, namesIn, readIfPresent, statIfPresent } from '../system/files';
import { normaliseRemote } from './remotes';

const GIT_TIMEOUT_MS = 30_000;

export interface Checkout {
  /** The top of this working tree. */
  root: string;
  /** This working tree's own git directory. */
  gitDir: string;
  /** The git directory that all of the repository's worktrees share. */
  commonDir: string;
}

const firstLine = (path: string) => readIfPresent(path)?.toString().split(/\r?\n/, 1)[0];

/** Finds the repository that contains a folder. It runs for every prompt, so it reads files and does not start git. */
export function findCheckout(folder: string): Checkout | undefined {
  for (let root = folder; ; root = dirname(root)) {
    const gitDir = gitDirOf(root);
    const commonDir =
      gitDir && ifPresent(() => realpathSync.native(resolve(gitDir, firstLine(join(gitDir, 'commondir')) ?? '')));
    if (gitDir && commonDir) return { root, gitDir, commonDir };
    if (dirname(root) === root) return undefined;
  }
}

function gitDirOf(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const stat = statIfPresent(dotGit);
  const linked = stat?.isFile() ? /^gitdir: (.+)/.exec(firstLine(dotGit) ?? '')?.[1] : undefined;
  const gitDir = linked === undefined ? stat?.isDirectory() && dotGit : resolve(root, linked);
  return gitDir && statIfPresent(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

/** The repository's main working tree, or the folder that holds a bare clone and its worktrees. */
export function mainFolder({ root, commonDir }: Checkout): string {
  const parent = dirname(commonDir);
  return ['.git', '.bare'].includes(basename(commonDir)) || gitDirOf(parent) === commonDir ? parent : root;
}

/** Every linked worktree that git has a record of, those whose folder is gone included. */
export function worktreesOf(commonDir: string): string[] {
  const folder = join(commonDir, 'worktrees');
  return namesIn(folder).flatMap((name) => {
    const dotGit = firstLine(join(folder, name, 'gitdir'));
    return dotGit ? [dirname(resolve(folder, name, dotGit))] : [];
  });
}

/** Changes when the repository's remotes are edited. */
export function configStamp(commonDir: string): string {
  return String(statIfPresent(join(commonDir, 'config'))?.mtimeMs);
}

/** When the repository was made or cloned. Git writes this file once, and a backup or a move keeps its time. */
export function creationStamp(commonDir: string): string {
  return String(statIfPresent(join(commonDir, 'description'))?.mtimeMs);
}

/** A copy may round a time to the millisecond, and an archive may cut it to the second. */
export function isSameCreation(recorded: string, present: string): boolean {
  const [then, now] = [parseFloat(recorded), parseFloat(present)];
  return Math.abs(then - now) <= 1 || Math.floor(then / 1000) * 1000 === now;
}

/** Returns git's output lines, or none if git is missing or fails. The project is then identified by its path alone. */
async function git(commonDir: string, ...args: string[]): Promise<string[]> {
  try {
    const options = { timeout: GIT_TIMEOUT_MS, windowsHide: true };
    const { stdout } = await promisify(execFile)('git', [`--git-dir=${commonDir}`, ...args], options);
    return stdout.split(/\r?\n/).filter(Boolean);
  } catch {
    return [];
  }
}

export async function remoteOf(commonDir: string): Promise<string | undefined> {
  const lines = await git(commonDir, 'config', '--local', '--get-regexp', '^remote\\..*\\.url$');
  const line = lines.find((candidate) => candidate.startsWith('remote.origin.url ')) ?? lines[0];
  return line && normaliseRemote(line.slice(line.indexOf(' ') + 1));
}

export function rootCommitsOf(commonDir: string): Promise<string[]> {
  return git(commonDir, 'rev-list', '--max-parents=0', '--branches', '--remotes');
}
