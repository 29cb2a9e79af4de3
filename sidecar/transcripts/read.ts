import { parse } from 'node:path';
import { WaymarkError } from '../protocol/errors';
import { displayName, type ByteSource } from './byte-source';
import { TranscriptDraft } from './draft';
import type { FormatReader } from './format';
import { formatOf, FORMATS, MAX_UNRECOGNISED_LINES } from './formats';
import { RecordCensus } from './record-census';
import { type ParsedRecord, readRecords } from './records';
import type { ReadResult, ReadOptions } from './transcript';
import { Warnings } from './warnings';
import { giveWay } from '../system/time-slices';

/** Reading shares its process with recall, so it yields to the event loop this often. */
const MAX_BUSY_MS = 4;

/**
 * Reads the conversation in a file of any known format. Rejects with `bad-input` if the file is not valid text,
 * `unknown-format` if no format matches, the system's error if it cannot be opened, and the signal's reason on abort.
 */
export async function readTranscript(source: ByteSource, options: ReadOptions = {}): Promise<ReadResult> {
  const name = 'path' in source ? source.path : source.name;
  const label = displayName(source);
  const warnings = new Warnings(label);
  const file = {
    path: 'path' in source ? source.path : undefined,
    stem: parse(name.replace(/\.zst$/, '')).name,
    warnings,
  };
  let reading: { draft: TranscriptDraft; reader: FormatReader; census: RecordCensus } | undefined;
  const unrecognised: ParsedRecord[] = [];

  function dispatch(entry: ParsedRecord) {
    if ('record' in entry) {
      reading?.census.add(entry.record);
      reading?.reader.addRecord(entry.record, entry.place);
    } else warnings.skipped(entry.place, entry.fault);
  }

  let yieldedAt = performance.now();
  for await (const entries of readRecords(source, options.signal)) {
    for (const entry of entries) {
      if (reading) {
        dispatch(entry);
        continue;
      }
      if (unrecognised.push(entry) > MAX_UNRECOGNISED_LINES) throw unknownFormat(label);
      const format = 'record' in entry && formatOf(entry.record);
      if (!format) continue;
      const draft = new TranscriptDraft(format.source, options.shownTools);
      reading = { draft, reader: format.createReader(draft, file), census: new RecordCensus(format) };
      unrecognised.splice(0).forEach(dispatch);
    }
    if (performance.now() - yieldedAt < MAX_BUSY_MS) continue;
    await giveWay();
    yieldedAt = performance.now();
  }

  if (!unrecognised.every((entry) => 'tooLong' in entry)) throw unknownFormat(label);
  unrecognised.forEach(dispatch);
  await reading?.reader.end?.();
  const transcript = reading?.draft.finish(file.stem);
  reading?.census.report(reading.draft, transcript !== undefined, warnings);
  return { ...(transcript && { transcript }), warnings: warnings.list() };
}

function unknownFormat(file: string): WaymarkError {
  const labels = FORMATS.map(({ label }) => label).join(', ');
  return new WaymarkError(
    'unknown-format',
    `${file} is not a transcript in a known format, or its JSON is damaged. These are read: ${labels}.`,
  );
}
