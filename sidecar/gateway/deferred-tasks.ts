/** Long enough for a reply's last bytes to leave, and for a client's next request to get in first. */
const DELAY_MS = 25;

/** Work that no client waits for. It is done in order, a moment later. */
export class Chores {
  private readonly waiting: (() => void)[] = [];
  private timer?: NodeJS.Timeout;

  /** The chore must not throw. */
  add(chore: () => void): void {
    this.waiting.push(chore);
    this.timer ??= setTimeout(() => this.flush(), DELAY_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const chore of this.waiting.splice(0)) chore();
  }
}
