import { setTimeout as sleep } from 'node:timers/promises';
import type { Core } from '../core/core';
import { failureOf, type Failure } from '../protocol/errors';
import type { LinkHealth } from '../protocol/sync';

/** The wait after a change, so that changes close together are sent in one round. */
const DEBOUNCE_MS = 1000;
const FIRST_RETRY_MS = 2000;
const MAX_RETRY_MS = 5 * 60_000;
/** How long an exiting sidecar waits for its last changes to upload. */
const LAST_ROUND_MS = 2000;

/** Whether a failure is the server's, which every other store would hit too. */
export const isServerFailure = ({ code }: Failure) => code.startsWith('sync-');

/** Exponential back-off, with jitter so that machines do not all reconnect at once. */
export function retryDelayMs(failures: number, random = Math.random()): number {
  return Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** (failures - 1)) * (1 - random / 4);
}

export interface SyncJob {
  /** Whether a background round is allowed and has anything to do. */
  isNeeded(failing: boolean): boolean;
  runRound(signal: AbortSignal): Promise<unknown>;
}

/**
 * Runs one server's work serially. A background round starts soon after a local change, at each poll, and with back-off
 * after a failure.
 */
export class SyncScheduler {
  private readonly stopping = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private dueAt = Infinity;
  private hasChanges = false;
  private sendingChanges = false;
  private failures = 0;
  private failure?: Failure;

  constructor(
    private readonly core: Core,
    private readonly job: SyncJob,
  ) {
    this.schedule(DEBOUNCE_MS);
  }

  /** True while a local change is waiting or being sent. Polling and retries do not keep the sidecar alive. */
  get busy(): boolean {
    return this.failures === 0 && (this.hasChanges || this.sendingChanges);
  }

  get failing(): boolean {
    return this.failures > 0;
  }

  health(): LinkHealth {
    const { failure } = this;
    if (!failure || !this.job.isNeeded(true)) return { failure };
    return {
      failure,
      retryAt: new Date(Date.now() + (this.dueAt === Infinity ? 0 : this.dueAt - performance.now())).toISOString(),
    };
  }

  /** Schedules a round for a local change. It does not shorten a back-off. */
  syncSoon(): void {
    this.hasChanges = true;
    if (this.failures === 0 && this.dueAt > performance.now() + DEBOUNCE_MS) this.schedule(DEBOUNCE_MS);
  }

  /** Runs a round without the usual delay, unless the server is failing. It never rejects. */
  async syncAtOnce(): Promise<void> {
    if (!this.failing) await this.round();
  }

  /** Queues work behind whatever is running. `outer` is the caller's signal, and marks the work as user-requested. */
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

  /** Sends pending changes if that is quick, then stops. */
  async finish(): Promise<void> {
    if (this.busy) await Promise.race([this.hasChanges ? this.round() : this.queue, sleep(LAST_ROUND_MS)]);
    await this.stop();
  }

  private async round(): Promise<void> {
    this.dueAt = Infinity;
    [this.sendingChanges, this.hasChanges] = [this.hasChanges, false];
    if (this.job.isNeeded(this.failing)) await this.run((signal) => this.job.runRound(signal)).catch(() => undefined);
    else this.schedule(this.pollMs());
    this.sendingChanges = false;
  }

  private async attempt<T>(work: () => Promise<T>, automatic: boolean): Promise<T> {
    try {
      const result = await work();
      this.recordHealth(undefined);
      return result;
    } catch (error) {
      const failure = failureOf(error);
      if (failure.code !== 'cancelled' && (automatic || isServerFailure(failure))) this.recordHealth(failure);
      throw error;
    } finally {
      const healthyDelayMs = this.hasChanges ? DEBOUNCE_MS : this.pollMs();
      this.schedule(this.failures > 0 ? retryDelayMs(this.failures) : healthyDelayMs);
    }
  }

  private recordHealth(failure: Failure | undefined): void {
    const changed = failure?.message !== this.failure?.message;
    this.failures = failure ? this.failures + 1 : 0;
    this.failure = failure;
    if (!changed) return;
    this.core.log(failure ? 'sync failed' : 'sync recovered', { code: failure?.code });
    this.core.publish('status/changed', {});
  }

  private pollMs(): number {
    return this.core.settings.get('sync.pollSeconds') * 1000;
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.stopping.signal.aborted) return;
    this.dueAt = performance.now() + delayMs;
    this.timer = setTimeout(() => void this.round(), delayMs).unref();
  }
}
