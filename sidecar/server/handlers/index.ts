import type { Services } from '../services';
import { agentHandlers } from './agents';
import { chatHandlers } from './chat';
import { checkpointHandlers } from './checkpoints';
import { embedderHandlers } from './embedder';
import { evidenceHandlers } from './evidence';
import { libraryHandlers } from './library';
import { gatewayHandlers } from './gateway';
import { historyHandlers } from './history';
import { instructionHandlers } from './instructions';
import { syncHandlers } from './sync';
import { toolHandlers } from './tools';
import { conversationHandlers } from './conversations';
import { modelHandlers } from './models';
import { noteHandlers } from './notes';
import { projectHandlers } from './projects';
import { recallHandlers } from './recall';
import { ruleHandlers } from './rules';
import { runHandlers } from './runs';
import { setupHandlers } from './setup';
import { sidecarHandlers } from './sidecar';
import type { Handlers } from './types';
import { walkHandlers } from './walks';

export function createHandlers(services: Services, stop: () => void): Handlers {
  return {
    ...sidecarHandlers(services, stop),
    ...projectHandlers(services),
    ...conversationHandlers(services),
    ...noteHandlers(services),
    ...recallHandlers(services),
    ...ruleHandlers(services),
    ...modelHandlers(services),
    ...walkHandlers(services),
    ...runHandlers(services),
    ...toolHandlers(services),
    ...libraryHandlers(services),
    ...evidenceHandlers(services),
    ...embedderHandlers(services),
    ...chatHandlers(services),
    ...agentHandlers(services),
    ...gatewayHandlers(services),
    ...historyHandlers(services),
    ...instructionHandlers(services),
    ...checkpointHandlers(services),
    ...syncHandlers(services),
    ...setupHandlers(services),
  };
}
