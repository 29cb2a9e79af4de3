import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint, Prompt } from './exchange';
import { diagnose, explain } from './explain';
import type { Fault } from './fault';

export interface Backoff {
  /** The waits before each retry of a passing fault, unless the server names its own. */
  backoffMs: readonly number[];
  /** A longer Retry-After ends the call. */
  longestWaitMs: number;
}

/** Gives a way to wait out one call's faults. It rejects with the explanation once another try is not worth making. */
export function retrier({ backoffMs, longestWaitMs }: Backoff, endpoint: Endpoint, signal: AbortSignal) {
  const left = [...backoffMs];
  return async (fault: Fault, prompt: Prompt): Promise<void> => {
    const usualMs = diagnose(fault).passing ? left.shift() : undefined;
    const waitMs = fault.detail.retryAfterMs ?? usualMs ?? 0;
    if (usualMs === undefined || waitMs > longestWaitMs) throw explain(fault, endpoint, prompt);
    await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  };
}
