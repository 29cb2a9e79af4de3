import type { TranscriptFormat } from './format';
import { formatOf } from './formats';
import { readRecords } from './records';

export interface GivenContext {
  /** What the transcript shows that hooks gave the model. */
  texts: string[];
  /** False if more may have been given, which this format or this version of the agent does not record. */
  complete: boolean;
}

/** Rejects as `readTranscript` does if the file cannot be read. */
export async function readGivenContext(path: string): Promise<GivenContext> {
  const given: GivenContext = { texts: [], complete: true };
  let format: TranscriptFormat | undefined;
  for await (const entries of readRecords({ path })) {
    for (const entry of entries) {
      if (!('record' in entry)) continue;
      format ??= formatOf(entry.record);
      if (!format) continue;
      if (!format.contextIn) return { texts: [], complete: false };
      given.texts.push(...format.contextIn(entry.record));
      if (format.omitsContext?.(entry.record)) given.complete = false;
    }
  }
  return format ? given : { texts: [], complete: false };
}
