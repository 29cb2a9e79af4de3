import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Store } from '../store/store';

/**
 * How long one transaction may run before it yields to prompts. An erase gets longer, since each rewrites the store.
 */
const BATCH_MS = { transact: 20, erase: 1000 };

export type CommitKind = keyof typeof BATCH_MS;

/** Processes items in short transactions. Others may write between them, so `work` is told which item starts one. */
export async function inBatches<Item extends string | object>(
  store: Store,
  commit: CommitKind,
  items: readonly Item[],
  work: (item: Item, opens: boolean) => void,
): Promise<void> {
  const waiting = items.toReversed();
  while (waiting.length > 0) {
    store[commit](() => {
      let deadline: number | undefined;
      for (let item; performance.now() < (deadline ?? Infinity) && (item = waiting.pop()) !== undefined;) {
        work(item, deadline === undefined);
        deadline ??= performance.now() + BATCH_MS[commit];
      }
    });
    await yieldTurn();
  }
}
