import * as z from 'zod';
import type { Bill } from './bill';
import type { Failure } from './errors';
import { FileInput } from './notes';
import { method, Target } from './method-schema';

/** The totals of a walk or a run. The first four fields count conversations, and the next three count notes. */
export interface Tally extends Bill {
  ingested: number;
  failed: number;
  skipped: number;
  owed: number;
  created: number;
  updated: number;
  protected: number;
}

/** The names of the notes that a walk created, updated, and left alone because they are carves. */
export type Footprint = Record<'created' | 'updated' | 'protected', string[]>;

/** A walk that changed or protected some notes, as clients list it. */
export interface Chip {
  id: string;
  project: string;
  conversation: { id: string; title: string; source: string };
  /** The id of the last message walked. */
  message: string;
  at: string;
  distiller: string;
  footprint: Footprint;
  bill: Bill;
}

/** Why the walker would not or could not walk a conversation. */
export interface WalkNotice extends Failure {
  project: string;
  conversation: { id: string; title: string };
}

export interface WalkResult extends Tally {
  footprint: Footprint;
  warnings: string[];
}

export interface OfferedModel {
  /** A seat names it as `editor:ID`. */
  id: string;
  name: string;
  contextTokens: number;
}

export const walkMethods = {
  /** Files one transcript now, with the named distiller, else the seat, else the built-in extractor. */
  'walk/extract': method(
    z.object({ target: Target, input: FileInput, distiller: z.string().optional() }),
  ).returns<WalkResult>(),
  /** Forces a walk of one of the project's conversations, the latest by default. */
  'walk/sleep': method(z.object({ target: Target, conversation: z.string().optional() })).returns<WalkResult>(),
  /**
   * Reports that a live conversation has a new reply, was compacted or has ended. It answers once the text is stored,
   * and the walk goes on in the background. `model` is the seat name of the model that answers the conversation.
   */
  'walk/wake': method(
    z.object({
      target: Target,
      input: FileInput,
      event: z.enum(['reply', 'compact', 'end']).default('reply'),
      model: z.string().optional(),
    }),
  ).returns<{ conversation: string | null; warnings: string[] }>(),
  /** The latest chips, newest first. */
  'walk/trail': method(z.object({ target: Target, limit: z.number().int().min(1).max(1000).default(50) })).returns<{
    chips: Chip[];
  }>(),
  /** A window registers the editor's language models, replacing any that it registered before. */
  'editor/models': method(
    z.object({
      models: z.array(
        z.object({ id: z.string().min(1), name: z.string(), contextTokens: z.number().int().positive() }),
      ),
    }),
  ).returns(),
  /** A window streams part of its reply to an `editor/complete` request, so that the running bill can be updated. */
  'editor/text': method(z.object({ call: z.string(), text: z.string() })).returns(),
};

/** The one request that the sidecar makes of a window. The answer is the model's whole reply, as a string. */
export const EDITOR_COMPLETE = 'editor/complete';
export interface EditorCompletion {
  call: string;
  model: string;
  system: string;
  user: string;
}
