import { once } from 'node:events';

/** Keeps two walks off the same conversation, and off the turns that a fork shares with its parent. */
export class Claims {
  private readonly held = new Map<string, Promise<void>>();

  /** Waits until nobody holds any of the keys, then holds them all for some work, which is told if it had to wait. */
  async holding<T>(keys: readonly string[], signal: AbortSignal, work: (waited: boolean) => Promise<T>): Promise<T> {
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
