import { once } from 'node:events';

/**
 * Locks on conversations and messages, so that two walks never take the same turns, even those that a fork shares with
 * its parent.
 */
export class WalkLocks {
  private readonly held = new Map<string, Promise<void>>();

  /**
   * Waits until all the keys are free, then holds them while `work` runs. `waited` tells it whether another walk came
   * first.
   */
  async withLock<T>(keys: readonly string[], signal: AbortSignal, work: (waited: boolean) => Promise<T>): Promise<T> {
    let waited = false;
    for (let taken; (taken = keys.find((key) => this.held.has(key))) !== undefined;) {
      signal.throwIfAborted();
      const over = new AbortController();
      await Promise.race([this.held.get(taken), once(signal, 'abort', { signal: over.signal })]);
      over.abort();
      waited = true;
    }
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    for (const key of keys) this.held.set(key, released);
    try {
      return await work(waited);
    } finally {
      for (const key of keys) this.held.delete(key);
      release();
    }
  }
}
