export const INSTRUCTION_MODES = ['automatic', 'manual'] as const;
export type InstructionMode = (typeof INSTRUCTION_MODES)[number];

/** The name of the one instruction that applies in every project. It is always automatic. */
export const GLOBAL_INSTRUCTION = 'global';

/** Why a name is invalid, if it is. It must work as a file name on every system, and as one word in chat. */
export function instructionNameProblem(name: string): string | undefined {
  const usable =
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,59}$/u.test(name) && !/^(con|prn|aux|nul|(com|lpt)\d)$/i.test(name);
  return usable ? undefined : 'Name it with up to 60 letters, digits and hyphens, such as "code-review".';
}

export interface Instruction {
  name: string;
  mode: InstructionMode;
  /** Its Markdown file, which the person may edit. */
  path: string;
  /** Without the front matter. */
  text: string;
  /** Why it cannot be sent, and how to correct that. */
  problem?: string;
}
