import * as z from 'zod';
import type { AgentSeatInfo } from './agent-seats';
import { AgentFiles, type AgentSetup } from './agents';
import type { Bill } from './bill';
import type { Failure } from './errors';
import type { NoteKind, Source } from './kinds';
import { method, Target } from './method-schema';
import type { Coverage, ProjectInfo } from './projects';
import type { SetupStep } from './setup-steps';

export interface SetupState {
  /** The project's name and folder, or those that it would get. */
  name: string;
  folder: string;
  home: string;
  /** The seated distiller. */
  distiller: string | null;
  /** The steps that are already so. Only a client knows whether it has shown the briefing. */
  done: SetupStep[];
}

export interface SetupPrice {
  distiller: string;
  /** Who pays, for an agent. */
  agent?: AgentSeatInfo;
  owed: number;
  /** The cost of all that is owed, less what a preview has paid for. */
  estimate: Bill;
  /** What a preview would take, at most. Null once the project has distilled anything, or if nothing is owed. */
  preview: { conversations: number; estimate: Bill } | null;
}

export interface PreviewedConversation {
  title: string;
  source: Source;
  date: string;
  notes: { name: string; kind: NoteKind; body: string }[];
}

export interface SetupPreview {
  /** The conversations that a run would take first, in its order. */
  conversations: PreviewedConversation[];
  bill: Bill;
  /** Why it ended early. */
  failure?: Failure;
}

const Targeted = z.object({ target: Target });
/** The distiller need not be seated. The limits are a run's, and a preview counts towards them. */
const Trial = Targeted.extend({
  distiller: z.string().min(1),
  budgetUsd: z.number().min(0).optional(),
  budgetRequests: z.number().int().min(0).optional(),
});

/** Only `setup/apply` changes anything, so the others may be called before memory is on. */
export const setupMethods = {
  /** Reads no conversation. */
  'setup/state': method(Targeted).returns<SetupState>(),
  /** Reads the project's conversations. Call it, and those below, only once the person has agreed to that. */
  'setup/survey': method(Targeted).returns<Coverage>(),
  /** Prices the preview and the history, with no model call. */
  'setup/price': method(Trial).returns<SetupPrice>(),
  /** Distils the first few conversations and keeps no note. A run that follows reuses the answers, and their cost. */
  'setup/preview': method(Trial).returns<SetupPreview>(),
  /** Seats the distiller, turns memory on and connects the agents. If any would be refused, none is done. */
  'setup/apply': method(Targeted.extend({ distiller: z.string().min(1), connect: z.array(AgentFiles) })).returns<{
    project: ProjectInfo;
    history: Coverage;
    connected: AgentSetup[];
  }>(),
};
