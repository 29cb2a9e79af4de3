import { addBills, type Bill, totalTokens } from '../protocol/bill';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { Publish } from '../protocol/methods';
import type { Walked } from '../protocol/walks';
import { describeBill } from '../wording/format';
import type { Distiller } from './distiller';
import { addEffects, countsOf, footprintOf, hasEffects, noEffects, trailOf } from './footprint';
import { clearNotices } from './notices';
import { openingBill } from './request';
import { walk, type Selection } from './walk';

export function nothingWalked(bill: Bill): Walked {
  return {
    ingested: 0,
    failed: 0,
    skipped: 0,
    owed: 0,
    ...countsOf(noEffects()),
    ...bill,
    footprint: noEffects(),
    warnings: [],
  };
}

export interface ExplicitWalk extends Selection {
  distiller: Distiller;
  /** What the spend is booked to. */
  label: string;
  signal: AbortSignal;
  publish: Publish;
}

/** Walks all that is unmarked in one conversation, because the person asked. The distiller may not wait. */
export async function walkNow({ label, signal, publish, ...order }: ExplicitWalk): Promise<Walked> {
  const { memory, conversation, distiller } = order;
  const opening = openingBill(distiller);
  let bill = opening;
  let effects = noEffects();
  const outcome = await walk({
    ...order,
    call: { purpose: 'explicit', project: label, signal, onBill: (soFar) => (bill = addBills(opening, soFar)) },
    onLanded(landed) {
      effects = addEffects(effects, landed);
      for (const chip of hasEffects(landed) ? trailOf(memory, 1) : []) publish('walk/landed', chip);
    },
  }).catch((error: unknown) => {
    if (totalTokens(bill.tokens) === 0) throw error;
    const { code, message } = failureOf(error);
    throw new WaymarkError(code, `${message} Billed so far: ${describeBill(bill)}.`);
  });
  clearNotices(memory, conversation);
  return {
    ...nothingWalked(bill),
    ingested: Number(outcome === 'filed'),
    ...countsOf(effects),
    footprint: footprintOf(memory, effects),
  };
}
