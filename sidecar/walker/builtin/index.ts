import { setImmediate } from 'node:timers/promises';
import { emptyBill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { Distiller } from '../distiller';
import { file } from './filing/file';
import { openNotebook } from './filing/notebook';
import { findingsIn } from './finding/findings';
import { clearMemos } from './reading/memo';

/** How long a walk may work before it lets a recall through. */
const SLICE_MS = 3;

/** The distiller that needs no model. It is free, gives the same notes for the same request, and never waits. */
export const builtinDistiller: Distiller = {
  name: 'builtin',
  capacityChars: 200_000,
  estimate: () => emptyBill(0),
  async distil({ background, turns, related }, { signal, onBill }) {
    const notebook = openNotebook(related);
    let pausedAt = -Infinity;
    try {
      for (const found of findingsIn(background, turns)) {
        if (found) file(found.finding, notebook, found.saidAt);
        if (performance.now() - pausedAt < SLICE_MS) continue;
        await setImmediate();
        if (signal.aborted) throw new WaymarkError('cancelled', 'The walk was cancelled.');
        pausedAt = performance.now();
      }
    } finally {
      clearMemos();
    }
    onBill?.(emptyBill(0));
    return { kind: 'notes', ...notebook.changes() };
  },
};
