import * as z from 'zod';
import { setting, whole } from './setting';
import { method, Target } from './method-schema';

/** The workspace's files just before a prompt, or just before a restore. */
export interface Checkpoint {
  id: string;
  at: string;
  folder: string;
  /** Absent if a restore took it. `conversation` is a key in the catalogue, and `message` is a message's id. */
  prompt?: { conversation: string; message: string; opening: string };
}

/** What a restore does to one file. The path is relative to the checkpoint's folder. */
export interface RestoredFile {
  path: string;
  action: 'create' | 'change' | 'delete';
}

/** A prompt that an agent acted on without a checkpoint. */
export interface MissedCheckpoint {
  at: string;
  opening?: string;
  /** In a restoration: whether it came after the checkpoint, so that its changes are undone too. */
  undone?: boolean;
}

export interface Restoration {
  checkpoint: string;
  folder: string;
  changes: RestoredFile[];
  /** Files that are not restored, because that would overwrite something that no checkpoint holds. */
  blocked: string[];
  /** Files that stay as they are, because they may be the only copy of something that the checkpoint left out. */
  kept: { path: string; from?: string }[];
  /** Ignored or oversized files and folders, with what was done to them after the checkpoint. That is not undone. */
  unrestored: RestoredFile[];
  missed: MissedCheckpoint[];
  /** The checkpoint that undoes it. Absent for a preview, and when nothing changed. */
  undo?: string;
}

const CheckpointParams = z.object({ target: Target, checkpoint: z.string().min(1) });

export const checkpointMethods = {
  /** Newest first. `conversation` is a key in the catalogue, and `messages` are the ids of those that have one. */
  'checkpoints/list': method(z.object({ target: Target, conversation: z.string().min(1).optional() })).returns<{
    on: boolean;
    checkpoints: Checkpoint[];
    missed: MissedCheckpoint[];
    messages: string[];
  }>(),
  /**
   * Takes the checkpoint of a message that was stored with `holdsEdits`, however long that takes. It gives none while
   * checkpoints or memory are off.
   */
  'checkpoints/take': method(
    z.object({ target: Target, conversation: z.string().min(1), message: z.string().min(1) }),
  ).returns<{ checkpoint?: string }>(),
  /** `checkpoint` is an id, a prefix of one, or `undo` for the checkpoint that the latest restore took. */
  'checkpoints/restore': method(
    CheckpointParams.extend({ preview: z.boolean().default(false) }),
  ).returns<Restoration>(),
  /** A file's text in a checkpoint: empty if it has no such file, and null if the file is binary. */
  'checkpoints/file': method(CheckpointParams.extend({ path: z.string().min(1) })).returns<{ text: string | null }>(),
  'checkpoints/clear': method(z.object({ target: Target })).returns<{ removed: number }>(),
};

export const checkpointSettings = {
  'checkpoints.enabled': setting(z.boolean(), false, 'Record the files before each prompt: true or false', true),
  'checkpoints.waitMs': setting(whole(0, 30_000), 500, 'Most ms that a hook waits for its checkpoint, to 30000', true),
  'checkpoints.fileMb': setting(z.number().positive(), 10, 'Files of more megabytes than this are left out', true),
  'checkpoints.totalMb': setting(z.number().positive(), 500, 'A workspace of more megabytes gets no checkpoint', true),
  'checkpoints.keep': setting(whole(1, 10_000), 200, 'Most checkpoints that a project keeps, 1 to 10000', true),
  'checkpoints.keepDays': setting(whole(1, 3650), 30, 'Days that a checkpoint is kept, 1 to 3650', true),
};
