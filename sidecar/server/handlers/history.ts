import type { historyMethods } from '../../protocol/history';
import { instructionHandlers } from '../history/instructions';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function historyHandlers(services: Services): HandlersOf<typeof historyMethods> {
  return { ...instructionHandlers(services) };
}
