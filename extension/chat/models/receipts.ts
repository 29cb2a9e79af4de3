import { randomUUID } from 'node:crypto';
import { addBills, emptyBill, totalTokens, type Bill } from '../../../sidecar/protocol/bill';
import type { ChatReply } from '../../../sidecar/protocol/chat';
import type { Failure } from '../../../sidecar/protocol/errors';
import type { Target } from '../../../sidecar/protocol/method-schema';
import { formatCount, formatUsd } from '../../../sidecar/wording/format';

/** The usage of one turn's calls to the user's own model. */
export interface Receipt {
  target?: Target;
  /** The turn's abort signal. The editor does not forward a cancellation once a reply has begun. */
  signal: AbortSignal;
  /** Identifies this record in a request that passes through the editor to our provider. */
  modelOptions: { waymarkReceipt: string };
  bill: Bill;
  last?: ChatReply;
  /** Why a call failed. The editor passes on only an error's message, which would lose the fix. */
  failure?: Failure;
  close(): void;
}

/** Passes usage from the model provider to the chat participant, since the editor's API has no field for it. */
export class Receipts {
  private readonly opened = new Map<unknown, Receipt>();

  open({ target, signal }: Pick<Receipt, 'target' | 'signal'>): Receipt {
    const id = randomUUID();
    const close = () => void this.opened.delete(id);
    const receipt = { target, signal, modelOptions: { waymarkReceipt: id }, bill: emptyBill(), close };
    this.opened.set(id, receipt);
    return receipt;
  }

  find(modelOptions: Readonly<Record<string, unknown>> | undefined): Receipt | undefined {
    return this.opened.get(modelOptions?.waymarkReceipt);
  }
}

export function addReply(receipt: Receipt, reply: ChatReply): void {
  receipt.bill = addBills(receipt.bill, reply.bill);
  receipt.last = reply;
}

/** The turn's cost and how full the context is. An editor's model reports neither, so it gets the estimate alone. */
export function describeReceipt({ bill, last }: Receipt, estimate: ChatReply['context']): string[] {
  const { usedTokens, windowTokens } = last?.context ?? estimate;
  const about = !last || bill.estimated ? 'about ' : '';
  const percent = Math.min(100, Math.round((100 * usedTokens) / windowTokens));
  const context = `context ${percent < 1 ? 'under 1' : about + String(percent)}% full`;
  if (!last) return [context];
  const tokens = `${about}${formatCount(totalTokens(bill.tokens))} tokens`;
  return [...(bill.usd === null ? [] : [about + formatUsd(bill.usd)]), tokens, context];
}
