import { posix } from 'node:path';
import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';
import { notesWhere } from './note-storage';
import { withSlashedPaths } from '../text/windows-forms';

const PATH_LIKE = /[\p{L}\p{N}_@.\-/]+/gu;

/** The active notes that rest on a repository-relative file, or mention its path or the end of its path. */
export function notesAboutFile(store: Store, file: string): Note[] {
  const name = posix.basename(file);
  const isSameFile = (path: string) => path === file || (path.includes('.') && file.endsWith(`/${path}`));
  const mentionsFile = (body: string) =>
    withSlashedPaths(body)
      .match(PATH_LIKE)
      ?.some((word) => /[./]/.test(file) && isSameFile(word.replace(/^\.\/|\.+$/g, '')));
  return notesWhere(store, `state = 'active' AND (instr(files, ?) OR instr(body, ?)) ORDER BY date DESC`, [
    JSON.stringify(name).slice(1, -1),
    name,
  ]).filter(({ files, hashes, body }) => {
    // Hashes have exact paths, so they decide between files of the same name.
    const sameNamed = Object.keys(hashes ?? {}).filter((path) => posix.basename(path) === name);
    return sameNamed.length > 0 ? sameNamed.includes(file) : files.some(isSameFile) || mentionsFile(body);
  });
}
