import type { Services } from '../services';
import { conversationHandlers } from './conversations';
import { modelHandlers } from './models';
import { noteHandlers } from './notes';
import { projectHandlers } from './projects';
import { recallHandlers } from './recall';
import { runHandlers } from './runs';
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
    ...modelHandlers(services),
    ...walkHandlers(services),
    ...runHandlers(services),
  };
}
