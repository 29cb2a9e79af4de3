import * as z from 'zod';
import type { Failure } from './errors';
import type { Prices } from './models';
import type { SeatAgent } from './seat-agents';

/** The parts of a client's environment that say where an agent's program and its login are. It holds no secret. */
export const AgentEnvironment = z.object({
  variables: z.record(z.string(), z.string()),
  /** The folders in which editors install extensions. They need not exist. */
  extensionFolders: z.array(z.string()),
});
export type AgentEnvironment = z.infer<typeof AgentEnvironment>;

/** An agent that can distil, as it described itself when it was last started. */
export interface AgentSeatInfo {
  /** The seat's value, such as `agent:codex`. */
  name: string;
  agent: SeatAgent;
  program: string;
  version: string;
  /** Who pays, such as "dev@example.com (Claude Max)". */
  account: string;
  /** The model's full id. */
  model: string;
  /** What the model's maker charges through its API. A plan is not charged this. */
  listPrices: Prices | null;
}

/** An agent whose program was found. It is ready to be seated, or `problem` says why it is not. */
export type AgentOffer = { name: string; agent: SeatAgent } & (
  { ready: AgentSeatInfo; problem?: undefined } | { ready?: undefined; problem: Failure }
);
