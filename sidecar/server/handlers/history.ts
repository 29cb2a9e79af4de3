import type { historyMethods } from '../../protocol/history';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const historyHandlers: (services: Services) => HandlersOf<typeof historyMethods> = () => ({});
