import type { Core } from '../core/core';
import { bornAt, folderStamp, isSameFolder, readableStat } from '../projects/folder-identity';
import { hasMovedFrom } from '../projects/former-places';
import { findCheckout } from '../projects/git-checkout';
import { canonical } from '../projects/places';
import { WaymarkError } from '../protocol/errors';
import { isFolder } from '../system/files';
import type { CheckpointRecord } from './checkpoint-records';

/** The folder that a prompt's checkpoint records: its working tree, or else its project's folder. */
export async function workspaceOf({ projects }: Core, cwd: string): Promise<string> {
  return findCheckout(canonical(cwd))?.root ?? (await projects.find({ cwd })).folder;
}

/**
 * Finds where a checkpoint's folder is now. Whatever has taken its path is restored only if it is a copy of the same
 * project, and the restore is asked for from within it.
 */
export async function currentFolderOf(core: Core, project: string, record: CheckpointRecord, cwd: string) {
  const { projects, machine } = core;
  const here = isFolder(cwd) ? [await workspaceOf(core, cwd)] : [];
  const own: string[] = [];
  for (const folder of new Set([record.root, ...here, ...projects.placesOf(project).map((place) => place.folder)])) {
    const place = isFolder(folder) ? await projects.find({ cwd: folder }) : undefined;
    if (place?.project !== project) continue;
    const isOriginal =
      record.stamp === null
        ? (folder === record.root || (folder === place.folder && hasMovedFrom(machine, place, record.root))) &&
          bornAt(readableStat(folder)) <= Date.parse(record.at)
        : isSameFolder(record.stamp, folderStamp(folder));
    if (isOriginal) return folder;
    own.push(folder);
  }
  if (own.includes(record.root) && here.includes(record.root)) return record.root;
  throw new WaymarkError(
    'no-checkpoint',
    `The folder that this checkpoint recorded is no longer at ${record.root}, so nothing was changed. If it was moved, restore from where it is now.`,
    { action: 'list-checkpoints' },
  );
}
