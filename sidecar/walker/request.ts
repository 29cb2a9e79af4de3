import type { Memory } from '../memory/memory';
import { addBills, emptyBill, type Bill } from '../protocol/bill';
import { rank } from '../ranking/ranking';
import type { Distiller, DistilRequest } from './distiller';
import { afterPiece, nextPiece, type Piece, type Stretch } from './turns';

/** `replaced` holds the versions that a redo is about to withdraw. Shown, they would pass for already known. */
export function requestFor(
  memory: Memory,
  piece: Piece,
  mayWait: boolean,
  replaced: ReadonlySet<string> = new Set(),
): DistilRequest {
  const numbered = [...piece.background, ...piece.turns].map(({ messages }, index) => ({
    number: index + 1,
    messages,
  }));
  return {
    background: numbered.slice(0, piece.background.length),
    turns: numbered.slice(piece.background.length),
    mayWait,
    related: (text, limit) =>
      rank([memory], text, limit + replaced.size)
        .hits.filter((hit) => !replaced.has(hit.version))
        .slice(0, limit)
        .map(({ name, description, body, kind, author, date }) => ({ name, description, body, kind, author, date })),
  };
}

/** A bill for nothing, which has a price only if the distiller does. */
export function openingBill(distiller: Distiller): Bill {
  const { usd } = distiller.estimate({
    background: [],
    turns: [{ number: 1, messages: [] }],
    related: () => [],
    mayWait: false,
  });
  return emptyBill(usd === null ? null : 0);
}

/** What walking some turns is likely to cost. */
export function estimateWalk(memory: Memory, distiller: Distiller, turns: readonly Stretch[]): Bill {
  let bill = emptyBill();
  let left = turns;
  for (let piece; (piece = nextPiece(left, distiller.capacityChars)); left = afterPiece(left, piece)) {
    bill = addBills(bill, distiller.estimate(requestFor(memory, piece, false)));
  }
  return bill;
}
