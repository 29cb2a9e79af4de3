/** Does the work for each key in the order that it was given. A failure holds up nothing that follows. */
export class Queues {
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

  /** Settles once all that has been given so far is done. */
  async finish(): Promise<void> {
    await Promise.all(this.last.values());
  }
}
