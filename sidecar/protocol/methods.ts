import type { z } from 'zod';
import { agentMethods } from './agents';
import { chatMethods, type ChatEvents } from './chat';
import { checkpointMethods } from './checkpoints';
import { embedderMethods } from './embedder';
import { evidenceMethods, type EvidenceEvents } from './evidence';
import { libraryMethods } from './library';
import { gatewayMethods, type GatewayEvents } from './gateway';
import { historyMethods } from './history';
import { instructionMethods } from './instruction-methods';
import { syncMethods, type SyncEvents } from './sync';
import { toolMethods } from './tools';
import { conversationMethods } from './conversations';
import { modelMethods } from './models';
import { noteMethods } from './notes';
import { projectMethods } from './projects';
import { recallMethods } from './recall';
import { ruleMethods } from './rules';
import { runMethods, type RunState } from './runs';
import { setupMethods } from './setup';
import { sidecarMethods } from './sidecar';
import { walkMethods, type Chip, type WalkNotice } from './walks';

/** Every method that the sidecar answers. Client and handler types are both derived from it. */
export const methods = {
  ...sidecarMethods,
  ...projectMethods,
  ...conversationMethods,
  ...noteMethods,
  ...recallMethods,
  ...ruleMethods,
  ...modelMethods,
  ...walkMethods,
  ...runMethods,
  ...toolMethods,
  ...libraryMethods,
  ...evidenceMethods,
  ...embedderMethods,
  ...chatMethods,
  ...agentMethods,
  ...gatewayMethods,
  ...historyMethods,
  ...instructionMethods,
  ...checkpointMethods,
  ...syncMethods,
  ...setupMethods,
};

export type MethodName = keyof typeof methods;
export type Params<M extends MethodName> = z.input<(typeof methods)[M]['params']>;
export type CheckedParams<M extends MethodName> = z.output<(typeof methods)[M]['params']>;
export type Result<M extends MethodName> = Required<(typeof methods)[M]>['result'];

/** The notifications that the sidecar sends to every connected client. */
export interface Events extends ChatEvents, EvidenceEvents, GatewayEvents, SyncEvents {
  /** Something that `sidecar/status` or a list of notes shows may have changed. */
  'status/changed': Record<string, never>;
  'run/changed': RunState;
  /** A walk outside a run has created, updated or protected notes. */
  'walk/landed': Chip;
  /** A conversation could not be walked. Sent once for each conversation and cause. */
  'walk/notice': WalkNotice;
}

export type Publish = <E extends keyof Events>(event: E, params: Events[E]) => void;
