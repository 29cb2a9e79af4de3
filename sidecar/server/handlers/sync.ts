import type { syncMethods } from '../../protocol/sync';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const syncHandlers: (services: Services) => HandlersOf<typeof syncMethods> = () => ({});
