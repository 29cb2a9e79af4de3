import type { runMethods, RunOptions } from '../../protocol/runs';
import type { Target } from '../../protocol/method-schema';
import type { Services } from '../services';
import { requireAbsolute } from '../../core/targets';
import { requireRunSource } from '../../walker/runs/run-scope';
import type { HandlersOf } from './types';

export function runHandlers({ targets, runs }: Services): HandlersOf<typeof runMethods> {
  function destinationOf(target: Target, { paths }: RunOptions) {
    paths?.forEach(requireAbsolute);
    requireRunSource(target, paths);
    return targets.forIngest(target);
  }

  return {
    'run/plan': async ({ target, ...options }) => runs.planner.plan(await destinationOf(target, options), options),
    'run/offerRedo': async ({ target }) => ({ plan: await runs.planner.offerRedo(await destinationOf(target, {})) }),
    'run/start': async ({ target, interactive, pricedFor, ...options }) =>
      runs.start(await destinationOf(target, options), options, { interactive, pricedFor }),
    'run/planRest': async ({ target, ...budget }) => runs.planner.planRest(await targets.forIngest(target), budget),
    'run/continue': async ({ target, interactive, pricedFor, ...budget }) =>
      runs.continue(await targets.forIngest(target), budget, { interactive, pricedFor }),
    'run/setBudget': ({ target, ...budget }) =>
      targets.write(target, (memory) => ({ run: runs.setBudget(memory, budget) ?? null })),
    'run/status': ({ target }) => targets.read(target, (memory) => ({ run: runs.stateIn(memory) ?? null })),
    'run/control': (params) => runs.control(params),
    'run/dismiss': ({ target }) =>
      targets.requireExisting(target, 'run to dismiss', (memory) => runs.ended.dismiss(memory)),
    'run/undo': ({ target, run }) =>
      targets.requireExisting(target, 'run to undo', (memory) => runs.ended.undo(memory, run)),
  };
}
