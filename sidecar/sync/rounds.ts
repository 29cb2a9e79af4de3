import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, type Failure } from '../protocol/errors';
import type { LinkHealth } from '../protocol/sync';

/** Changes that come close together travel together. */
const GATHER_MS = 1000;
const FIRST_RETRY_MS = 2000;
const SLOWEST_RETRY_MS = 5 * 60_000;
/** How long a sidecar that is exiting waits for the last changes to go up. */
const LAST_ROUND_MS = 2000;

/** Whether a failure is the server's, and so everything else would meet it too. */
export const isServerFailure = ({ code }: Failure) => code.startsWith('sync-');

/** Doubles with each failure, and is spread so that machines that lost a server together do not return together. */
export function retryDelayMs(failures: number, random = Math.random()): number {
  return Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** (failures - 1)) * (1 - random / 4);
}

export interface RoundsParts {
  /** False while nothing may or need be done unasked. */
  wanted: (failing: boolean) => boolean;
  round: (signal: AbortSignal) => Promise<unknown>;
  pollMs: () => number;
  /** Hears when the server starts or stops failing. */
  onHealth: (failure?: Failure) => void;
}

/** Runs the work for one server, one piece at a time and in the background: soon after a change, and now and then. */
export class Rounds {
  private readonly stopping = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private dueAt = Infinity;
  private changed = false;
  private carrying = false;
  private failures = 0;
  private failure?: Failure;

  constructor(private readonly parts: RoundsParts) {
    this.schedule(GATHER_MS);
  }

  /** Only a change on its way keeps a sidecar alive. Polling does not, nor does waiting for a server that is down. */
  get busy(): boolean {
    return this.failures === 0 && (this.changed || this.carrying);
  }

  get failing(): boolean {
    return this.failures > 0;
  }

  health(): LinkHealth {
    const { failure } = this;
    if (!failure || !this.parts.wanted(true)) return { failure };
    return { failure, retryAt: new Date(this.dueAt === Infinity ? Date.now() : this.dueAt).toISOString() };
  }

  /** Something has changed here. It does not cut a back-off short. */
  soon(): void {
    this.changed = true;
    if (this.failures === 0 && this.dueAt > Date.now() + GATHER_MS) this.schedule(GATHER_MS);
  }

  /** Does some work once that in hand is done. */
  run<T>(work: (signal: AbortSignal) => Promise<T>, outer?: AbortSignal): Promise<T> {
    const signal = outer ? AbortSignal.any([outer, this.stopping.signal]) : this.stopping.signal;
    const result = this.queue.then(() => this.attempt(() => work(signal), outer === undefined));
    this.queue = result.catch(() => undefined);
    return result;
  }

  async stop(): Promise<void> {
    clearTimeout(this.timer);
    this.stopping.abort();
    await this.queue;
  }

  async finish(): Promise<void> {
    if (this.busy) await Promise.race([this.changed ? this.round() : this.queue, sleep(LAST_ROUND_MS)]);
    await this.stop();
  }

  private async round(): Promise<void> {
    this.dueAt = Infinity;
    [this.carrying, this.changed] = [this.changed, false];
    if (this.parts.wanted(this.failing)) await this.run(this.parts.round).catch(() => undefined);
    else this.schedule(this.parts.pollMs());
    this.carrying = false;
  }

  private async attempt<T>(work: () => Promise<T>, automatic: boolean): Promise<T> {
    try {
      const result = await work();
      this.report(undefined);
      return result;
    } catch (error) {
      const failure = failureOf(error);
      if (failure.code !== 'cancelled' && (automatic || isServerFailure(failure))) this.report(failure);
      throw error;
    } finally {
      const calmMs = this.changed ? GATHER_MS : this.parts.pollMs();
      this.schedule(this.failures > 0 ? retryDelayMs(this.failures) : calmMs);
    }
  }

  private report(failure: Failure | undefined): void {
    const isNews = failure?.message !== this.failure?.message;
    this.failures = failure ? this.failures + 1 : 0;
    this.failure = failure;
    if (isNews) this.parts.onHealth(failure);
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.stopping.signal.aborted) return;
    this.dueAt = Date.now() + delayMs;
    this.timer = setTimeout(() => void this.round(), delayMs).unref();
  }
}
