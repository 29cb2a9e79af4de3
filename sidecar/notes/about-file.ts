import { posix } from 'node:path';
import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';
import { notesWhere } from './notes';

const PATH = /[\p{L}\p{N}_@.\-/]+/gu;

/** The active notes that rest on a repository-relative file, or that name it by its path or the end of its path. */
export function notesAboutFile(store: Store, file: string): Note[] {
  const name = posix.basename(file);
  const isThis = (path: string) => path === file || (path.includes('.') && file.endsWith(`/${path}`));
  const mentions = (body: string) =>
    body.match(PATH)?.some((word) => /[./]/.test(file) && isThis(word.replace(/^\.\/|\.+$/g, '')));
  return notesWhere(store, `state = 'active' AND (instr(files, ?) OR instr(body, ?)) ORDER BY date DESC`, [
    JSON.stringify(name).slice(1, -1),
    name,
  ]).filter(({ files, hashes, body }) => {
    // A note that rests on another file of this name means that one.
    const namesakes = Object.keys(hashes ?? {}).filter((path) => posix.basename(path) === name);
    return namesakes.length > 0 ? namesakes.includes(file) : files.some(isThis) || mentions(body);
  });
}
