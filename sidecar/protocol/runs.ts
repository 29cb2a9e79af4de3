import * as z from 'zod';
import type { Bill } from './bill';
import type { Failure } from './errors';
import type { Coverage } from './projects';
import { method, NoParams, Target } from './method-schema';
import type { Footprint, Tally } from './walks';

/** `pausing` and `stopping` last until the current conversation is filed. */
export type ActiveStatus = 'running' | 'pausing' | 'paused' | 'stopping';
/** `failed` means that the run gave up. `interrupted` means that the last client left or the sidecar exited. */
export type EndStatus = 'done' | 'stopped' | 'budget' | 'failed' | 'interrupted' | 'undone';

/** `stamping` is saving the notes. */
export type WalkPhase = 'reading' | 'distilling' | 'stamping';

export interface RunLogEntry {
  conversation: { id: string; title: string };
  outcome: 'ingested' | 'failed' | 'skipped';
  footprint: Footprint;
  bill: Bill;
  failure?: Failure;
}

export interface RunState {
  id: string;
  /** Rises with each change, so that a client can tell which of two states is the later. */
  revision: number;
  project: { id: string; name: string };
  distiller: string;
  status: ActiveStatus | EndStatus;
  active: boolean;
  /** Why it paused or ended by itself. */
  cause?: Failure;
  /** Set while an ended run's failed conversations still wait for the user. */
  problem?: Failure;
  /** How many of its `total` conversations it has dealt with. */
  position: number;
  total: number;
  /** How many entries the log has had in all. A conversation that is tried again after a pause has two. */
  concluded: number;
  current?: {
    conversation: { id: string; title: string };
    phase: WalkPhase;
    /** How long this phase has lasted, and how long the model has sent nothing. */
    elapsedMs: number;
    silentMs: number;
    stalled: boolean;
    restarts: number;
  };
  tally: Tally;
  /** The estimated time left, from working time alone. Null until a conversation has been filed. */
  leftMs: number | null;
  /** The latest conversations, newest first. */
  log: RunLogEntry[];
}

export interface RunPlan {
  distiller: string;
  /** How many conversations the run would take, and how many are owed in all. */
  conversations: number;
  owed: number;
  estimate: Bill;
  /** Absent when paths were given. */
  history?: Coverage;
  warnings: string[];
  /** The project's last run, if it was cut short. */
  interrupted?: RunState;
}

export const RunOptions = z.object({
  /** Files and folders to take in place of the project's history, whatever folder they record. */
  paths: z.array(z.string().min(1)).optional(),
  order: z.enum(['oldest', 'newest']).optional(),
  pauseSeconds: z.number().min(0).max(3600).optional(),
  budgetUsd: z.number().min(0).optional(),
  budgetRequests: z.number().int().min(0).optional(),
  limit: z.number().int().min(1).optional(),
  redo: z.boolean().optional(),
  /** Takes only the conversations with turns that no distiller but the built-in extractor has read. */
  onlyBuiltin: z.boolean().optional(),
  /** Takes only the filed turns with plans or answers that an earlier release missed. */
  missed: z.boolean().optional(),
});
export type RunOptions = z.infer<typeof RunOptions>;

const RunParams = RunOptions.extend({ target: Target });
/** Whether a user is there to resume the run. If not, a run that would pause itself ends instead. */
const interactive = z.boolean().optional();

export const runMethods = {
  /** Counts and prices a run, with no model call. */
  'run/plan': method(RunParams).returns<RunPlan>(),
  /** Prices a redo of what the built-in extractor filed. It gives a plan once for each project, after a model is seated. */
  'run/offerRedo': method(z.object({ target: Target })).returns<{ plan: RunPlan | null }>(),
  /** Answers at once. `run/changed` events follow. A given order and pause are remembered. */
  'run/start': method(RunParams.extend({ interactive })).returns<RunState>(),
  /** Starts a run over what the project's last one left, with its options and the rest of its budget. */
  'run/continue': method(z.object({ target: Target, interactive })).returns<RunState>(),
  /** The active run, whichever project's it is, else the target's last. */
  'run/status': method(z.object({ target: Target })).returns<{ run: RunState | null }>(),
  /** `abandon` is `stop` without waiting for the current conversation. */
  'run/control': method(
    NoParams.extend({ action: z.enum(['pause', 'resume', 'restart', 'skip', 'stop', 'abandon']) }),
  ).returns<RunState>(),
  /** Removes everything that a run filed, the project's last by default. Its conversations are owed again. */
  'run/undo': method(z.object({ target: Target, run: z.string().optional() })).returns<{
    run: RunState;
    notes: number;
  }>(),
};
