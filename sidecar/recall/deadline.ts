import { setImmediate as yieldTurn } from 'node:timers/promises';
import { WaymarkError } from '../protocol/errors';

/** The time limit of one recall. Late work keeps running, which warms the store and index for the next recall. */
export class Deadline {
  constructor(
    private readonly limitMs: number,
    private readonly caller: AbortSignal,
    private readonly startedAt: number,
  ) {}

  leftMs(): number {
    return this.limitMs - (performance.now() - this.startedAt);
  }

  /** Rejects when time runs out before `work` settles. `work` must call `check` before it changes any state. */
  async race<T>(work: Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      // A timer may fire a little early, and `check` must agree with it.
      timer = setTimeout(() => reject(this.late()), Math.max(0, this.leftMs()) + 2);
    });
    try {
      return await Promise.race([work, late]);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Throws if time is up or the caller has gone. It yields first, so that a pending disconnect is noticed. */
  async check(): Promise<void> {
    await yieldTurn();
    if (this.leftMs() <= 0) throw this.late();
    if (this.caller.aborted) throw new WaymarkError('cancelled', 'The caller stopped waiting for recall.');
  }

  private late(): WaymarkError {
    return new WaymarkError(
      'recall-late',
      `Recall missed its deadline of ${this.limitMs} ms, so the prompt went on without memory. ` +
        'If this keeps happening, raise the setting recall.deadlineMs.',
      { action: 'change-setting', setting: 'recall.deadlineMs' },
    );
  }
}
