import type { Store } from './store';
import { giveWay, SLICE_MS } from '../system/time-slices';

export type CommitKind = 'transact' | 'erase';

/**
 * Processes items in short transactions. Others may write between them, so `work` is told which item starts one. Each
 * erasure is a transaction of its own, and the files are rewritten once, at the end.
 */
export async function inBatches<Item extends string | object>(
  store: Store,
  commit: CommitKind,
  items: readonly Item[],
  work: (item: Item, opens: boolean) => void,
): Promise<void> {
  const waiting = items.toReversed();
  const erases = commit === 'erase';
  function batch(): void {
    let deadline: number | undefined;
    for (let item; performance.now() < (deadline ?? Infinity) && (item = waiting.pop()) !== undefined;) {
      work(item, deadline === undefined);
      deadline ??= erases ? 0 : performance.now() + SLICE_MS;
    }
  }
  try {
    while (waiting.length > 0) {
      store[erases ? 'beginErasing' : 'transact'](batch);
      await giveWay();
    }
  } finally {
    if (erases && items.length > 0) await store.finishErasing();
  }
}
