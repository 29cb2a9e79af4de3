import { InstructionFiles } from './instruction-files';
import { renderInstructions } from './render';
import { WaymarkError } from '../protocol/errors';
import { GLOBAL_INSTRUCTION, type Instruction } from '../protocol/instructions';
import type { CheckedParams } from '../protocol/methods';
import type { Target } from '../protocol/method-schema';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';

async function filesOf({ home, targets }: Core, target: Target): Promise<InstructionFiles> {
  return new InstructionFiles(home, (await targets.place(target)).project);
}

/** A warning for each instruction that cannot be sent. */
async function instructionProblems(core: Core, target: Target): Promise<string[]> {
  return (await filesOf(core, target))
    .list()
    .flatMap(({ path, problem }) => (problem ? `The instruction ${path} is not being sent. ${problem}` : []));
}

export async function listInstructions(core: Core, target: Target): Promise<Instruction[]> {
  return (await filesOf(core, target)).list();
}

/** Registers the project first, unless the instruction is the global one. */
export async function setInstruction(
  core: Core,
  { target, name, ...change }: CheckedParams<'instructions/set'>,
): Promise<Instruction> {
  if (name.toLowerCase() !== GLOBAL_INSTRUCTION) {
    if (target.db !== undefined || target.scope === 'user')
      throw new WaymarkError('bad-usage', 'An instruction belongs to a project, unless it is named "global".');
    await core.projects.ensure(target);
  }
  const instruction = (await filesOf(core, target)).set(name, change);
  core.publish('status/changed', {});
  return instruction;
}

export async function removeInstruction(core: Core, target: Target, name: string): Promise<Instruction> {
  const instruction = (await filesOf(core, target)).remove(name);
  core.publish('status/changed', {});
  return instruction;
}

/** The instructions as one text, for a caller that builds its whole request each time. */
export async function instructionContext(
  core: Core,
  { target, manual, automatic }: CheckedParams<'instructions/context'>,
): Promise<{ text: string; names: string[] }> {
  const active = (await core.targets.turnedOff(target)) ? [] : (await filesOf(core, target)).active(manual);
  const wanted = active.filter(({ mode }) => automatic || mode === 'manual');
  return { text: renderInstructions(wanted), names: wanted.map(({ name }) => name) };
}

/** Reports instructions that reach no model, in the status and in `doctor`. */
export function instructionWarnings(core: Core): Feature {
  return {
    attention: async (target) =>
      (await instructionProblems(core, target)).map((message) => ({
        code: 'bad-input',
        message,
        fix: { action: 'list-instructions' },
      })),
  };
}
