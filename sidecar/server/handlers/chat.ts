import type { chatMethods } from '../../protocol/chat';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const chatHandlers: (services: Services) => HandlersOf<typeof chatMethods> = () => ({});
