import type { Stats } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { statIfPresent } from '../system/files';

/** Where the system has no call for birth times, Node reports the change time instead, which does not last. */
const HAS_BIRTH_TIMES = [dirname(process.execPath), tmpdir(), homedir()]
  .map(readableStat)
  .some((stat) => stat && stat.birthtimeMs !== stat.ctimeMs);

/** Undefined for a path that is missing or cannot be reached, such as one on a disconnected drive. */
export function readableStat(path: string): Stats | undefined {
  try {
    return statIfPresent(path);
  } catch {
    return undefined;
  }
}

/** Zero where the file system does not record it. */
export function bornAt(stat: Stats | undefined): number {
  return HAS_BIRTH_TIMES ? (stat?.birthtimeMs ?? 0) : 0;
}

/** A time by which a file certainly existed. A copy may keep an earlier modification time than its birth. */
export function existedAt(stat: Stats): number {
  return Math.min(bornAt(stat) || Infinity, stat.mtimeMs);
}

/** Stays with a folder that is renamed, and differs for another folder at its path. Empty if nothing is there. */
export function folderStamp(folder: string): string {
  const stat = readableStat(folder);
  return stat ? `${stat.ino}:${bornAt(stat)}` : '';
}

/** Whether a folder's stamp is the one that was recorded for its path. Without a birth time, the inode decides. */
export function isSameFolder(recorded: string, present: string): boolean {
  return present.endsWith(':0') ? recorded.startsWith(present.slice(0, -1)) : present !== '' && recorded === present;
}

/** Whether a folder's stamp is one recorded for another path. Inodes are reused, so that takes a birth time. */
export function isMovedFolder(recorded: string, present: string): boolean {
  return !present.endsWith(':0') && isSameFolder(recorded, present);
}

/** When a folder came to its path: its birth, unless the last thing done to it was a move. */
export function arrivedAt(folder: string): number {
  const stat = readableStat(folder);
  if (!stat) return Date.now();
  const latestPossible = Math.min(stat.ctimeMs, readableStat(dirname(folder))?.mtimeMs ?? Infinity);
  const born = bornAt(stat);
  return Math.floor(born > 0 && stat.ctimeMs <= stat.mtimeMs ? born : Math.max(born, latestPossible));
}
