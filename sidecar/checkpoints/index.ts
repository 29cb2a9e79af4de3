import { existsSync } from 'node:fs';
import type { Core } from '../core/core';
import { failureOf } from '../protocol/errors';
import type { Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';
import { CheckpointCommands } from './checkpoint-commands';
import { workspaceOf } from './checkpoint-folder';
import { Checkpoints, type CheckpointRequest } from './checkpoints';

const SWEEP_AFTER_MS = 60_000;
const SWEEP_EVERY_MS = 86_400_000;

export function createCheckpoints(core: Core) {
  const { memories, targets, settings, projects, log } = core;
  const checkpoints = new Checkpoints(core);
  const report = (error: unknown) => log('checkpoints not pruned', { code: failureOf(error).code });

  memories.onChange(({ id }, changes) => {
    if (changes.some(({ table, gone }) => table === 'checkpoints' && gone.length > 0))
      checkpoints.prune(id).catch(report);
  });
  // Expire checkpoints daily too, for projects that get no more prompts.
  const sweep = (afterMs: number) =>
    setTimeout(() => {
      for (const { id } of projects.list().filter((project) => existsSync(checkpoints.folderOf(project.id)))) {
        memories.use(memories.ofProject(id), (memory) => checkpoints.expire(memory)).catch(report);
      }
      sweep(SWEEP_EVERY_MS);
    }, afterMs).unref();
  sweep(SWEEP_AFTER_MS);

  return {
    commands: new CheckpointCommands(core, checkpoints),
    /** Takes a checkpoint of the working tree that contains `cwd`. Resolves when the agent may start. */
    async before({
      cwd,
      expiresAt,
      ...prompt
    }: Omit<CheckpointRequest, 'root'> & { cwd: string; expiresAt: number }): Promise<void> {
      if (!settings.get('checkpoints.enabled', prompt.project)) return;
      await checkpoints.takeBeforePrompt({ ...prompt, root: await workspaceOf(core, cwd) }, expiresAt);
    },
    busy: () => checkpoints.busy,
    finish: () => checkpoints.finish(),
    async findings(target: Target): Promise<Finding[]> {
      const { project } = await targets.place(target);
      if (!settings.get('checkpoints.enabled', project)) return [];
      const failure = checkpoints.failures.get(project);
      return failure
        ? [{ state: 'warning', detail: `The latest prompt has no checkpoint. ${failure.message}`, fix: failure.fix }]
        : [{ state: 'ok', detail: 'The files are recorded before each prompt.' }];
    },
  };
}
