/** Judges stored times against the clock. A time that is ahead of it was written by a clock that was wrong. */

import { BUILD } from '../protocol/build';

export const DAY_MS = 86_400_000;
/** Clocks that are set properly still differ a little, and are stepped a little. */
export const CLOCK_SLACK_MS = 60_000;

export const isoAt = (ms: number) => new Date(ms).toISOString();

/** True when the clock is certainly wrong, as after a flat battery. Stored times are then not judged by it. */
export function isClockBehind(): boolean {
  return Date.now() < BUILD.builtAt - DAY_MS;
}

export function isAhead(time: string | undefined): boolean {
  return time !== undefined && time > isoAt(Date.now() + CLOCK_SLACK_MS) && !isClockBehind();
}

/**
 * Gives new times, in the same order, to those that are ahead. When they really were is unknown, but they came before
 * all that is yet to be read. So they go just after the latest time that is not ahead, and a day back at most.
 */
export function pullBack(times: readonly string[]): Map<string, string> {
  const now = isoAt(Date.now());
  const latest = times.reduce((a, b) => (b > a && b <= now ? b : a), isoAt(Date.now() - DAY_MS));
  const ahead = [...new Set(times.filter((time) => time > now))].sort();
  return new Map(ahead.map((time, rank) => [time, isoAt(Date.parse(latest) + rank + 1)]));
}
