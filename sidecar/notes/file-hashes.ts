/** Hashes the files that notes rest on, to detect the notes that have gone stale. */

import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { RepositoryState, StaleFile } from '../protocol/notes';
import { sha256 } from '../system/ids';

export const MAX_FILES_PER_NOTE = 20;
/** The hash of a file whose content is unknown. No file matches it, so the note counts as stale. */
export const UNKNOWN_HASH = '';
/** A larger file is taken for data, and is hashed as it is. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;
/** A larger file is identified by its size and time, so that no prompt waits while it is read. */
const MAX_HASHED_BYTES = 64 * 1024 * 1024;
const HASH_CHARS = 32;
const MAX_CACHED_FILES = 20_000;
/** Timestamps are coarse: a file changed this recently could change again with the same ones, so it is not cached. */
const MIN_CACHED_AGE_MS = 2000;

const cache = new Map<string, { stamp: string; hash: string }>();

/** `path` relative to `root`, with forward slashes. Undefined when it lies outside `root`. */
export function pathWithin(root: string, path: string): string | undefined {
  const relativePath = relative(root, path);
  return isAbsolute(relativePath) || relativePath.split(sep)[0] === '..'
    ? undefined
    : relativePath.split(sep).join('/');
}

/** Ignores line endings, so a Windows checkout agrees with any other. Undefined for a missing or unreadable file. */
export function hashFile(root: string, file: string): string | undefined {
  const path = join(root, file);
  if (pathWithin(root, path) === undefined) return undefined;
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile()) return stat?.isDirectory() ? 'folder' : undefined;
    if (stat.size > MAX_HASHED_BYTES) return `${stat.size} bytes at ${stat.mtimeMs}`;
    const stamp = `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs} ${stat.ino}`;
    const cached = cache.get(path);
    if (cached?.stamp === stamp) return cached.hash;
    const hash = hashContent(readFileSync(path));
    if (cache.size >= MAX_CACHED_FILES) cache.clear();
    if (Date.now() - stat.ctimeMs > MIN_CACHED_AGE_MS) cache.set(path, { stamp, hash });
    return hash;
  } catch {
    return undefined;
  }
}

function hashContent(bytes: Buffer): string {
  if (bytes.length > MAX_TEXT_BYTES) return `${bytes.length} bytes ${sha256(bytes).slice(0, HASH_CHARS)}`;
  return sha256(Buffer.from(bytes.toString('latin1').replace(/\r\n?/g, '\n'), 'latin1')).slice(0, HASH_CHARS);
}

/** The hashes to record for some files. A missing file is left out, unless `keepMissing` is set. */
export function hashFiles(
  files: string[],
  currentHash: (file: string) => string | undefined,
  keepMissing = false,
): RepositoryState['hashes'] {
  const hashes = files.flatMap((file) => {
    const hash = currentHash(file);
    return hash !== undefined || keepMissing ? [[file, hash ?? UNKNOWN_HASH] as const] : [];
  });
  return hashes.length > 0 ? Object.fromEntries(hashes) : undefined;
}

/** The files whose content differs from what the note recorded. */
export function staleFiles(
  { hashes = {} }: RepositoryState,
  currentHash: (file: string) => string | undefined,
): StaleFile[] {
  return Object.entries(hashes).flatMap(([file, recorded]) => {
    const current = currentHash(file);
    // Version 0.1.0 recorded only the size of a large file.
    const isSame = current === recorded || (recorded.endsWith(' bytes') && current?.startsWith(recorded));
    return isSame ? [] : [{ file, state: current === undefined ? 'gone' : 'changed' }];
  });
}
