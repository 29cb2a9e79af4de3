import type { Core } from '../core/core';
import { worktreeOf } from '../core/worktrees';
import type { Worktree } from '../memory/worktree';
import { hashFiles } from '../notes/file-hashes';
import { parseNotes, type ImportedNote } from '../notes/import-format';
import { importNotes } from '../notes/save-imported-notes';
import type { ImportCounts } from '../protocol/notes';
import type { Target } from '../protocol/method-schema';
import { mapInSlices } from '../system/time-slices';

/** Imports the text of a file of notes. A bad file is refused before any store or project is created. */
export async function importNoteFile(
  core: Core,
  target: Target,
  text: string,
  fileName: string,
): Promise<ImportCounts> {
  const parsed = await parseNotes(text, fileName);
  const worktree = target.scope === 'user' ? undefined : await worktreeOf(core, target);
  const notes = worktree
    ? await mapInSlices(parsed, (note) => withHashes(note, worktree, target.db === undefined))
    : parsed;
  return core.targets.write(target, ({ store }) => importNotes(store, notes));
}

/**
 * Gives a note that names files, and has no hashes, the hashes of those files as they are. A store file may be filled
 * far from its repository, so there a missing file makes only a `result` stale.
 */
function withHashes(note: ImportedNote, worktree: Worktree, isProjectStore: boolean): ImportedNote {
  const { files, hashes, kind } = note.content;
  if (hashes || files.length === 0) return note;
  const paths = files.flatMap((file) => worktree.pathOf(file.replaceAll('\\', '/'), worktree.root) ?? []);
  const keepMissing = isProjectStore || kind === 'result';
  return {
    ...note,
    content: { ...note.content, hashes: hashFiles(paths, (file) => worktree.hashOf(file), keepMissing) },
  };
}
