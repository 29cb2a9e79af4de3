import { parse } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { WaymarkError } from '../protocol/errors';
import type { Input } from './bytes';
import { TranscriptDraft } from './draft';
import type { Reader } from './format';
import { formatOf, FORMATS, MAX_UNCLAIMED } from './formats';
import { type Entry, entriesOf } from './records';
import type { Reading, ReadOptions } from './transcript';
import { Warnings } from './warnings';

/** Reading shares its process with recall, so it lets the event loop turn this often. */
const MAX_BUSY_MS = 4;

/**
 * Reads the conversation in a file of any known format. Rejects with `unknown-format` for any other file, with the
 * system's error for one that cannot be opened, and with the signal's reason once it is aborted.
 */
export async function readTranscript(input: Input, options: ReadOptions = {}): Promise<Reading> {
  const name = 'path' in input ? input.path : input.name;
  const label = name === '-' ? 'Standard input' : name;
  const warnings = new Warnings(label);
  const file = { path: 'path' in input ? input.path : undefined, stem: parse(name).name, warnings };
  let reading: { draft: TranscriptDraft; reader: Reader } | undefined;
  const unclaimed: Entry[] = [];

  function hand(entry: Entry) {
    if ('record' in entry) reading?.reader.take(entry.record, entry.place);
    else warnings.skipped(entry.place, entry.fault);
  }

  let turnedAt = performance.now();
  for await (const entries of entriesOf(input, options.signal)) {
    for (const entry of entries) {
      if (reading) {
        hand(entry);
        continue;
      }
      if (unclaimed.push(entry) > MAX_UNCLAIMED) throw unknownFormat(label);
      const format = 'record' in entry && formatOf(entry.record);
      if (!format) continue;
      const draft = new TranscriptDraft(format.source, options.shownTools);
      reading = { draft, reader: format.open(draft, file) };
      unclaimed.splice(0).forEach(hand);
    }
    if (performance.now() - turnedAt < MAX_BUSY_MS) continue;
    await setImmediate();
    turnedAt = performance.now();
  }

  if (!unclaimed.every((entry) => 'tooLong' in entry)) throw unknownFormat(label);
  unclaimed.forEach(hand);
  await reading?.reader.end?.();
  const transcript = reading?.draft.finish(file.stem);
  return { ...(transcript && { transcript }), warnings: warnings.list() };
}

function unknownFormat(file: string): WaymarkError {
  const labels = FORMATS.map(({ label }) => label).join(', ');
  return new WaymarkError(
    'unknown-format',
    `${file} is not a transcript in a known format, or its JSON is damaged. These are read: ${labels}.`,
  );
}
