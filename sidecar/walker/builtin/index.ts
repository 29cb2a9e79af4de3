import { emptyBill } from '../../protocol/bill';
import type { Distilled, Distiller, DistilRequest } from '../distiller';
import { file } from './filing/file';
import { openNotebook } from './filing/notebook';
import { findingsByTurn } from './finding/findings';

/** The distiller that needs no model. It is free, gives the same notes for the same request, and never waits. */
export const builtinDistiller: Distiller = {
  name: 'builtin',
  capacityChars: 200_000,
  estimate: () => emptyBill(0),
  distil: (request, context) =>
    Promise.resolve().then(() => {
      const distilled = extract(request);
      context.onBill?.(emptyBill(0));
      return distilled;
    }),
};

function extract({ background, turns, related }: DistilRequest): Distilled {
  const notebook = openNotebook(related);
  const unfiled = new Set(turns);
  for (const [turn, findings] of findingsByTurn([...background, ...turns])) {
    if (unfiled.has(turn)) for (const finding of findings) file(finding, notebook);
  }
  return { kind: 'notes', ...notebook.changes() };
}
