import { lstat, realpath } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';

/** The folders that tools may touch. A relative path starts from `cwd`. */
export interface Bounds {
  cwd: string;
  folders: string[];
}

/** The absolute form of a path that, with every link followed, lies inside one of the folders. It need not exist. */
export async function confined({ cwd, folders }: Bounds, path: string): Promise<string> {
  const absolute = resolve(cwd, path);
  const refusal = new Error(`${path} is outside the workspace, so it cannot be used.`);
  // Looking at a path on another Windows machine would already send it the person's login.
  if (!folders.some((folder) => holds(folder, absolute))) throw refusal;
  let existing = absolute;
  while (existing !== dirname(existing) && !(await lstat(existing).catch(() => undefined)))
    existing = dirname(existing);
  const [real, ...roots] = await Promise.all([existing, ...folders].map((one) => realpath(one).catch(() => undefined)));
  if (real === undefined || !roots.some((root) => root !== undefined && holds(root, real))) throw refusal;
  return absolute;
}

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
