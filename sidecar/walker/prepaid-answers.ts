import type { BillingAccount } from '../models/billing/spend-log';
import { emptyBill, type Bill } from '../protocol/bill';
import { newId, sha256 } from '../system/ids';
import type { Distiller, DistilRequest, DistilResult } from './distiller';
import { shownText } from './turns';

interface PrepaidAnswer {
  answer: DistilResult;
  bill: Bill;
  /** The id that its calls have in the spend log, in place of a run's. */
  spendId: string;
}

/**
 * The answers that a preview has paid for, so that the walk which files the same turns does not pay again. They are
 * kept in memory only, since a preview stores nothing.
 */
export class PrepaidAnswers {
  private readonly answers = new Map<string, PrepaidAnswer>();

  constructor(private readonly transferSpend: (spendId: string, to: BillingAccount) => void) {}

  /** For a preview: keeps each answer, and gives a kept one again for nothing. */
  keeping(distiller: Distiller): Distiller {
    return {
      ...this.withoutPrepaidCost(distiller),
      distil: async (request, payer) => {
        const key = keyOf(distiller, request);
        const kept = this.answers.get(key);
        if (kept) return kept.answer;
        const spendId = newId();
        let bill = emptyBill();
        const onBill = (soFar: Bill) => {
          bill = soFar;
          payer.onBill?.(soFar);
        };
        const answer = await distiller.distil(request, { ...payer, run: spendId, onBill });
        this.answers.set(key, { answer, bill, spendId });
        return answer;
      },
    };
  }

  /** For a walk that files: uses a kept answer once, and takes what it cost onto the walk's own bill. */
  spending(distiller: Distiller): Distiller {
    return {
      ...this.withoutPrepaidCost(distiller),
      distil: async (request, payer) => {
        const kept = this.find(distiller, request);
        if (!kept) return distiller.distil(request, payer);
        this.transferSpend(kept.spendId, payer);
        this.answers.delete(keyOf(distiller, request));
        payer.onBill?.(kept.bill);
        return kept.answer;
      },
    };
  }

  private withoutPrepaidCost(distiller: Distiller): Distiller {
    const estimate = (request: DistilRequest) =>
      this.find(distiller, request) ? emptyBill() : distiller.estimate(request);
    return { ...distiller, estimate };
  }

  private find(distiller: Distiller, request: DistilRequest): PrepaidAnswer | undefined {
    return this.answers.size === 0 ? undefined : this.answers.get(keyOf(distiller, request));
  }
}

/** An answer cites turns by number, so the numbers must match as well as the words. */
function keyOf({ name }: Distiller, { turns }: DistilRequest): string {
  const said = turns.map(({ number, messages }) => [number, messages.map((one) => [one.key, shownText(one)])]);
  return sha256(JSON.stringify([name, said]));
}
