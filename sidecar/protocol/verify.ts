import * as z from 'zod';
import type { Bill } from './bill';
import type { Failure } from './errors';
import { FileInput } from './notes';
import { method } from './method-schema';

/** What a person or a judge says of one replayed turn. */
export interface Verdicts {
  /** Whether the notes bore on the prompt. */
  relevant?: boolean;
  /** Whether following them would have been wrong. */
  incorrect?: boolean;
  /** Whether the task succeeded with the block, and without it. Only labels can say. */
  outcomeWith?: boolean;
  outcomeWithout?: boolean;
}

export interface ReplayedTurn extends Verdicts {
  conversation: string;
  /** The transcript's path, relative to the folder that was given. */
  file: string;
  /** Counts the person's messages from 1. */
  turn: number;
  prompt: string;
  notes: string[];
  /** How many of them matched the prompt. The rest are standing notes, which any conversation is given. */
  matched: number;
  block: string;
  /** The prompt's estimated tokens without the block, and with it. */
  tokensWithout: number;
  tokensWith: number;
  latencyMs: number;
  /** Whether the block kept to its budget, and stripping it gave back the prompt exactly. */
  clean: boolean;
}

/** `count` of `of`. The rate is null when there was nothing to count. */
export interface Share {
  count: number;
  of: number;
  rate: number | null;
}

export interface VerifySummary {
  version: string;
  /** SHA-256 over the transcripts' names and bytes. */
  checksum: string;
  distiller: string;
  conversations: { filed: number; replayed: number };
  notes: number;
  turns: number;
  /** Turns that were given a block, and those whose block had a note that matched the prompt. */
  recalled: Share;
  matched: Share;
  tokensAdded: { total: number; mean: number };
  latencyMs: { median: number; p95: number };
  clean: Share;
  /** These are absent without labels or a judge. The first two count only turns that were given a block. */
  relevance?: Share;
  incorrectReuse?: Share;
  outcomes?: { with: Share; without: Share };
  bill: Bill;
}

export interface Verification {
  summary: VerifySummary;
  rows: ReplayedTurn[];
  warnings: string[];
  /** Why the judge gave up. The rows before that keep their verdicts. */
  failure?: Failure;
}

export const verifyMethods = {
  /** Distils a folder's older conversations into a scratch store, and replays the newest. No real memory is touched. */
  'recall/verify': method(
    z.object({
      session: z.string().min(1),
      distiller: z.string().min(1).default('builtin'),
      budgetBytes: z.number().int().min(0).optional(),
      labels: FileInput.optional(),
      judge: z.string().min(1).optional(),
    }),
  ).returns<Verification>(),
};
