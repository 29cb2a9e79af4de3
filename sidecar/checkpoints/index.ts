import { existsSync } from 'node:fs';
import { Checkpoints, type Prompt } from './checkpoints';
import { findCheckout } from '../projects/git';
import { canonical } from '../projects/places';
import { failureOf } from '../protocol/errors';
import type { Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/table';
import type { Core } from '../core/core';

const SWEEP_AFTER_MS = 60_000;
const SWEEP_EVERY_MS = 86_400_000;

export function createCheckpoints(core: Core) {
  const { memories, targets, settings, projects, log } = core;
  const keeper = new Checkpoints(core);
  const report = (error: unknown) => log('checkpoints not pruned', { code: failureOf(error).code });

  memories.onChange(({ id }, changes) => {
    if (changes.some(({ table, gone }) => table === 'checkpoints' && gone.length > 0)) keeper.prune(id).catch(report);
  });
  // A project that has no more prompts loses its old checkpoints too.
  const sweep = (afterMs: number) =>
    setTimeout(() => {
      for (const { id } of projects.list().filter((project) => existsSync(keeper.folderOf(project.id)))) {
        memories.use(memories.ofProject(id), (memory) => keeper.expire(memory)).catch(report);
      }
      sweep(SWEEP_EVERY_MS);
    }, afterMs).unref();
  sweep(SWEEP_AFTER_MS);

  return {
    keeper,
    /** Records the whole working tree that `cwd` is in. Settles when the agent may begin. */
    async before({ cwd, ...prompt }: Omit<Prompt, 'root'> & { cwd: string }): Promise<void> {
      if (!settings.get('checkpoints.enabled', prompt.project)) return;
      const root = findCheckout(canonical(cwd))?.root ?? (await targets.place({ cwd })).folder;
      await keeper.before({ ...prompt, root });
    },
    busy: () => keeper.busy,
    finish: () => keeper.finish(),
    async findings(target: Target): Promise<Finding[]> {
      const { project } = await targets.place(target);
      if (!settings.get('checkpoints.enabled', project)) return [];
      const trouble = keeper.troubles.get(project);
      return trouble
        ? [{ state: 'warning', detail: `The latest prompt has no checkpoint. ${trouble}` }]
        : [{ state: 'ok', detail: 'The files are recorded before each prompt.' }];
    },
  };
}
