import * as z from 'zod';
import { RETRIEVERS, SOURCES, type Retriever } from './kinds';
import type { Note } from './notes';
import { method, Target, type Scope } from './table';

export interface Hit extends Note {
  score: number;
  scope: Scope;
  /** For a note that was drawn from another project. */
  project?: { id: string; name: string };
}

export interface Ranking {
  hits: Hit[];
  /** The retriever that answered, and why if it is not the one that was asked for. */
  retriever: Retriever;
  fallback?: string;
}

export interface Recalled {
  /** A failure is an error, never one of these. */
  outcome: 'found' | 'nothing' | 'off';
  /** Empty unless something was found. */
  block: string;
  /** In the block's order. */
  notes: Hit[];
  /** Set in shadow mode, where the outcome is `off` and the block went only to the recall log. */
  shadow?: true;
  /** What was done in place of what was asked, and why. */
  fallback?: string;
}

/** With no scope in the target, the project and user scope are both searched. */
const Queries = z.object({ target: Target, queries: z.array(z.string()), retriever: z.enum(RETRIEVERS).optional() });

export const ConversationRef = z.object({ source: z.enum(SOURCES), id: z.string().min(1).max(500) });
export type ConversationRef = z.infer<typeof ConversationRef>;

const OpenFiles = z.array(z.string()).max(200).optional();

export interface PromptRecall extends Recalled {
  /** Its id in the recall log. Absent when recall is switched off. */
  id?: string;
  /** The date and the gap since the last message, to go beside the block and never in it. */
  time?: string;
  /**
   * The standing instructions that this conversation has not been given, as one marked text to go before the block.
   * They follow the project's switch and not recall's, so they can come with any outcome.
   */
  instructions?: string;
}

export const recallMethods = {
  /**
   * Automatic recall for a live conversation, under consent, the project's switch and the master switch. It gives only
   * notes that this conversation has not been given. The first call for a conversation, and the first after it is
   * compacted, also gives the standing notes, whatever its event. Past its deadline it fails, and counts nothing as
   * given; nor does a call that was cancelled, or whose client has gone.
   */
  'recall/prompt': method(
    z.object({
      target: Target,
      conversation: ConversationRef,
      event: z.enum(['start', 'prompt', 'compact']).default('prompt'),
      prompt: z.string().default(''),
      lastReply: z.string().optional(),
      /** Absolute paths of the files that are open or attached. */
      openFiles: OpenFiles,
      /** Ids of other projects that the person chose to draw on in this conversation. */
      alsoProjects: z.array(z.string()).max(20).optional(),
      budgetBytes: z.number().int().min(0).optional(),
      /** False for a caller whose context has the instructions by another way. */
      instructions: z.boolean().optional(),
      /** The most that the instructions and the block may take together. The instructions go first. */
      roomBytes: z.number().int().min(0).optional(),
      /** How long the caller can wait. The default is the setting `recall.deadlineMs`. */
      deadlineMs: z.number().int().min(0).max(600_000).optional(),
    }),
  ).returns<PromptRecall>(),
  /** Ranks, with no gate. */
  'recall/search': method(Queries.extend({ limit: z.number().int().min(1).optional() })).returns<{
    results: Ranking[];
  }>(),
  /** The pinned notes and those that pass the gate. With no `conversation` it keeps no state, so it is repeatable. */
  'recall/inject': method(
    Queries.extend({
      budgetBytes: z.number().int().min(0).optional(),
      /** Adds the standing notes. In a conversation it also starts afresh, as after compaction. */
      start: z.boolean().optional(),
      /** A harness's id for the conversation, which is then given each note once. */
      conversation: ConversationRef.shape.id.optional(),
      openFiles: OpenFiles,
      /** Overrides the setting `recall.shadow`. */
      shadow: z.boolean().optional(),
    }),
  ).returns<{
    results: Recalled[];
  }>(),
};
