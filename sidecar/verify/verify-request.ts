import { join } from 'node:path';
import type { CheckedParams } from '../protocol/methods';
import type { Verification } from '../protocol/verify';
import { parseLabels } from './labels';
import { withScratchMemory } from '../memory/scratch-memory';
import { splitHistory } from './split';
import { verifyIn } from './verify';
import { nameOf, textOf } from '../core/client-input';
import type { Core } from '../core/core';
import { absolute } from '../core/targets';

/** Checks every input before any model is called. */
export async function verify(
  { home, ranker, seats, models, settings }: Core,
  params: CheckedParams<'recall/verify'>,
  signal: AbortSignal,
): Promise<Verification> {
  const trial = {
    ranker,
    signal,
    budgetBytes: params.budgetBytes ?? settings.get('recall.budgetBytes'),
    distiller: await seats.named(params.distiller),
    judge: params.judge === undefined ? undefined : await models.caller(params.judge),
    labels: params.labels && parseLabels(await textOf(params.labels), nameOf(params.labels)),
    split: await splitHistory(absolute(params.session), signal),
  };
  return withScratchMemory(join(home, 'verify'), (memory) => verifyIn(memory, trial));
}
