import type { recallMethods } from '../../protocol/recall';
import { inject } from '../../recall/inject';
import { recallForPrompt } from '../../recall/prompt-recall';
import { searchNotes } from '../../recall/search-notes';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function recallHandlers(services: Services): HandlersOf<typeof recallMethods> {
  return {
    'recall/prompt': (params, { signal }) => recallForPrompt(services, params, signal),
    'recall/search': (params) => searchNotes(services, params),
    'recall/inject': (params) => inject(services, params),
  };
}
