import { once } from 'node:events';

/** Keeps two walks off the same conversation, and off the turns that a fork shares with its parent. */
export class Claims {
  private readonly held = new Map<string, Promise<void>>();

  /** Waits until nobody holds any of the keys, then holds them all for the length of some work. */
  async holding<T>(keys: readonly string[], signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    for (let taken; (taken = keys.find((key) => this.held.has(key))) !== undefined;) {
      signal.throwIfAborted();
      const waited = new AbortController();
      await Promise.race([this.held.get(taken), once(signal, 'abort', { signal: waited.signal })]);
      waited.abort();
    }
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    for (const key of keys) this.held.set(key, released);
    try {
      return await work();
    } finally {
      for (const key of keys) this.held.delete(key);
      release();
    }
  }
}
