import type { Memory } from '../memory/memory';
import { notesWhere } from '../notes/note-storage';
import { addBills, emptyBill, type Bill } from '../protocol/bill';
import { findSimilarNotes } from '../ranking/similar-notes';
import type { Distiller, DistilRequest } from './distiller';
import { afterBatch, needsModel, nextBatch, type TurnBatch, type TurnSegment } from './turns';

/**
 * Builds the distiller's request for a batch. `replaced` holds the versions that a redo will withdraw. They are left
 * out of the related notes, or the distiller would skip them as already known.
 */
export function buildDistilRequest(
  memory: Memory,
  batch: TurnBatch,
  mayWait: boolean,
  replaced: ReadonlySet<string> = new Set(),
): DistilRequest {
  const numbered = [...batch.background, ...batch.turns].map(({ messages }, index) => ({
    number: index + 1,
    messages,
  }));
  return {
    background: numbered.slice(0, batch.background.length),
    turns: numbered.slice(batch.background.length),
    mayWait,
    related: (text, limit) =>
      findSimilarNotes([memory], text, limit + replaced.size)
        .hits.filter((hit) => !replaced.has(hit.version))
        .slice(0, limit),
    recent: (limit) =>
      notesWhere(memory.store, `state = 'active' ORDER BY versions.id DESC LIMIT ?`, [limit + replaced.size])
        .filter((note) => !replaced.has(note.version))
        .slice(0, limit),
  };
}

/** An empty bill, whose cost is 0 for a priced distiller and null for an unpriced one. */
export function zeroBillFor(distiller: Distiller): Bill {
  const { usd } = distiller.estimate({
    background: [],
    turns: [{ number: 1, messages: [] }],
    related: () => [],
    mayWait: false,
  });
  return emptyBill(usd === null ? null : 0);
}

/** What walking some turns is likely to cost. */
export function estimateWalk(memory: Memory, distiller: Distiller, turns: readonly TurnSegment[]): Bill {
  let bill = emptyBill();
  let left = turns;
  for (let batch; (batch = nextBatch(left, distiller.capacityChars)); left = afterBatch(left, batch)) {
    if (needsModel(batch)) bill = addBills(bill, distiller.estimate(buildDistilRequest(memory, batch, false)));
  }
  return bill;
}
