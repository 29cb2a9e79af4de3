import { remember, type Carve, type CarveAuthor } from '../notes/save-carve';
import { MAX_FILES_PER_NOTE, hashFiles } from '../notes/file-hashes';
import { findNote } from '../notes/note-storage';
import { WaymarkError } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';

/**
 * Saves a carve with the worktree's branch, commit and file hashes. `carve.files` are absolute, or relative to the
 * worktree's folder. Without them, the earlier version's files that still exist are hashed again, since carving
 * confirms that the note holds today.
 */
export async function carveInWorktree(
  memory: Memory,
  worktree: Worktree | undefined,
  carve: Carve,
  author?: CarveAuthor,
): Promise<Note> {
  const namedFiles = [...new Set(carve.files)];
  if (namedFiles.length > MAX_FILES_PER_NOTE)
    throw new WaymarkError('bad-input', `A note rests on ${MAX_FILES_PER_NOTE} files at most. Name fewer.`);
  if (memory.scope === 'user' || !worktree) {
    if (namedFiles.length === 0) return remember(memory.store, carve, author);
    const cause = worktree
      ? 'A note of user scope holds in every project'
      : 'This project has no folder on this machine';
    throw new WaymarkError('bad-usage', `${cause}, so the note cannot rest on a file. Leave the file out.`);
  }
  const position = await worktree.branches?.now();
  const earlier = findNote(memory.store, carve.name);
  const wasRemoved = (file: string) => earlier?.hashes?.[file] !== undefined && worktree.hashOf(file) === undefined;
  const files = carve.files
    ? [...new Set(namedFiles.map((file) => requireProjectFile(worktree, file)))]
    : (earlier?.files ?? []).filter((file) => !wasRemoved(file));
  const hashes = hashFiles(files, (file) => worktree.hashOf(file));
  return remember(memory.store, { ...carve, ...position, files, hashes }, author);
}

function requireProjectFile(worktree: Worktree, file: string): string {
  const path = worktree.pathOf(file);
  if (path === undefined)
    throw new WaymarkError('bad-input', `${file} is not inside ${worktree.root}. Name a file of this project.`);
  if (worktree.hashOf(path) === undefined)
    throw new WaymarkError('not-found', `${file} does not exist or cannot be read. Check the path.`);
  return path;
}
