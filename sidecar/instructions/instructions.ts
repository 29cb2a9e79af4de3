import { InstructionFiles } from './files';
import { renderInstructions } from './render';
import { WaymarkError } from '../protocol/errors';
import type { instructionMethods } from '../protocol/instruction-methods';
import { GLOBAL_INSTRUCTION } from '../protocol/instructions';
import type { Target } from '../protocol/table';
import type { Core } from '../core/core';
import type { HandlersOf } from '../server/handlers/types';

async function filesOf({ home, targets }: Core, target: Target): Promise<InstructionFiles> {
  return new InstructionFiles(home, (await targets.place(target)).project);
}

/** A sentence for each instruction that reaches no model. */
export async function instructionProblems(core: Core, target: Target): Promise<string[]> {
  return (await filesOf(core, target))
    .list()
    .flatMap(({ path, problem }) => (problem ? `The instruction ${path} is not being sent. ${problem}` : []));
}

export function instructionHandlers(core: Core): HandlersOf<typeof instructionMethods> {
  const { targets, projects, publish } = core;
  function changed<T>(result: T): T {
    publish('status/changed', {});
    return result;
  }
  return {
    'instructions/list': async ({ target }) => ({ instructions: (await filesOf(core, target)).list() }),
    'instructions/set': async ({ target, name, ...change }) => {
      if (name.toLowerCase() !== GLOBAL_INSTRUCTION) {
        if (target.db !== undefined || target.scope === 'user')
          throw new WaymarkError('bad-usage', 'An instruction belongs to a project, unless it is named "global".');
        await projects.ensure(target);
      }
      return changed((await filesOf(core, target)).set(name, change));
    },
    'instructions/remove': async ({ target, name }) => changed((await filesOf(core, target)).remove(name)),
    'instructions/context': async ({ target, manual, automatic }) => {
      const inForce = (await targets.turnedOff(target)) ? [] : (await filesOf(core, target)).inForce(manual);
      const wanted = inForce.filter(({ mode }) => automatic || mode === 'manual');
      return { text: renderInstructions(wanted), names: wanted.map(({ name }) => name) };
    },
  };
}
