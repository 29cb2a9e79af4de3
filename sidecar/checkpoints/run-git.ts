import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { systemErrorCode, WaymarkError } from '../protocol/errors';
import { isFolder } from '../system/files';

const TIMEOUT_MS = 300_000;

/** A path within a workspace, as git prints it: `/` between parts, and one character per byte, so any name survives. */
export type GitPath = string;

export const displayPath = (path: GitPath) => Buffer.from(path, 'latin1').toString();
export const toGitPath = (path: string): GitPath => Buffer.from(path).toString('latin1');
export const diskPath = (root: string, path: GitPath) => Buffer.from(`${toGitPath(root)}/${path}`, 'latin1');

/** The folders that hold a path, outermost first. */
export function parentsOf(path: GitPath): GitPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  /** One character per byte. */
  input?: string;
}

/** Runs git without any program that the repository's configuration names. The output has one character per byte. */
export async function git(args: readonly string[], { cwd, env, input = '' }: GitOptions): Promise<string> {
  const missing = () =>
    new WaymarkError('no-checkpoint', `Checkpoints need git and the folder ${cwd}. Check that both are there.`);
  if (!isFolder(cwd)) throw missing();
  // Not the process's working folder, where Windows would look for git.exe first.
  const child = spawn('git', ['-C', cwd, '-c', 'core.fsmonitor=false', '-c', 'core.longpaths=true', ...args], {
    env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...env },
    timeout: TIMEOUT_MS,
    windowsHide: true,
  });
  await once(child, 'spawn').catch((error: unknown) => {
    throw systemErrorCode(error) === 'ENOENT' ? missing() : error;
  });
  child.stdin.on('error', () => undefined).end(input, 'latin1');
  const [output, stderr] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
  if (child.exitCode === 0) return output.toString('latin1');
  const cause = stderr.trim().split('\n', 1)[0] || 'it was ended';
  throw new WaymarkError('file-error', `Git failed in ${cwd} (${cause}). Put that right, and try again.`);
}

export const splitPaths = (output: string): GitPath[] => output.split('\0').slice(0, -1);
export const joinPaths = (paths: readonly GitPath[]) => paths.map((path) => `${path}\0`).join('');
