import { addBills, emptyBill, type Bill } from '../../protocol/bill';
import { failureOf } from '../../protocol/errors';
import type { Pricing } from './model-specs';
import type { BillingAccount, AttemptOutcome, SpendLog } from './spend-log';
import { AttemptError } from '../calls/attempt-error';
import type { AttemptState, ModelPrompt, ReceivedReply } from '../calls/call-types';
import { splitReasoning } from '../calls/reasoning-tags';
import { expectedBill, freeBill, promptTokens, receivedBill } from './bills';

/** What a call is billed to, with callbacks for limiting and observing its cost. */
export interface BillingContext extends BillingAccount {
  /** Called before each attempt with its estimated cost. Throw to prevent the attempt. */
  admit?: (reserve: Bill) => void;
  /** The remaining budget in dollars. The output limit is lowered to fit it. */
  leftUsd?: () => number;
  /**
   * Receives the call's running bill, retries included: while the model streams, and once more as each attempt ends.
   */
  onBill?: (bill: Bill) => void;
  signal: AbortSignal;
}

/** Counting tokens scans the whole reply, so it is repeated only after the reply has grown by this factor. */
const RECOUNT_GROWTH = 1.02;

/** Errors that an editor's model or an agent reports before doing any work, so they cost nothing. */
const UNBILLED_CODES = [
  'no-window',
  'agent-unusable',
  'not-found',
  'model-login',
  'model-quota',
  'model-rejected',
  'model-context',
];

/** The output limit is far above any likely reply, and reserving it would let one call use up the cap. */
function likelyOutput({ maxOutputTokens }: ModelPrompt, inputTokens: number): number {
  return Math.min(maxOutputTokens, Math.ceil(400 + inputTokens / 4));
}

/** Bills the attempts of one call: each is reserved before it starts, and settled however it ends. */
export class Meter {
  private settled = emptyBill();

  constructor(
    private readonly spend: SpendLog,
    private readonly model: string,
    private readonly pricing: Pricing,
    private readonly payer: BillingContext,
  ) {}

  /**
   * Lowers a prompt's output limit to what the remaining budget can buy, so a long reply cannot exceed it or the cap.
   */
  limitToBudget(prompt: ModelPrompt): ModelPrompt {
    const input = promptTokens(prompt);
    const cost = (output: number) => expectedBill(input, output, this.pricing).usd ?? 0;
    const leftUsd = Math.min(this.payer.leftUsd?.() ?? Infinity, this.spend.leftUsd(this.payer));
    const [minCost, maxCost] = [cost(0), cost(prompt.maxOutputTokens)];
    if (maxCost <= leftUsd || maxCost === minCost) return prompt;
    const affordableTokens = Math.floor((prompt.maxOutputTokens * (leftUsd - minCost)) / (maxCost - minCost));
    // If not even a typical reply is affordable, `attempt` refuses the call.
    return { ...prompt, maxOutputTokens: Math.max(affordableTokens, likelyOutput(prompt, input)) };
  }

  async attempt(
    prompt: ModelPrompt,
    signal: AbortSignal,
    run: (state: AttemptState) => Promise<void>,
  ): Promise<ReceivedReply> {
    signal.throwIfAborted();
    const input = promptTokens(prompt);
    const reserve = expectedBill(input, likelyOutput(prompt, input), this.pricing);
    this.payer.admit?.(reserve);
    const reservation = this.spend.reserve(this.model, this.payer, reserve);

    const received: ReceivedReply = { text: '', thinking: '' };
    const currentBill = () => receivedBill(received, input, this.pricing);
    const stopEarly = new AbortController();
    let countedChars = -1;
    const onProgress = () => {
      const chars = received.text.length + received.thinking.length;
      if (chars <= countedChars * RECOUNT_GROWTH) return;
      countedChars = chars;
      const bill = currentBill();
      reservation.progress(bill);
      this.payer.onBill?.(addBills(this.settled, bill));
      if (prompt.shouldStop?.(splitReasoning(received.text).answer)) stopEarly.abort();
    };

    let outcome: AttemptOutcome = 'answered';
    let free = false;
    try {
      onProgress();
      await run({ received, onProgress, signal: AbortSignal.any([signal, stopEarly.signal]) });
      return received;
    } catch (error) {
      if (stopEarly.signal.aborted && !signal.aborted) return received;
      outcome = signal.aborted ? 'abandoned' : 'failed';
      free =
        countedChars === 0 &&
        (error instanceof AttemptError ? !error.charged : UNBILLED_CODES.includes(failureOf(error).code));
      throw error;
    } finally {
      const bill = free ? freeBill(this.pricing) : currentBill();
      reservation.settle(outcome, bill);
      this.settled = addBills(this.settled, bill);
      this.payer.onBill?.(this.settled);
    }
  }
}
