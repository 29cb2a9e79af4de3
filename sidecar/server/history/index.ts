import type { Core } from '../core';
import type { Feature } from '../feature';
import { instructionProblems } from './instructions';

export function createHistory(core: Core): Feature {
  return {
    attention: async (target) =>
      (await instructionProblems(core, target)).map((message) => ({ code: 'bad-input', message })),
    findings: async (target) =>
      (await instructionProblems(core, target)).map((detail) => ({ state: 'warning', detail })),
  };
}
