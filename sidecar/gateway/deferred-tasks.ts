/** Long enough for a reply's last bytes to leave, and for a client's next request to get in first. */
const DELAY_MS = 25;

/** Runs work that no client waits for, in order, after a short delay. */
export class DeferredTasks {
  private readonly waiting: (() => void)[] = [];
  private timer?: NodeJS.Timeout;

  /** The task must not throw. */
  add(task: () => void): void {
    this.waiting.push(task);
    this.timer ??= setTimeout(() => this.flush(), DELAY_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const task of this.waiting.splice(0)) task();
  }
}
