/** What a checkpoint notes about the files that it does not copy, so that a restore can tell what became of them. */

import { readdirSync, readFileSync, type Stats } from 'node:fs';
import { BoundedMap } from '../system/bounded-map';
import { sha256 } from '../system/ids';
import { diskPath, type GitPath } from './run-git';

const MAX_PATHS = 1000;
/** A folder with more entries holds packages or build output, and is not looked into. */
const SMALL_FOLDER_ENTRIES = 30;
const MAX_MARKED_FILES = 200;
const MAX_MARKED_BYTES = 65_536;
const MAX_MARKS = 32;
/** Short enough that a mark fits very many words, and so gives away none. */
const MARK_CHARS = 6;

export interface UnrecordedFile {
  path: GitPath;
  size: number;
  mtimeMs: number;
  /** Short hashes of a sample of its words, by which its content is recognised in another file. */
  marks: string[];
  /** True for a folder that is too large to look into. Its words are the names of its entries. */
  folder?: true;
}

const marksByStamp = new BoundedMap<string[]>(10 * MAX_MARKED_FILES);

export const byDepth = (a: GitPath, b: GitPath) => a.split('/').length - b.split('/').length;

/** Describes the files at these paths, and in those that are small folders. The shallowest come first. */
export function describeUnrecorded(
  root: string,
  paths: readonly GitPath[],
  lstat: (path: GitPath) => Stats | undefined,
): UnrecordedFile[] {
  const files: UnrecordedFile[] = [];
  const pending = paths.toSorted(byDepth).slice(0, MAX_PATHS);
  for (const path of pending) {
    const stat = unlessUnreadable(() => lstat(path));
    if (stat?.isDirectory() && pending.length < MAX_PATHS) {
      const names = entriesOf(root, path);
      if (names.length <= SMALL_FOLDER_ENTRIES)
        pending.push(...names.flatMap((name) => (name === '.git' ? [] : `${path}/${name}`)));
      else files.push({ path, size: 0, mtimeMs: 0, marks: marksOf(sampleOf(names)), folder: true });
    } else if (stat?.isFile()) {
      const marks = files.length < MAX_MARKED_FILES && stat.size <= MAX_MARKED_BYTES ? sample(root, path, stat) : [];
      files.push({ path, size: stat.size, mtimeMs: stat.mtimeMs, marks });
    }
  }
  return files;
}

function sample(root: string, path: GitPath, { ino, size, mtimeMs }: Stats): string[] {
  const stamp = `${root}/${path} ${ino} ${size} ${mtimeMs}`;
  const marks = marksByStamp.get(stamp) ?? marksOf(sampleOf(wordsIn(contentOf(root, path))));
  marksByStamp.set(stamp, marks);
  return marks;
}

function sampleOf(words: string[]): string[] {
  const step = Math.ceil(words.length / MAX_MARKS);
  return words.filter((_, index) => index % step === 0);
}

/** The distinct keys and values in a file, whatever syntax is around them. */
export function wordsIn(content: Buffer | undefined): string[] {
  return [...new Set(content?.toString('latin1').match(/[^\s=:"',;]{4,}/g))];
}

export function marksOf(words: readonly string[]): string[] {
  return words.map((word) => sha256(word).slice(0, MARK_CHARS));
}

export function contentOf(root: string, path: GitPath): Buffer | undefined {
  return unlessUnreadable(() => readFileSync(diskPath(root, path)));
}

export function entriesOf(root: string, folder: GitPath): string[] {
  return unlessUnreadable(() => readdirSync(diskPath(root, folder), 'latin1')) ?? [];
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
