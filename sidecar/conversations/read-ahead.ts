import type { ReadResult } from '../transcripts/transcript';

const MAX_KEPT_CHARS = 16_000_000;
/** About what a message takes besides its text. */
const MESSAGE_CHARS = 300;
const KEPT_MS = 60_000;

/** Keeps the transcripts that were read to plan a run, up to a size and for a short time, so that it reads them once. */
export class ReadAhead {
  private readonly kept = new Map<string, ReadResult>();
  private chars = 0;
  private expiry?: NodeJS.Timeout;

  keep(path: string, stamp: string, result: ReadResult): void {
    const chars = result.transcript?.messages.reduce((sum, { text }) => sum + text.length + MESSAGE_CHARS, 0) ?? 0;
    if (this.chars + chars > MAX_KEPT_CHARS) return;
    this.chars += chars;
    this.kept.set(`${stamp} ${path}`, result);
    this.expiry ??= setTimeout(() => this.clear(), KEPT_MS).unref();
  }

  /** Undefined unless the file was kept with this stamp. */
  take(path: string, stamp: string): ReadResult | undefined {
    const result = this.kept.get(`${stamp} ${path}`);
    this.kept.delete(`${stamp} ${path}`);
    if (this.kept.size === 0) this.clear();
    return result;
  }

  private clear(): void {
    clearTimeout(this.expiry);
    this.kept.clear();
    [this.chars, this.expiry] = [0, undefined];
  }
}
