import { WaymarkError } from '../../protocol/errors';
import { AttemptError } from './attempt-error';
import type { AttemptState } from './call-types';
import type { Backoff } from './retries';

export interface CallTiming extends Backoff {
  /** How long one attempt may go without receiving a byte. */
  silenceMs: number;
  /** How long a whole call may take, retries included. */
  callMs: number;
}

export const DEFAULT_TIMING: CallTiming = {
  backoffMs: [500, 2000],
  longestWaitMs: 60_000,
  // Just under the five minutes after which Node's fetch times out by itself.
  silenceMs: 295_000,
  callMs: 15 * 60_000,
};

/** Aborts an attempt that makes no progress for `silenceMs`. */
export async function withIdleTimeout(
  silenceMs: number,
  state: AttemptState,
  attempt: (watched: AttemptState) => Promise<void>,
) {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new AttemptError('silence')), silenceMs);
  try {
    await attempt({
      received: state.received,
      signal: AbortSignal.any([state.signal, silence.signal]),
      onProgress() {
        timer.refresh();
        state.onProgress();
      },
    });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Runs `work` with a signal whose abort reason is a `WaymarkError`: 'cancelled' if `outer` aborts, or 'model-timeout'
 * after `callMs`.
 */
export async function withDeadline<Result>(
  name: string,
  callMs: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const cancel = () => controller.abort(new WaymarkError('cancelled', `The call to "${name}" was cancelled.`));
  const timer = setTimeout(() => {
    const cause = `The model "${name}" did not finish within ${Math.ceil(callMs / 60_000)} minutes.`;
    controller.abort(new WaymarkError('model-timeout', `${cause} Check its server, or seat a faster model.`));
  }, callMs);
  if (outer.aborted) cancel();
  outer.addEventListener('abort', cancel);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', cancel);
  }
}
