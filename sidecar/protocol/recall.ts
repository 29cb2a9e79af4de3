import * as z from 'zod';
import { RETRIEVERS, SOURCES, type Retriever } from './kinds';
import type { Note } from './notes';
import { method, Target, type Scope } from './table';

export interface Hit extends Note {
  score: number;
  scope: Scope;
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
}

/** With no scope in the target, the project and user scope are both searched. */
const Queries = z.object({ target: Target, queries: z.array(z.string()), retriever: z.enum(RETRIEVERS).optional() });

export const ConversationRef = z.object({ source: z.enum(SOURCES), id: z.string().min(1).max(500) });
export type ConversationRef = z.infer<typeof ConversationRef>;

export interface PromptRecall extends Recalled {
  /** The date and the gap since the last message, to go beside the block and never in it. */
  time?: string;
}

export const recallMethods = {
  /**
   * Automatic recall for a live conversation, under consent, the project's switch and the master switch. It gives only
   * notes that this conversation has not been given. The first call for a conversation, and the first after it is
   * compacted, also gives the standing notes, whatever its event.
   */
  'recall/prompt': method(
    z.object({
      target: Target,
      conversation: ConversationRef,
      event: z.enum(['start', 'prompt', 'compact']).default('prompt'),
      prompt: z.string().default(''),
      lastReply: z.string().optional(),
      /** Absolute paths of the files that are open or attached. */
      openFiles: z.array(z.string()).max(200).optional(),
      /** Ids of other projects that the person chose to draw on in this conversation. */
      alsoProjects: z.array(z.string()).max(20).optional(),
      budgetBytes: z.number().int().min(0).optional(),
    }),
  ).returns<PromptRecall>(),
  /** Ranks, with no gate. */
  'recall/search': method(Queries.extend({ limit: z.number().int().min(1).optional() })).returns<{
    results: Ranking[];
  }>(),
  'recall/inject': method(Queries.extend({ budgetBytes: z.number().int().min(0).optional() })).returns<{
    results: Recalled[];
  }>(),
};
