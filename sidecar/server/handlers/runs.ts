import { WaymarkError } from '../../protocol/errors';
import type { runMethods, RunOptions } from '../../protocol/runs';
import type { Target } from '../../protocol/table';
import type { Services } from '../services';
import { absolute } from '../../core/targets';
import type { HandlersOf } from './types';

export function runHandlers({ targets, runs }: Services): HandlersOf<typeof runMethods> {
  function subjectOf(target: Target, { paths }: RunOptions) {
    paths?.forEach(absolute);
    if (target.db !== undefined && !paths) {
      throw new WaymarkError('bad-usage', 'A store file has no history of its own. Give the paths to ingest into it.');
    }
    return targets.forIngest(target);
  }

  return {
    'run/plan': async ({ target, ...options }) => runs.plan(await subjectOf(target, options), options),
    'run/start': async ({ target, interactive = false, ...options }) =>
      runs.start(await subjectOf(target, options), options, interactive),
    'run/continue': async ({ target, interactive = false }) =>
      runs.continue(await targets.forIngest(target), interactive),
    'run/status': ({ target }) => targets.read(target, (memory) => ({ run: runs.stateIn(memory) ?? null })),
    'run/control': ({ action }) => runs.control(action),
    'run/undo': ({ target, run }) => targets.existing(target, 'run to undo', (memory) => runs.undo(memory, run)),
  };
}
