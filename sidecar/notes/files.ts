import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { Basis, StaleFile } from '../protocol/notes';
import { sha256 } from '../system/ids';

export const FILES_KEPT = 20;
/** Stands for content that was never seen, so no file ever matches it. */
export const UNSEEN = '';
/** A larger file is known by its size alone, so that no prompt waits on reading it. */
const LARGEST_HASHED_BYTES = 4 * 1024 * 1024;
const HASH_CHARS = 32;
const CACHED_FILES = 20_000;
/** A file's times tick coarsely, so one this young could change again and keep them. */
const SETTLED_MS = 2000;

const cache = new Map<string, { stamp: string; hash: string }>();

/** A path from a root with forward slashes, or undefined when it lies outside. */
export function pathWithin(root: string, path: string): string | undefined {
  const inner = relative(root, path);
  return isAbsolute(inner) || inner.split(sep)[0] === '..' ? undefined : inner.split(sep).join('/');
}

/** Line ends do not count, so a Windows checkout agrees with any other. Undefined for what is absent or unreadable. */
export function hashOf(root: string, file: string): string | undefined {
  const path = join(root, file);
  if (pathWithin(root, path) === undefined) return undefined;
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile()) return stat?.isDirectory() ? 'folder' : undefined;
    if (stat.size > LARGEST_HASHED_BYTES) return `${stat.size} bytes`;
    const stamp = `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs} ${stat.ino}`;
    const known = cache.get(path);
    if (known?.stamp === stamp) return known.hash;
    const bytes = Buffer.from(readFileSync(path, 'latin1').replace(/\r\n?/g, '\n'), 'latin1');
    const hash = sha256(bytes).slice(0, HASH_CHARS);
    if (cache.size >= CACHED_FILES) cache.clear();
    if (Date.now() - stat.ctimeMs > SETTLED_MS) cache.set(path, { stamp, hash });
    return hash;
  } catch {
    return undefined;
  }
}

export function staleFiles({ hashes = {} }: Basis, hashNow: (file: string) => string | undefined): StaleFile[] {
  return Object.entries(hashes).flatMap(([file, then]) => {
    const now = hashNow(file);
    return now === then ? [] : [{ file, state: now === undefined ? 'gone' : 'changed' }];
  });
}
