import type { evidenceMethods } from '../../protocol/evidence';
import { standing } from '../recalls/inject';
import { aboutFile, readLog } from '../recalls/reading';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function evidenceHandlers(services: Services): HandlersOf<typeof evidenceMethods> {
  return {
    'recall/standing': ({ target }) => standing(services, target),
    'recall/log': async (params) => ({ recalls: await readLog(services, params) }),
    'notes/aboutFile': async (params) => ({ notes: await aboutFile(services, params) }),
  };
}
