import { statIfPresent } from '../system/files';
import { DAY_MS, isAhead, isoAt } from '../system/clock';
import type { Message } from '../transcripts/transcript';

/**
 * Finds believable dates for the messages that are dated in the future, by key. Each was said before the next one that
 * is not, and before its file was written. If the file is from the future too, the clock has been put right since.
 */
export function believableDates(messages: readonly Message[], path?: string): Map<string, string> {
  const dates = new Map<string, string>();
  const latest = messages.reduce((found, { at = '' }) => (at > found ? at : found), '');
  if (!isAhead(latest)) return dates;
  const writtenAt = isoAt((path === undefined ? undefined : statIfPresent(path)?.mtimeMs) ?? Date.now());
  let next = isAhead(writtenAt) ? isoAt(Date.now() - DAY_MS) : writtenAt;
  for (const { key, at } of messages.toReversed()) {
    if (isAhead(at)) dates.set(key, next);
    else next = at ?? next;
  }
  return dates;
}
