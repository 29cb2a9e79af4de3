import type { WaymarkError } from '../../protocol/errors';
import type { AttemptState } from '../calls/call-types';
import type { AgentWorkspace } from './workspace';

export interface AgentRequest {
  /** Absent for the agent's small model. */
  model?: string;
  system: string;
}

/** A plan that is used up, and goes on answering at a price. */
export interface PastLimit {
  error: WaymarkError;
  /** When its limit resets, in milliseconds. */
  until?: number;
}

/** An agent that is confined and logged in to a plan, and has not called its model yet. */
export interface AgentSession {
  version: string;
  /** Who pays, if the agent has already said. */
  account?: string;
  /** Asks who pays, where that takes another program and a request. */
  lookUpAccount?(): Promise<string>;
  /** The model's full id. */
  model: string;
  /** Asks once, and fills in the reply. Says so if the call was billed as extra usage. */
  ask(user: string, state: AttemptState): Promise<PastLimit | undefined>;
}

/** Starts one agent's program. Rejects with a `WaymarkError` unless that can be confined and a plan will pay. */
export type AgentDriver = (workspace: AgentWorkspace, request: AgentRequest) => Promise<AgentSession>;
