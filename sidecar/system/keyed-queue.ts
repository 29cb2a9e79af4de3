/** Runs the tasks for each key one at a time, in order. A failed task does not block later ones. */
export class KeyedQueue {
  private readonly last = new Map<string, Promise<unknown>>();

  get busy(): boolean {
    return this.last.size > 0;
  }

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.last.get(key) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.last.get(key) === settled && this.last.delete(key));
    this.last.set(key, settled);
    return result;
  }

  /** Resolves when every task queued so far is done. */
  async finish(): Promise<void> {
    await Promise.all(this.last.values());
  }
}
