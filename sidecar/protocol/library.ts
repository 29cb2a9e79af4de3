import * as z from 'zod';
import type { Failure } from './errors';
import type { Note, NoteChange } from './notes';
import { method, Target, type Scope } from './method-schema';
import type { PendingErasures } from './sync';

/** The fields of a note that a row of the library shows. */
export interface LibraryNote extends Pick<
  Note,
  'name' | 'description' | 'kind' | 'author' | 'date' | 'state' | 'pinned' | 'stale' | 'sharedBy'
> {
  scope: Scope;
  /** True while the walker's suggestion waits for an answer. */
  suggested: boolean;
  /** Set for an episode: its labelled lines, from which a row takes the outcome and the files. */
  body?: string;
}

/** `move` moves a project's note to user scope. */
export const LibraryAction = z.enum([
  'pin',
  'unpin',
  'reject',
  'restore',
  'undo',
  'redo',
  'accept',
  'dismiss',
  'move',
  'forget',
]);
export type LibraryAction = z.infer<typeof LibraryAction>;

export interface BulkActionResult extends PendingErasures {
  done: string[];
  refused: (Failure & { name: string })[];
  /** After `forget`: the titles of the conversations, and the notes and files, that still contain the words. */
  stillIn: string[];
  /** After `undo` or `redo`: the change that was taken back or made again, for each of `done`. */
  changes?: NoteChange[];
}

export const libraryMethods = {
  /**
   * Every note and episode of the project and of user scope, whatever its state, latest first. Given the `revision` of an earlier
   * answer as `known`, it leaves `notes` out if no note has changed since. A change to a file does not count as one.
   * `team` adds teammates' notes.
   */
  'library/list': method(
    z.object({ target: Target, known: z.string().optional(), team: z.boolean().optional() }),
  ).returns<{
    revision: string;
    notes?: LibraryNote[];
  }>(),
  /** Applies one action to many notes of one scope, as the person. A refused note does not stop the rest. */
  'library/act': method(
    z.object({
      target: Target,
      action: LibraryAction,
      names: z.array(z.string()),
      reason: z.string().max(2000).optional(),
    }),
  ).returns<BulkActionResult>(),
  /** The key of a conversation that a note came from, the latest by default, and the id of the first message cited. */
  'library/source': method(
    z.object({ target: Target, name: z.string(), conversation: z.string().optional() }),
  ).returns<{ conversation: string; message?: string }>(),
  /** The names of the tools that the project's latest conversations called. */
  'library/tools': method(z.object({ target: Target })).returns<{ tools: string[] }>(),
};
