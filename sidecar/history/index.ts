import { finishDeletions } from './deleting';
import type { Memory } from '../memory/memory';
import { failureOf } from '../protocol/errors';
import type { Attention, Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/table';
import { newId } from '../system/ids';
import type { createCheckpoints } from '../checkpoints';
import type { Core } from '../core/core';
import { instructionProblems } from '../instructions/instructions';
import { Replies } from './replies';

/** The tables that a list of conversations is made from. */
const LISTED = ['conversations', 'messages', 'ledger'];

export type ChatServices = Core & {
  history: ReturnType<typeof createHistory>;
  checkpoints: ReturnType<typeof createCheckpoints>;
};

export function createHistory(core: Core) {
  const revisions = new WeakMap<Memory, string>();
  const tidied = new WeakSet<Memory>();
  core.memories.onChange((memory, changes) => {
    if (changes.some(({ table }) => LISTED.includes(table))) revisions.delete(memory);
    if (tidied.has(memory)) return;
    tidied.add(memory);
    try {
      finishDeletions(memory);
    } catch (error) {
      core.log('deleted text not removed', { code: failureOf(error).code });
    }
  });

  return {
    replies: new Replies(core),
    /** Changes whenever the list of conversations may have. */
    revisionOf(memory: Memory): string {
      const revision = revisions.get(memory) ?? newId();
      revisions.set(memory, revision);
      return revision;
    },
    attention: async (target: Target) =>
      (await instructionProblems(core, target)).map((message): Attention => ({ code: 'bad-input', message })),
    findings: async (target: Target) =>
      (await instructionProblems(core, target)).map((detail): Finding => ({ state: 'warning', detail })),
  };
}
