import * as z from 'zod';
import type { Fix } from './fixes';
import { RETRIEVERS, SOURCES, type Retriever } from './kinds';
import type { Note } from './notes';
import { method, Target, type Scope } from './method-schema';

export interface Hit extends Note {
  score: number;
  scope: Scope;
  /** Set for a note from another project. */
  project?: { id: string; name: string };
  /** In a block, the ids of the later notes that seem to contradict it. It is never given without them. */
  contradictedBy?: string[];
  /** The instruction file that still has this rule's earlier wording. */
  replacesIn?: string;
  /** Set for an episode that is given as the latest work, and says where that was done. */
  handoff?: 'this branch' | 'another branch';
  /** True when the block holds only its description, or the gist of an episode. */
  brief?: boolean;
}

export interface Ranking {
  hits: Hit[];
  /** The retriever that answered, and why if it is not the one that was asked for. */
  retriever: Retriever;
  fallback?: string;
  fallbackFix?: Fix;
}

export interface Recalled {
  /** A failure rejects the call, so it has no outcome. */
  outcome: 'found' | 'nothing' | 'off';
  /** Empty unless something was found. */
  block: string;
  /** In the block's order. */
  notes: Hit[];
  /** Set in shadow mode, where the outcome is `off` and the block went only to the recall log. */
  shadow?: true;
  /** Says that a weaker method was used, such as BM25 in place of hybrid, and why. */
  fallback?: string;
  fallbackFix?: Fix;
}

/** With no scope in the target, the project and user scope are both searched. */
const Queries = z.object({ target: Target, queries: z.array(z.string()), retriever: z.enum(RETRIEVERS).optional() });

export const ConversationRef = z.object({
  source: z.enum(SOURCES),
  id: z.string().min(1).max(500),
  /** One of the conversation's subagents. It has a context of its own, so it is given notes afresh. */
  subagent: z.string().min(1).max(500).optional(),
});
export type ConversationRef = z.infer<typeof ConversationRef>;

const OpenFiles = z.array(z.string()).max(200).optional();

export interface PromptRecall extends Recalled {
  /** Its id in the recall log. Absent when recall is switched off. */
  id?: string;
  /** The date and the gap since the last message, to go beside the block and never in it. */
  time?: string;
  /**
   * The instructions that this conversation lacks, as one tagged text to go before the block. They depend on the
   * project's switch and not on `recall.enabled`, so they can come with any outcome.
   */
  instructions?: string;
}

export const recallMethods = {
  /**
   * Automatic recall for a live conversation. It needs consent, the project's switch and `recall.enabled`. It returns
   * only notes that the conversation has not received. The first call for a conversation, and the first after a
   * compaction, also returns the standing notes, whatever its event. A call that misses its deadline fails. A failed or
   * cancelled call, or one whose client has gone, marks nothing as delivered.
   */
  'recall/prompt': method(
    z.object({
      target: Target,
      conversation: ConversationRef,
      event: z.enum(['start', 'prompt', 'compact']).default('prompt'),
      /** The context holds nothing that was delivered before, as when a first message is sent again. */
      afresh: z.boolean().optional(),
      prompt: z.string().default(''),
      lastReply: z.string().optional(),
      /** Absolute paths of the files that are open or attached. */
      openFiles: OpenFiles,
      /** Ids of other projects that the person chose to draw on in this conversation. */
      alsoProjects: z.array(z.string()).max(20).optional(),
      budgetBytes: z.number().int().min(0).optional(),
      /** False for a caller that adds the instructions to its context itself. */
      instructions: z.boolean().optional(),
      /** The most that the instructions and the block may take together. The instructions go first. */
      roomBytes: z.number().int().min(0).optional(),
      /** How long the caller can wait. The default is the setting `recall.deadlineMs`. */
      deadlineMs: z.number().int().min(0).max(600_000).optional(),
    }),
  ).returns<PromptRecall>(),
  /** Ranks, with no gate. */
  'recall/search': method(
    Queries.extend({ limit: z.number().int().min(1).optional(), episodes: z.boolean().optional() }),
  ).returns<{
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
