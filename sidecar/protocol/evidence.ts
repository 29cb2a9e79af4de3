import * as z from 'zod';
import type { Fix } from './fixes';
import { AGENTS, type Retriever } from './kinds';
import type { Note } from './notes';
import { ConversationRef, type Hit } from './recall';
import { method, Target, type Scope } from './method-schema';
import { verifyMethods } from './verify';

/** A note that a recall considered, whether or not it went into the block. */
export interface ConsideredNote {
  id: string;
  name: string;
  scope: Scope;
  /** Zero for a standing note, which is not ranked. */
  score: number;
  /** Why it was included or left out. */
  because: string;
}

/** One entry of the recall log. */
export interface RecallRecord {
  id: string;
  at: string;
  /** The project's id, or a store file's path. */
  project: string;
  conversation?: ConversationRef;
  event: 'start' | 'prompt' | 'compact' | 'inject' | 'action';
  /** Scrubbed and cut short. Empty for a private conversation, and where a forgotten note's words were in it. */
  query: string;
  outcome: 'found' | 'nothing' | 'failed';
  /** True when the block was only logged, and never reached the model. */
  shadow: boolean;
  /** In the block's order. */
  notes: ConsideredNote[];
  passedOver: ConsideredNote[];
  /** The exact bytes, less any note that has been forgotten since. */
  block: string;
  budgetBytes: number;
  elapsedMs: number;
  retriever?: Retriever;
  fallback?: string;
  fallbackFix?: Fix;
  failure?: { code: string; message: string; fix?: Fix };
}

export interface StandingNotes {
  /** What a conversation starts with, in the block's order. */
  notes: Hit[];
  block: string;
  /** The most that the standing notes may take. */
  budgetBytes: number;
  /** Standing notes that are not given, such as those that CLAUDE.md already says. */
  passedOver: ConsideredNote[];
}

export interface Explanation {
  name: string;
  recalled: boolean;
  because: string;
  /** Set when the recall failed, and there is a fix for that. */
  fix?: Fix;
  /** Absent when the note was not ranked. */
  score?: number;
  query: string;
  /** The logged recall that is explained. Absent when a new query was tried. */
  recall?: Pick<RecallRecord, 'id' | 'at' | 'shadow'>;
}

export interface ArchivedNote {
  name: string;
  cause: 'unused' | 'stale' | 'duplicate';
  because: string;
}

export const evidenceMethods = {
  ...verifyMethods,
  /** Why a note was or was not recalled: for a query tried now, else by a logged recall, else by the latest one. */
  'recall/why': method(
    z.object({ target: Target, name: z.string(), query: z.string().optional(), recall: z.string().min(1).optional() }),
  ).returns<Explanation>(),
  /** Archives the walker's notes that are long unused, stale or duplicates. Carved and pinned ones are never touched. */
  'notes/gc': method(
    z.object({ target: Target, dryRun: z.boolean().default(false), unusedDays: z.number().int().min(0).default(180) }),
  ).returns<{ dryRun: boolean; archived: ArchivedNote[] }>(),
  /** Restores what the latest clean-up archived. Calling it again undoes the clean-up before that. */
  'notes/undoGc': method(z.object({ target: Target })).returns<{ restored: string[] }>(),
  /** The briefing. With `agent` it is within that agent's limit, and lacks only what that agent's own files say. */
  'recall/standing': method(
    z.object({ target: Target, all: z.boolean().optional(), agent: z.enum(AGENTS).optional() }),
  ).returns<StandingNotes>(),
  /** Newest first. The log is bounded, so old recalls drop out. */
  'recall/log': method(
    z.object({
      target: Target,
      conversation: ConversationRef.partial({ source: true }).optional(),
      /** Leaves out the recalls that found nothing or failed. */
      foundOnly: z.boolean().optional(),
      limit: z.number().int().min(1).default(50),
    }),
  ).returns<{ recalls: RecallRecord[] }>(),
  /**
   * The active notes that depend on a file or name it, latest first. The path is absolute or relative to the target.
   */
  'notes/aboutFile': method(z.object({ target: Target, file: z.string().min(1) })).returns<{
    notes: Note[];
    episodes: Note[];
  }>(),
};

/** What the sidecar tells clients about recall. */
export interface EvidenceEvents {
  'recall/logged': RecallRecord;
}
