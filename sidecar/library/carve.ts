import { remember, type Carve, type Carver } from '../notes/carving';
import { FILES_KEPT, UNSEEN } from '../notes/files';
import type { ImportedNote } from '../notes/import-format';
import { findNote } from '../notes/notes';
import { WaymarkError } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';

/**
 * Carves a note with the branch, the commit and the files of a worktree. `files` are absolute, or from its folder.
 * Without them it keeps the earlier version's that still exist, as they are now, since the note is being vouched for.
 */
export async function carveIn(
  memory: Memory,
  worktree: Worktree | undefined,
  carve: Carve,
  author?: Carver,
): Promise<Note> {
  const named = [...new Set(carve.files)];
  if (named.length > FILES_KEPT)
    throw new WaymarkError('bad-input', `A note rests on ${FILES_KEPT} files at most. Name fewer.`);
  if (memory.scope === 'user' || !worktree) {
    if (named.length === 0) return remember(memory.store, carve, author);
    const cause = worktree
      ? 'A note of user scope holds in every project'
      : 'This project has no folder on this machine';
    throw new WaymarkError('bad-usage', `${cause}, so the note cannot rest on a file. Leave the file out.`);
  }
  const position = await worktree.branches?.now();
  const earlier = findNote(memory.store, carve.name);
  const wasRemoved = (file: string) => earlier?.hashes?.[file] !== undefined && worktree.hashOf(file) === undefined;
  const files = carve.files
    ? [...new Set(named.map((file) => existing(worktree, file)))]
    : (earlier?.files ?? []).filter((file) => !wasRemoved(file));
  return remember(memory.store, { ...carve, ...position, files, hashes: hashesOf(files, worktree, false) }, author);
}

/**
 * Gives imported notes that name files, and have no hashes, those of the files as they are now. A store file may be
 * filled far from its repository, so there an absent file counts as gone only for a result.
 */
export function withHashes(notes: ImportedNote[], worktree: Worktree, isOwnFolder: boolean): ImportedNote[] {
  return notes.map((note) => {
    const { files, hashes, kind } = note.content;
    if (hashes || files.length === 0) return note;
    const paths = files.flatMap((file) => worktree.pathOf(file.replaceAll('\\', '/'), worktree.root) ?? []);
    return {
      ...note,
      content: { ...note.content, hashes: hashesOf(paths, worktree, isOwnFolder || kind === 'result') },
    };
  });
}

function hashesOf(files: string[], worktree: Worktree, absentIsGone: boolean): Note['hashes'] {
  const kept = files.filter((file) => absentIsGone || worktree.hashOf(file) !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept.map((file) => [file, worktree.hashOf(file) ?? UNSEEN])) : undefined;
}

function existing(worktree: Worktree, file: string): string {
  const path = worktree.pathOf(file);
  if (path === undefined)
    throw new WaymarkError('bad-input', `${file} is not inside ${worktree.root}. Name a file of this project.`);
  if (worktree.hashOf(path) === undefined)
    throw new WaymarkError('not-found', `${file} does not exist or cannot be read. Check the path.`);
  return path;
}
