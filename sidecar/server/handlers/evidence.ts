import type { evidenceMethods } from '../../protocol/evidence';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const evidenceHandlers: (services: Services) => HandlersOf<typeof evidenceMethods> = () => ({});
