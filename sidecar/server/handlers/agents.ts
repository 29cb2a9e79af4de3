import type { agentMethods } from '../../protocol/agents';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const agentHandlers: (services: Services) => HandlersOf<typeof agentMethods> = () => ({});
