import { WaymarkError } from '../../sidecar/protocol/errors';

/** Stops waiting for some work when the signal aborts. The work itself goes on, unless `onAbort` ends it. */
export async function untilAborted<T>(work: Promise<T>, signal?: AbortSignal, onAbort?: () => void): Promise<T> {
  if (!signal) return work;
  let giveUp = () => {};
  const givenUp = new Promise<never>((_, reject) => {
    giveUp = () => {
      onAbort?.();
      reject(
        signal.reason instanceof Error && signal.reason.name === 'TimeoutError'
          ? new WaymarkError('sidecar-unavailable', 'The sidecar did not answer in time.', { action: 'run-doctor' })
          : new WaymarkError('cancelled', 'Cancelled.'),
      );
    };
  });
  signal.addEventListener('abort', giveUp);
  try {
    if (signal.aborted) giveUp();
    return await Promise.race([givenUp, work]);
  } finally {
    signal.removeEventListener('abort', giveUp);
  }
}
