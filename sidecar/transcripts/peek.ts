import type { Format, Origin } from './format';
import { formatOf, FORMATS, MAX_UNCLAIMED } from './formats';
import { entriesOf } from './records';

/**
 * Where a conversation took place, from as little of its file as will tell. Empty for a file that does not say or is of
 * no known format. Rejects with the system's error for one that has to be opened and cannot be.
 */
export async function peekTranscript(path: string): Promise<Origin> {
  for (const format of FORMATS) {
    const origin = await format.originBeside?.(path);
    if (origin) return origin;
  }
  let format: Format | undefined;
  let unclaimed = 0;
  for await (const entries of entriesOf({ path })) {
    for (const entry of entries) {
      if ('record' in entry) {
        format ??= formatOf(entry.record);
        const origin = format?.originIn(entry.record);
        if (origin) return origin;
      }
      if (!format && ++unclaimed > MAX_UNCLAIMED) return {};
    }
  }
  return {};
}
