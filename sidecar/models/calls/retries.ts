import { setTimeout as sleep } from 'node:timers/promises';
import { AttemptError } from './attempt-error';
import type { Endpoint, ModelPrompt } from './call-types';
import { classifyError, explainFailure } from './explain-failure';

export interface Backoff {
  /** The wait before each retry of a transient error, so also the number of retries. `Retry-After` overrides a wait. */
  backoffMs: readonly number[];
  /** A longer `Retry-After` fails the call. */
  longestWaitMs: number;
}

export interface RetryOptions {
  endpoint: Endpoint;
  /** Used only to keep the prompt's text out of error messages. */
  prompt: ModelPrompt;
  backoff: Backoff;
  signal: AbortSignal;
  /** Returning false fails the call, whatever the error. */
  canRetry?: () => boolean;
  /** May change the next attempt to avoid what the endpoint rejected. True retries at once, outside the retry count. */
  adjustRequest?: (failure: AttemptError) => boolean;
}

/**
 * The retry loop of every call that Waymark makes to a model endpoint: distilling, chat and embeddings. The SDKs' own
 * retries are turned off. Rejects with a `WaymarkError`, or with the signal's reason.
 */
export async function withRetries<Result>(options: RetryOptions, attempt: () => Promise<Result>): Promise<Result> {
  const { endpoint, prompt, backoff, signal, canRetry, adjustRequest } = options;
  const waitsLeft = [...backoff.backoffMs];
  for (;;) {
    try {
      return await attempt();
    } catch (failure) {
      if (!(failure instanceof AttemptError)) throw failure;
      if (canRetry?.() === false) throw explainFailure(failure, endpoint, prompt);
      if (adjustRequest?.(failure)) continue;
      const backoffMs = classifyError(failure).transient ? waitsLeft.shift() : undefined;
      const waitMs = failure.detail.retryAfterMs ?? backoffMs ?? 0;
      if (backoffMs === undefined || waitMs > backoff.longestWaitMs) throw explainFailure(failure, endpoint, prompt);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
