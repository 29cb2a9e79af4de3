import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { systemErrorCode } from '../protocol/errors';

export const OWNER_ONLY_FILE = 0o600;
const OWNER_ONLY_FOLDER = 0o700;
const BUSY_ATTEMPTS = 120;
const BUSY_RETRY_MS = 25;

/** Creates a folder and its parents, readable only by their owner, and syncs the new entries to disk. */
export function makePrivateFolder(path: string): void {
  const first = fs.mkdirSync(path, { recursive: true, mode: OWNER_ONLY_FOLDER });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) syncFolder(dirname(made));
}

export function isFolder(path: string): boolean {
  return statIfPresent(path)?.isDirectory() ?? false;
}

/** Runs a file operation, and returns undefined if its path does not exist. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    const code = systemErrorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Avoids creating an error for a missing path, which costs many times the `stat` itself. */
export function statIfPresent(path: string): fs.Stats | undefined {
  return ifPresent(() => fs.statSync(path, { throwIfNoEntry: false }));
}

export function readIfPresent(path: string): Buffer | undefined {
  return statIfPresent(path) && ifPresent(() => fs.readFileSync(path));
}

export function namesIn(folder: string): string[] {
  return (statIfPresent(folder) && ifPresent(() => fs.readdirSync(folder))) ?? [];
}

/** Replaces a file so that a crash leaves the old content or the new, never a mix. */
export function writeDurably(path: string, content: Uint8Array | string, draft = `${path}.tmp`): void {
  try {
    fs.writeFileSync(draft, content, { mode: OWNER_ONLY_FILE });
    withFile(draft, 'r+', fs.fsyncSync);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
  renameDurably(draft, path);
}

/**
 * Writes and syncs a file without blocking. The file is created before this returns, so removing it at any later time
 * leaves nothing behind.
 */
export async function writeDraft(path: string, content: Uint8Array): Promise<void> {
  const file = fs.openSync(path, 'w', OWNER_ONLY_FILE);
  try {
    await promisify(fs.writeFile)(file, content);
    await promisify(fs.fsync)(file);
  } finally {
    fs.closeSync(file);
  }
}

/** Adds to the end of a file and syncs it. On failure the file keeps its old length. */
export function appendDurably(path: string, content: string): void {
  withFile(path, 'a', (file) => {
    const { size } = fs.fstatSync(file);
    try {
      fs.writeFileSync(file, content);
      fs.fdatasyncSync(file);
    } catch (error) {
      fs.truncateSync(path, size);
      throw error;
    }
    if (size === 0) syncFolder(dirname(path));
  });
}

/** Syncs some files of one folder, and the folder. After one another's writes, that is quicker than after each. */
export function syncFiles(folder: string, paths: ReadonlySet<string>): void {
  for (const path of paths) withFile(path, 'r+', fs.fdatasyncSync);
  if (paths.size > 0) syncFolder(folder);
}

/** Keeps a file's current content under a second name, by a hard link where the file system supports it. */
export function keepCopy(path: string, copy: string): void {
  const draft = `${copy}.tmp`;
  fs.rmSync(draft, { force: true });
  try {
    fs.linkSync(path, draft);
  } catch {
    writeDurably(copy, fs.readFileSync(path));
    return;
  }
  renameDurably(draft, copy);
  // Renaming one link to a file over another does nothing, and leaves both.
  fs.rmSync(draft, { force: true });
}

export function renameDurably(from: string, to: string): void {
  renameFile(from, to);
  syncFolder(dirname(to));
}

/** Use this in place of `renameSync` unless a failure does no harm, since it waits for a file that is in use. */
export function renameFile(from: string, to: string): void {
  whenFree(() => fs.renameSync(from, to));
}

/** Windows refuses to replace a file, and at times to open it, while a virus scanner or any other reader has it open. */
function whenFree<T>(operation: () => T): T {
  for (let attempt = 1; ; attempt++) {
    try {
      return operation();
    } catch (error) {
      const busy = process.platform === 'win32' && ['EPERM', 'EBUSY', 'EACCES'].includes(systemErrorCode(error) ?? '');
      if (!busy || attempt === BUSY_ATTEMPTS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BUSY_RETRY_MS);
    }
  }
}

function syncFolder(path: string): void {
  if (process.platform !== 'win32') withFile(path, 'r', fs.fsyncSync);
}

function withFile(path: string, flags: string, use: (file: number) => void): void {
  const file = whenFree(() => fs.openSync(path, flags, OWNER_ONLY_FILE));
  try {
    use(file);
  } finally {
    fs.closeSync(file);
  }
}
