import type { runMethods, RunOptions } from '../../protocol/runs';
import type { Target } from '../../protocol/method-schema';
import type { Services } from '../services';
import { requireAbsolute } from '../../core/targets';
import { requireRunSource } from '../../walker/runs/runs';
import type { HandlersOf } from './types';

export function runHandlers({ targets, runs }: Services): HandlersOf<typeof runMethods> {
  function destinationOf(target: Target, { paths }: RunOptions) {
    paths?.forEach(requireAbsolute);
    requireRunSource(target, paths);
    return targets.forIngest(target);
  }

  return {
    'run/plan': async ({ target, ...options }) => runs.plan(await destinationOf(target, options), options),
    'run/offerRedo': async ({ target }) => ({ plan: await runs.offerRedo(await destinationOf(target, {})) }),
    'run/start': async ({ target, interactive = false, ...options }) =>
      runs.start(await destinationOf(target, options), options, interactive),
    'run/continue': async ({ target, interactive = false }) =>
      runs.continue(await targets.forIngest(target), interactive),
    'run/status': ({ target }) => targets.read(target, (memory) => ({ run: runs.stateIn(memory) ?? null })),
    'run/control': ({ action }) => runs.control(action),
    'run/undo': ({ target, run }) => targets.requireExisting(target, 'run to undo', (memory) => runs.undo(memory, run)),
  };
}
