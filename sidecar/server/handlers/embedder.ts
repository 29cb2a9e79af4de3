import type { embedderMethods } from '../../protocol/embedder';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const embedderHandlers: (services: Services) => HandlersOf<typeof embedderMethods> = () => ({});
