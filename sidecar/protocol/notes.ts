import * as z from 'zod';
import { APPLIES_WHEN, NOTE_KINDS, type Author, type NoteKind, type RuleFile } from './kinds';
import { method, Target, type Scope } from './method-schema';
import type { PendingErasures } from './sync';

export const NOTE_STATES = ['active', 'retired', 'rejected', 'archived'] as const;
export type NoteState = (typeof NOTE_STATES)[number];

export interface NoteSource {
  conversation: string;
  /** The transcript file, if there was one. */
  path?: string;
  messages: string[];
}

/** The state of the repository when a note was written. A field that was unknown is absent. */
export interface RepositoryState {
  branch?: string;
  commit?: string;
  /** File hashes by repository-relative path. A hash is empty if the file had changed or gone before filing. */
  hashes?: Record<string, string>;
}

export interface StaleFile {
  file: string;
  state: 'changed' | 'gone';
}

/** When a note applies. `to` lists the paths, commands or subjects, and is empty for `always`. */
export const Applies = z.object({ when: z.enum(APPLIES_WHEN), to: z.array(z.string()) });
export type Applies = z.infer<typeof Applies>;

/** What a note said at one time. */
export interface NoteContent extends RepositoryState {
  description: string;
  body: string;
  kind: NoteKind;
  author: Author;
  cues: string;
  files: string[];
  /** Absent when its author did not say. */
  applies?: Applies;
  /** When it was said, not when it was filed. */
  date: string;
  /** Latest first. */
  sources: NoteSource[];
  state: NoteState;
  /** Why it was rejected or archived. */
  reason?: string;
}

export interface Version extends NoteContent {
  id: string;
  parent?: string;
  /** For an undo or a redo, the version that it went back to. */
  restores?: string;
  /** For the walker's suggestion on a carve, whether it contradicts the carve. */
  conflicts?: boolean;
}

export interface Note extends NoteContent {
  id: string;
  name: string;
  pinned: boolean;
  /** The id of the current version. */
  version: string;
  /** The id of a walker's version that waits for the person to accept or dismiss it. */
  suggestion?: string;
  /** True while that suggestion conflicts with the carve. */
  disputed: boolean;
  /** For a note from the team's space, who shared it. */
  sharedBy?: string;
  /** The files that it rests on which have changed or gone in the caller's worktree. Absent when there are none. */
  stale?: StaleFile[];
  /** Set when its `branch` is merged into neither the caller's branch nor the default one: whether it still exists. */
  unmerged?: 'open' | 'deleted';
}

export interface NoteRecord extends Note {
  /** In the order that they were filed. */
  versions: Version[];
}

/** A change to a note that can be undone. `update` is the walker's change of text, and `edit` anyone else's. */
export type NoteChange =
  'edit' | 'update' | 'pin' | 'unpin' | 'reject' | 'restore' | 'retire' | 'archive' | 'accept' | 'dismiss' | 'move';

/** A note after an undo or a redo, with the change that was taken back or made again. */
export interface SteppedNote extends Note {
  change: NoteChange;
}

export interface ForgetResult {
  name: string;
  /** Where it was erased. A note that was moved to user scope is erased in both. */
  scopes: Scope[];
  /** Set when the other scope has a different note of this name, which is still recalled. */
  namesake?: Scope;
  /** Conversations whose text still holds the note's words. */
  conversations: { id: string; title: string; source: string; path?: string; copy?: string }[];
  /** The names of other notes that say the same. */
  notes: string[];
  /** AGENTS.md or CLAUDE.md, if it was written there. They are never changed unasked. */
  writtenTo: RuleFile[];
  /** Damaged store files that were set aside and contain the words. */
  files: string[];
}

export interface ImportCounts {
  created: number;
  updated: number;
  unchanged: number;
  /** Notes left out because they were forgotten here. */
  forgotten: number;
  /** For an `export --all` file: the notes erased here because the file has their tombstones. */
  erased?: number;
  /** For an `export --all` file: the walks added to the ledger. */
  walks?: number;
}

/** A file for the sidecar to read, or the bytes of one that only the client can read, such as standard input. */
export const FileInput = z.union([
  z.object({ path: z.string().min(1) }),
  z.object({ base64: z.base64(), name: z.string() }),
]);
export type FileInput = z.infer<typeof FileInput>;

const NamedNote = z.object({ target: Target, name: z.string() });

export const noteMethods = {
  'notes/remember': method(
    NamedNote.extend({
      body: z.string(),
      description: z.string().optional(),
      kind: z.enum(NOTE_KINDS).optional(),
      /** The files that it rests on: absolute paths, or from the target's folder. */
      files: z.array(z.string().min(1)).optional(),
    }),
  ).returns<Note>(),
  'notes/list': method(
    z.object({ target: Target, all: z.boolean().optional(), kind: z.enum(NOTE_KINDS).optional() }),
  ).returns<{ scope: Scope; notes: Note[] }>(),
  'notes/forget': method(NamedNote).returns<ForgetResult & PendingErasures>(),
  'notes/show': method(NamedNote).returns<NoteRecord & { canUndo: boolean; canRedo: boolean }>(),
  'notes/reject': method(NamedNote.extend({ reason: z.string().max(2000).optional() })).returns<Note>(),
  'notes/pin': method(NamedNote.extend({ pinned: z.boolean() })).returns<Note>(),
  /** Puts a rejected, retired or archived note back into recall. */
  'notes/restore': method(NamedNote).returns<Note>(),
  'notes/undo': method(NamedNote).returns<SteppedNote>(),
  'notes/redo': method(NamedNote).returns<SteppedNote>(),
  'notes/accept': method(NamedNote).returns<Note>(),
  'notes/dismiss': method(NamedNote).returns<Note>(),
  'notes/export': method(z.object({ target: Target })).returns<{ notes: NoteRecord[] }>(),
  /** Everything in one store that sync would carry, as the lines of a file that `notes/import` accepts. */
  'notes/exportAll': method(z.object({ target: Target })).returns<{ lines: object[] }>(),
  'notes/import': method(z.object({ target: Target, input: FileInput })).returns<ImportCounts>(),
  /** Imports the notes in Claude Code's own memory folder for the project. */
  'notes/importClaude': method(z.object({ target: Target })).returns<ImportCounts & { warnings: string[] }>(),
};
