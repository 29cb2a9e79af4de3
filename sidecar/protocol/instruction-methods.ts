import * as z from 'zod';
import { INSTRUCTION_MODES, type Instruction } from './instructions';
import { method, Target } from './method-schema';

const Named = z.object({ target: Target, name: z.string().min(1) });

export const instructionMethods = {
  /** The global one first, if it has a file, and then the project's by name. */
  'instructions/list': method(z.object({ target: Target })).returns<{ instructions: Instruction[] }>(),
  /** Creates or changes one. What is left out stays as it is, and a new one is empty and automatic. */
  'instructions/set': method(
    Named.extend({ text: z.string().optional(), mode: z.enum(INSTRUCTION_MODES).optional() }),
  ).returns<Instruction>(),
  'instructions/remove': method(Named).returns<Instruction>(),
  /**
   * For a caller that builds the whole request each time: the automatic instructions and the named manual ones, each
   * once, as one marked text. `automatic: false` leaves the automatic ones out. It is empty after an explicit `off`.
   */
  'instructions/context': method(
    z.object({ target: Target, manual: z.array(z.string()).default([]), automatic: z.boolean().default(true) }),
  ).returns<{
    text: string;
    names: string[];
  }>(),
};
