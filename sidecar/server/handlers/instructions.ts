import {
  instructionContext,
  listInstructions,
  removeInstruction,
  setInstruction,
} from '../../instructions/instructions';
import type { instructionMethods } from '../../protocol/instruction-methods';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function instructionHandlers(services: Services): HandlersOf<typeof instructionMethods> {
  return {
    'instructions/list': async ({ target }) => ({ instructions: await listInstructions(services, target) }),
    'instructions/set': (params) => setInstruction(services, params),
    'instructions/remove': ({ target, name }) => removeInstruction(services, target, name),
    'instructions/context': (params) => instructionContext(services, params),
  };
}
