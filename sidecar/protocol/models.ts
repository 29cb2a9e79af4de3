import * as z from 'zod';
import type { AgentOffer, AgentSeatInfo } from './agent-seats';
import type { Bill } from './bill';
import { PRESET_NAMES, PROTOCOLS, type PresetName, type Protocol } from './presets';
import type { Failure } from './errors';
import { method, NoParams } from './method-schema';

export const SeatName = z.enum(['primary', 'secondary']);
export type SeatName = z.infer<typeof SeatName>;

/** A parsed seat. `name` is the setting's value. A `model` is an agent, or one that the user added and may since have removed. */
export type Seat =
  | { kind: 'none' | 'builtin' | 'model'; name: string }
  | { kind: 'editor'; name: string; /** The editor's own id for the model. */ id: string };

/** Dollars per million tokens. Thinking is priced as output, and `cached` defaults to `input`. */
export interface Prices {
  input: number;
  output: number;
  cached?: number;
}

const Price = z.number().nullable().optional();

/**
 * What can be set on a model. An omitted field is left as it is, and null clears it. Only types are checked here.
 * `models/definition.ts` checks the values, so that each error carries a fix that names its field.
 */
export const ModelFields = z.object({
  name: z.string(),
  preset: z.enum(PRESET_NAMES).optional(),
  protocol: z.enum(PROTOCOLS).optional(),
  baseUrl: z.string().optional(),
  model: z.string().trim().optional(),
  /** Give at most one of the next four. A blank value counts as omitted. */
  key: z.string().optional(),
  keyEnv: z.string().optional(),
  keyCommand: z.string().optional(),
  /** `keep` confirms that the current key may be sent to a new host. */
  keyAction: z.enum(['keep', 'remove']).optional(),
  contextTokens: z.number().nullable().optional(),
  priceIn: Price,
  priceOut: Price,
  priceCached: Price,
});
export type ModelFields = z.infer<typeof ModelFields>;

/** A model as clients see it. It never includes the key, or the key command, which may contain the key. */
export interface ModelInfo {
  name: string;
  preset?: PresetName;
  protocol: Protocol;
  baseUrl: string;
  model: string;
  key: { source: 'none' | 'file' | 'command' } | { source: 'env'; variable: string; handedOver: boolean };
  contextTokens: number;
  contextFrom: 'model' | 'catalogue' | 'assumed';
  /** `like` names the earlier version whose prices stand in for those of a model that the catalogue lacks. */
  prices: (Prices & { from: 'model' | 'catalogue'; like?: string }) | null;
  seats: SeatName[];
}

export type SeatAssignments = Record<SeatName, string>;

/** Today's live walks against the daily cap. `requests` and `tokens` count only calls that have no price. */
export interface CapState extends Record<'usd' | 'requests' | 'tokens', { used: number; cap: number }> {
  /** The local date. The cap resets at midnight. */
  day: string;
  /** True when a limit is used up, or has too little left for the last call that it refused. */
  reached: boolean;
  /** That limit. */
  limit?: 'usd' | 'requests' | 'tokens';
}

export interface UsageBill extends Bill {
  /** How many of the calls have no price, not even a list price, and so add nothing to either sum. */
  unpricedCalls: number;
}

export interface Usage {
  /** The first day counted. Absent when all days are. */
  since?: string;
  total: UsageBill;
  days: (UsageBill & { day: string })[];
  /** `project` is a project's name, a store file's label, or empty for calls that served none. */
  projects: (UsageBill & { project: string })[];
  models: (UsageBill & { model: string })[];
  cap: CapState;
}

export interface ModelTest {
  name: string;
  elapsedMs: number;
  /** How many notes the model extracted from a sample turn that holds one decision. */
  notes: number;
  bill: Bill;
}

const Named = z.object({ name: z.string() });

export const modelMethods = {
  /** `agents` describes the seats that agents hold. */
  /** `faults` says why the last call of a model or a seated agent failed, unless that has been put right since. */
  'models/list': method(NoParams).returns<{
    models: ModelInfo[];
    seats: SeatAssignments;
    agents: AgentSeatInfo[];
    faults: (Failure & { name: string })[];
  }>(),
  /** Finds the agents' programs, and asks each which account it is logged in to. No model is called. */
  'models/agents': method(NoParams).returns<{ agents: AgentOffer[] }>(),
  'models/add': method(ModelFields).returns<ModelInfo>(),
  'models/edit': method(ModelFields).returns<ModelInfo>(),
  /** Seats keep the removed name, so that walks stop instead of billing another model. */
  'models/remove': method(Named).returns<{ name: string; brokenSeats: SeatName[] }>(),
  /** Distils one sample turn, and bills it like any other call. */
  'models/test': method(Named).returns<ModelTest>(),
  /** An agent is started first, with no model call, and is refused unless it can be confined and a plan would pay. */
  'models/seat': method(z.object({ seat: SeatName, name: z.string() })).returns<SeatAssignments>(),
  /** Passes the values of environment variables that hold keys, and returns the names of all that models need. */
  'models/keys': method(z.object({ values: z.record(z.string(), z.string()).optional() })).returns<{
    variables: string[];
  }>(),
  'spend/usage': method(z.object({ days: z.number().int().min(1).max(36_500).optional() })).returns<Usage>(),
};
