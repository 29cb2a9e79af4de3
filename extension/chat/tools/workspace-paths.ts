import { lstat, realpath } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';

/** The folders that tools may touch. A relative path starts from `cwd`. */
export interface WorkspaceBounds {
  cwd: string;
  folders: string[];
}

/**
 * Resolves a path, and throws unless it lies inside one of the folders with all symlinks followed. It need not exist.
 */
export async function resolveInWorkspace({ cwd, folders }: WorkspaceBounds, path: string): Promise<string> {
  const absolute = resolve(cwd, path);
  const refusal = new Error(`${path} is outside the workspace, so it cannot be used.`);
  // Checked before any file access: on Windows, touching a network path sends the user's credentials to that host.
  if (!folders.some((folder) => contains(folder, absolute))) throw refusal;
  let existing = absolute;
  while (existing !== dirname(existing) && !(await lstat(existing).catch(() => undefined)))
    existing = dirname(existing);
  const [real, ...roots] = await Promise.all([existing, ...folders].map((one) => realpath(one).catch(() => undefined)));
  if (real === undefined || !roots.some((root) => root !== undefined && contains(root, real))) throw refusal;
  return absolute;
}

/** On Windows it ignores case, as in the drive letter, which VS Code and the system spell differently. */
export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
