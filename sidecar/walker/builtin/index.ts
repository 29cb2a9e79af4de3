import { setImmediate } from 'node:timers/promises';
import { emptyBill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { Distiller } from '../distiller';
import { file } from './filing/file';
import { openNotebook } from './filing/notebook';
import { findingsByTurn } from './finding/findings';

/** The distiller that needs no model. It is free, gives the same notes for the same request, and never waits. */
export const builtinDistiller: Distiller = {
  name: 'builtin',
  capacityChars: 200_000,
  estimate: () => emptyBill(0),
  async distil({ background, turns, related }, { signal, onBill }) {
    const notebook = openNotebook(related);
    const unfiled = new Set(turns);
    for (const [turn, findings] of findingsByTurn([...background, ...turns])) {
      if (!unfiled.has(turn)) continue;
      for (const finding of findings) file(finding, notebook, turn.messages.at(-1)?.at);
      // A long conversation must not hold up a recall.
      await setImmediate();
      if (signal.aborted) throw new WaymarkError('cancelled', 'The walk was cancelled.');
    }
    onBill?.(emptyBill(0));
    return { kind: 'notes', ...notebook.changes() };
  },
};
