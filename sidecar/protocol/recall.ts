import { z } from 'zod';
import { RETRIEVERS, type Retriever } from './kinds';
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

export const recallMethods = {
  /** Ranks, with no gate. */
  'recall/search': method(Queries.extend({ limit: z.number().int().min(1).optional() })).returns<{
    results: Ranking[];
  }>(),
  'recall/inject': method(Queries.extend({ budgetBytes: z.number().int().min(0).optional() })).returns<{
    results: Recalled[];
  }>(),
};
