import type { Memory } from '../memory/memory';
import { notesWhere } from '../notes/note-storage';
import { addBills, emptyBill, type Bill } from '../protocol/bill';
import { findSimilarNotes } from '../ranking/similar-notes';
import type { Message } from '../transcripts/transcript';
import type { Distiller, DistilRequest } from './distiller';
import { afterBatch, messagesOf, needsModel, nextBatch, type TurnBatch, type TurnSegment } from './turns';

/** Only the nearest ones are read, so that filing a long history newest first takes linear time. */
const MAX_LATER_CONVERSATIONS = 100;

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
    saidLater: () => filedMessagesAfter(memory, messagesOf(batch.turns).at(-1)?.at ?? ''),
    recent: (limit) =>
      notesWhere(memory.store, `state = 'active' AND kind != 'episode' ORDER BY versions.id DESC LIMIT ?`, [
        limit + replaced.size,
      ])
        .filter((note) => !replaced.has(note.version))
        .slice(0, limit),
  };
}

async function filedMessagesAfter({ store, catalogue }: Memory, date: string): Promise<Message[]> {
  const later = store.all<{ key: string }>(
    `SELECT key FROM conversations WHERE first_at > ? AND NOT private AND key IN (SELECT conversation FROM walks)
     ORDER BY first_at LIMIT ${MAX_LATER_CONVERSATIONS}`,
    [date],
  );
  // A conversation whose text is lost is reported when it is itself read.
  const messages = await Promise.all(later.map(({ key }) => catalogue.messages(key).catch(() => [])));
  return messages.flat().filter(({ role }) => role === 'user');
}

/** An empty bill, whose cost is 0 for a priced distiller and null for an unpriced one. */
export function zeroBillFor(distiller: Distiller): Bill {
  const { usd, listUsd } = distiller.estimate({
    background: [],
    turns: [{ number: 1, messages: [] }],
    related: () => [],
    mayWait: false,
  });
  return { ...emptyBill(usd === null ? null : 0), ...(listUsd !== undefined && { listUsd: 0 }) };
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
