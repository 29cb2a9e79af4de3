import { setImmediate as yieldTurn } from 'node:timers/promises';

const SLICE_MS = 10;

export type Pause = () => Promise<void>;

/** Returns a function for long work to call often. It lets other clients in after each slice, and throws once aborted. */
export function timeSlicer(signal?: AbortSignal): Pause {
  let began = performance.now();
  return async () => {
    if (performance.now() - began < SLICE_MS) return;
    await yieldTurn();
    signal?.throwIfAborted();
    began = performance.now();
  };
}
