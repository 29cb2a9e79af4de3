import * as z from 'zod';
import type { Bill } from './bill';
import type { Failure } from './errors';
import type { Coverage } from './projects';
import { method, Target } from './method-schema';
import type { Footprint, Tally } from './walks';

/** `pausing` and `stopping` last until the current conversation is filed. */
export type ActiveStatus = 'running' | 'pausing' | 'paused' | 'stopping';
/** `failed` means that the run gave up. `interrupted` means that the last client left or the sidecar exited. */
export type EndStatus = 'done' | 'stopped' | 'budget' | 'failed' | 'interrupted' | 'undone';

/** `stamping` is saving the notes. */
export type WalkPhase = 'reading' | 'distilling' | 'stamping';

/** What the user can do to a run. The last three apply to one that has ended. */
export type RunControl = 'pause' | 'resume' | 'restart' | 'skip' | 'stop' | 'continue' | 'dismiss' | 'undo';

/** The most that a run may spend in all, however often it is continued. A part that is absent sets no limit. */
export interface RunBudget {
  budgetUsd?: number;
  budgetRequests?: number;
}

export interface RunLogEntry {
  conversation: { id: string; title: string };
  outcome: 'ingested' | 'failed' | 'skipped';
  footprint: Footprint;
  bill: Bill;
  failure?: Failure;
}

/** All that a screen shows of a run. A run that was continued is still one run. */
export interface RunState {
  id: string;
  /** Rises with each change, so that a client can tell which of two states is the later. */
  revision: number;
  project: { id: string; name: string };
  kind: 'ingest' | 'redo' | 'missed';
  distiller: string;
  /** The other distillers that it ran on before it was continued. */
  earlierDistillers: string[];
  status: ActiveStatus | EndStatus;
  active: boolean;
  /** Null while it is active. Only `complete` is a success: `done` says no more than that it reached its end. */
  outcome: 'complete' | 'partial' | 'failures' | 'undone' | null;
  /** The status and the outcome in a few words, such as "Paused" or "Ended with 2 failures". */
  title: string;
  /** The controls that apply now. */
  controls: RunControl[];
  /** Why it paused, ended early or had failures, until that is put right. */
  cause?: Failure;
  /** Set while an ended run's failed conversations still wait for the user. */
  problem?: Failure;
  /** How many of its `total` conversations it has dealt with. */
  position: number;
  total: number;
  /** How many it has yet to take. Once it has ended, those that failed or were skipped count too. */
  left: number;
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
  /** The calls that its dollars leave out, when only some of its distillers had a price. */
  unpricedCalls: number;
  budget: RunBudget;
  budgetLeft: RunBudget;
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
  /** The budget that the run would have, and the part of it to ask the user for. The extractor needs none. */
  budget: RunBudget;
  budgetUnit?: keyof RunBudget;
  /** Absent when paths were given. */
  history?: Coverage;
  warnings: string[];
  /** The project's last run, if it was cut short. */
  interrupted?: RunState;
  /** The run whose rest this is. */
  continues?: RunState;
}

/** Naming either part replaces the whole budget, and null sets no limit. */
export const GivenBudget = z.object({
  budgetUsd: z.number().min(0).nullish(),
  budgetRequests: z.number().int().min(0).nullish(),
});
export type GivenBudget = z.infer<typeof GivenBudget>;

/** With no budget named, a run takes the project's remembered one. */
export const RunOptions = GivenBudget.extend({
  /** Files and folders to take in place of the project's history, whatever folder they record. */
  paths: z.array(z.string().min(1)).optional(),
  order: z.enum(['oldest', 'newest']).optional(),
  pauseSeconds: z.number().min(0).max(3600).optional(),
  limit: z.number().int().min(1).optional(),
  redo: z.boolean().optional(),
  /** Takes only the conversations with turns that no distiller but the built-in extractor has read. */
  onlyBuiltin: z.boolean().optional(),
  /** Takes only the filed turns with plans or answers that an earlier release missed. */
  missed: z.boolean().optional(),
});
export type RunOptions = z.infer<typeof RunOptions>;

const RunParams = RunOptions.extend({ target: Target });
const BudgetParams = GivenBudget.extend({ target: Target });

const RunLaunch = z.object({
  /** Whether a user is there to resume the run. If not, a run that would pause itself ends instead. */
  interactive: z.boolean().optional(),
  /** The distiller whose price the user saw. The run does not begin if another is seated by now. */
  pricedFor: z.string().optional(),
});
export type RunLaunch = z.infer<typeof RunLaunch>;

export const runMethods = {
  /** Counts and prices a run, with no model call. */
  'run/plan': method(RunParams).returns<RunPlan>(),
  /** Prices a redo of what the built-in extractor filed. It gives a plan once for each project, after a model is seated. */
  'run/offerRedo': method(z.object({ target: Target })).returns<{ plan: RunPlan | null }>(),
  /** Answers at once. `run/changed` events follow. A given order and pause are remembered. */
  'run/start': method(RunParams.extend(RunLaunch.shape)).returns<RunState>(),
  /** Prices what the project's last run has left, for the distiller that is seated now. */
  'run/planRest': method(BudgetParams).returns<RunPlan>(),
  /** Goes on with the project's last run, on the seated distiller. It keeps its budget unless another is named. */
  'run/continue': method(BudgetParams.extend(RunLaunch.shape)).returns<RunState>(),
  /** Remembers a budget for the project's runs, the unfinished one included. */
  'run/setBudget': method(BudgetParams).returns<{ run: RunState | null }>(),
  /** Gives up what the project's last run has left. Conversations that were never filed stay owed. */
  'run/dismiss': method(z.object({ target: Target })).returns<RunState>(),
  /** The active run, whichever project's it is, else the target's last. */
  'run/status': method(z.object({ target: Target })).returns<{ run: RunState | null }>(),
  /** `abandon` is `stop` without waiting for the current conversation. A budget that is named replaces the run's. */
  'run/control': method(
    GivenBudget.extend({
      action: z.enum(['pause', 'resume', 'restart', 'skip', 'stop', 'abandon']),
      /** The id of the conversation to restart or skip. Nothing happens if the run has moved on from it. */
      conversation: z.string().optional(),
    }),
  ).returns<RunState>(),
  /** Removes everything that a run filed, the project's last by default. Its conversations are owed again. */
  'run/undo': method(z.object({ target: Target, run: z.string().optional() })).returns<{
    run: RunState;
    notes: number;
  }>(),
};
