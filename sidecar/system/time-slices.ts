import { setImmediate as yieldTurn } from 'node:timers/promises';

/** How long background work may hold the sidecar's one thread. */
export const SLICE_MS = 5;
/** A recall takes several turns of the event loop. If it got only one, it would wait out a slice before each. */
const TURNS_GIVEN = 12;

/** Long work that yields wherever it may be paused. */
export type Steps<Result = void> = Generator<void, Result, void>;

export type Pause = () => Promise<void>;

/** Lets the requests that are waiting run to their end. It costs microseconds when there are none. */
export async function giveWay(): Promise<void> {
  for (let turn = 0; turn < TURNS_GIVEN; turn++) await yieldTurn();
}

/** Returns a function for long work to call often. It lets other clients in after each slice, and throws once aborted. */
export function timeSlicer(signal?: AbortSignal): Pause {
  let began = performance.now();
  return async () => {
    if (performance.now() - began < SLICE_MS) return;
    await giveWay();
    signal?.throwIfAborted();
    began = performance.now();
  };
}

/** Calls `work` for each item, and gives way after each slice. The first slice runs before this returns. */
export async function eachInSlices<Item>(items: Iterable<Item>, work: (item: Item) => unknown): Promise<void> {
  let began = performance.now();
  for (const item of items) {
    work(item);
    if (performance.now() - began < SLICE_MS) continue;
    await giveWay();
    began = performance.now();
  }
}

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export function runInSlices(steps: Steps): Promise<void> {
  return eachInSlices(steps, () => undefined);
}

export async function mapInSlices<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const pause = timeSlicer();
  const results: Result[] = [];
  for (const item of items) {
    results.push(await work(item));
    await pause();
  }
  return results;
}

const BYTES_PER_STEP = 1024 * 1024;

/** Views of a large buffer, each small enough to hash or copy in one step. */
export function* piecesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += BYTES_PER_STEP) yield bytes.subarray(at, at + BYTES_PER_STEP);
}
