import { WaymarkError, type ErrorCode } from '../../protocol/errors';
import type { SeatAgent } from '../../protocol/seat-agents';
import { KeyedQueue } from '../../system/keyed-queue';
import type { BillingContext } from '../billing/meter';
import type { PastLimit } from './driver';

/** Failures that every call will meet until the user acts, or the plan's limit resets. */
export const LASTING_FAILURES: readonly ErrorCode[] = ['model-quota', 'model-login', 'agent-unusable'];
const HOLD_MS = 15 * 60_000;

/** Lets one agent call run at a time, and holds calls back for a while after a lasting failure. */
export class AgentCalls {
  private readonly queue = new KeyedQueue();
  private readonly holds = new Map<SeatAgent, { error: WaymarkError; until: number; liveOnly: boolean }>();

  constructor(private readonly now: () => number) {}

  holdAll(agent: SeatAgent, { error, until = this.now() + HOLD_MS }: PastLimit): void {
    this.holds.set(agent, { error, until, liveOnly: false });
  }

  release(agent: SeatAgent): void {
    this.holds.delete(agent);
  }

  /** Runs `call` after those before it. One that is cancelled while it waits ends at once. */
  run<Result>(agent: SeatAgent, payer: BillingContext, call: () => Promise<Result>): Promise<Result> {
    const { signal } = payer;
    return new Promise((resolve, reject) => {
      const cancel = () => reject(new WaymarkError('cancelled', 'The call was cancelled while it waited its turn.'));
      if (signal.aborted) cancel();
      signal.addEventListener('abort', cancel);
      void this.queue.run('', async () => {
        signal.removeEventListener('abort', cancel);
        if (!signal.aborted) await this.runUnlessHeld(agent, payer, call).then(resolve, reject);
      });
    });
  }

  private async runUnlessHeld<Result>(agent: SeatAgent, { purpose }: BillingContext, call: () => Promise<Result>) {
    const hold = this.holds.get(agent);
    if (hold && this.now() < hold.until && (purpose === 'live' || !hold.liveOnly)) throw hold.error;
    this.release(agent);
    try {
      return await call();
    } catch (error) {
      // A run or a command is the user's own attempt, and trying costs nothing, so only live walks are held.
      if (error instanceof WaymarkError && LASTING_FAILURES.includes(error.code))
        this.holds.set(agent, { error, until: this.now() + HOLD_MS, liveOnly: true });
      throw error;
    }
  }
}
