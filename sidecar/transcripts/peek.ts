import type { TranscriptFormat, TranscriptOrigin } from './format';
import { formatOf, FORMATS, MAX_UNRECOGNISED_LINES } from './formats';
import { readRecords } from './records';

/**
 * Finds a conversation's working folder, reading as little of its file as possible. Empty if the file does not say or
 * is of no known format. Rejects if the file has to be read and cannot be opened or is not valid text.
 */
export async function peekTranscript(path: string): Promise<TranscriptOrigin> {
  for (const format of FORMATS) {
    const origin = await format.originFromMetadata?.(path);
    if (origin) return origin;
  }
  let format: TranscriptFormat | undefined;
  let unrecognised = 0;
  for await (const entries of readRecords({ path })) {
    for (const entry of entries) {
      if ('record' in entry) {
        format ??= formatOf(entry.record);
        const origin = format?.originIn(entry.record);
        if (origin) return origin;
      }
      if (!format && ++unrecognised > MAX_UNRECOGNISED_LINES) return {};
    }
  }
  return {};
}
