import { addBills, emptyBill, type Bill } from '../../protocol/bill';
import { failureOf } from '../../protocol/errors';
import type { Exchange, Prompt, Received } from '../calls/exchange';
import { Fault } from '../calls/fault';
import { splitReasoning } from '../calls/reasoning';
import { expectedBill, freeBill, promptTokens, receivedBill } from './bills';
import type { Account, Outcome, Spend } from './spend';
import type { Pricing } from './terms';

/** Who pays for a call, and who is watching it. */
export interface Payer extends Account {
  /** Asked before each attempt, with the most that it is likely to cost. Throws to refuse it. */
  admit?: (reserve: Bill) => void;
  /** How many dollars are left to spend. A reply is held to what they buy. */
  leftUsd?: () => number;
  /** The call's bill so far, retries included: as the model streams, and finally before the call ends. */
  onBill?: (bill: Bill) => void;
  signal: AbortSignal;
}

/** Counting reads the whole reply, so it is done again only when the reply has grown by this factor. */
const RECOUNT_GROWTH = 1.02;

/** Failures that an editor's model reports before it does any work. */
const TURNED_AWAY = ['no-window', 'not-found', 'model-login', 'model-quota', 'model-rejected', 'model-context'];

/** The output limit is far above any likely reply, and reserving it would let one call use up the cap. */
function likelyOutput({ maxOutputTokens }: Prompt, inputTokens: number): number {
  return Math.min(maxOutputTokens, Math.ceil(400 + inputTokens / 4));
}

/** Bills the attempts of one call: each is reserved before it starts, and settled however it ends. */
export class Meter {
  private settled = emptyBill();

  constructor(
    private readonly spend: Spend,
    private readonly model: string,
    private readonly pricing: Pricing,
    private readonly payer: Payer,
  ) {}

  /** Lowers a prompt's output limit to what the money left can buy, so that a long reply cannot pass a budget or the cap. */
  affordable(prompt: Prompt): Prompt {
    const input = promptTokens(prompt);
    const cost = (output: number) => expectedBill(input, output, this.pricing).usd ?? 0;
    const leftUsd = Math.min(this.payer.leftUsd?.() ?? Infinity, this.spend.leftUsd(this.payer));
    const [least, most] = [cost(0), cost(prompt.maxOutputTokens)];
    if (most <= leftUsd || most === least) return prompt;
    const bought = Math.floor((prompt.maxOutputTokens * (leftUsd - least)) / (most - least));
    // With less than the likely reply left, the attempt is refused.
    return { ...prompt, maxOutputTokens: Math.max(bought, likelyOutput(prompt, input)) };
  }

  async attempt(prompt: Prompt, signal: AbortSignal, run: (exchange: Exchange) => Promise<void>): Promise<Received> {
    signal.throwIfAborted();
    const input = promptTokens(prompt);
    const reserve = expectedBill(input, likelyOutput(prompt, input), this.pricing);
    this.payer.admit?.(reserve);
    const reservation = this.spend.reserve(this.model, this.payer, reserve);

    const received: Received = { text: '', thinking: '' };
    const soFar = () => receivedBill(received, input, this.pricing);
    const enough = new AbortController();
    let countedChars = -1;
    const onProgress = () => {
      const chars = received.text.length + received.thinking.length;
      if (chars <= countedChars * RECOUNT_GROWTH) return;
      countedChars = chars;
      const bill = soFar();
      reservation.progress(bill);
      this.payer.onBill?.(addBills(this.settled, bill));
      if (prompt.isEnough?.(splitReasoning(received.text).answer)) enough.abort();
    };

    let outcome: Outcome = 'answered';
    let free = false;
    try {
      onProgress();
      await run({ received, onProgress, signal: AbortSignal.any([signal, enough.signal]) });
      return received;
    } catch (error) {
      if (enough.signal.aborted && !signal.aborted) return received;
      outcome = signal.aborted ? 'abandoned' : 'failed';
      free =
        countedChars === 0 && (error instanceof Fault ? !error.charged : TURNED_AWAY.includes(failureOf(error).code));
      throw error;
    } finally {
      const bill = free ? freeBill(this.pricing) : soFar();
      reservation.settle(outcome, bill);
      this.settled = addBills(this.settled, bill);
      this.payer.onBill?.(this.settled);
    }
  }
}
