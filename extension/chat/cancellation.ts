import type { CancellationToken } from 'vscode';

export function toAbortSignal(token: CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  else token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

/** The result of `work`, or undefined if the signal aborts first. The work is not cancelled. */
export function unlessAborted<T>(signal: AbortSignal, work: PromiseLike<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Like `unlessAborted`, but also gives up after `ms`. */
export async function withDeadline<T>(ms: number, signal: AbortSignal, work: PromiseLike<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)));
  try {
    return await unlessAborted(signal, Promise.race([work, late]));
  } finally {
    clearTimeout(timer);
  }
}
