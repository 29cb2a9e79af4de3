import { ADAPTERS } from '../adapters';
import type { TranscriptFormat } from './format';
import type { JsonObject } from './json';
import { plain } from './plain-format';

/** Every format that is read. The first to recognise a record reads the file, so the loosest comes last. */
export const FORMATS: readonly TranscriptFormat[] = [
  ...Object.values(ADAPTERS).flatMap(({ formats }) => formats),
  plain,
];

/** A file in which no format is recognised within this many lines is of no known format. */
export const MAX_UNRECOGNISED_LINES = 1000;

export function formatOf(record: JsonObject): TranscriptFormat | undefined {
  return FORMATS.find((format) => format.recognises(record));
}
