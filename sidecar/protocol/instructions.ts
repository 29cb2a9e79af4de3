import * as z from 'zod';
import { method, Target } from './table';

export const INSTRUCTION_MODES = ['automatic', 'manual'] as const;
export type InstructionMode = (typeof INSTRUCTION_MODES)[number];

/** The name of the one instruction that holds in every project. It is always automatic. */
export const GLOBAL_INSTRUCTION = 'global';

/** Why a text cannot name an instruction, if it cannot. A name is a file's name on any system, and one word in chat. */
export function faultOfInstructionName(name: string): string | undefined {
  const usable =
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,59}$/u.test(name) && !/^(con|prn|aux|nul|(com|lpt)\d)$/i.test(name);
  return usable ? undefined : 'Name it with up to 60 letters, digits and hyphens, such as "code-review".';
}

/** UTF-16 is known by its mark, and what is not UTF-8 is taken for Windows' Western encoding. */
export function decodeInstruction(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

export interface Instruction {
  name: string;
  mode: InstructionMode;
  /** Its Markdown file, which the person may edit. */
  path: string;
  /** Without the front matter. */
  text: string;
  /** Why it reaches no model, and the fix. */
  problem?: string;
}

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
