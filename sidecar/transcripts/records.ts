import { type ByteSource, textChunks } from './byte-source';
import { databaseHolding } from './databases';
import { type JsonObject, isJsonObject, isList, parseJson } from './json';
import { type Line, splitLines, MAX_LINE_BYTES, MAX_LINE_MB } from './lines';
import { recordsAfterTear } from './torn-lines';

/** A JSON object from the file, or why there is none. `place` locates it in a warning: "line 3", "item 2". */
export type ParsedRecord = { place: string; record: JsonObject } | { place: string; fault: string; tooLong?: true };

/**
 * Yields a file's records in batches. The file may be JSON Lines, one multi-line JSON object, or a JSON list.
 * A half-written last line is ignored.
 */
export async function* readRecords(source: ByteSource, signal?: AbortSignal): AsyncGenerator<ParsedRecord[]> {
  const rows = 'path' in source && databaseHolding(source.path)?.records(source.path);
  if (rows) {
    for await (const batch of rows) {
      signal?.throwIfAborted();
      yield batch;
    }
    return;
  }
  let atStart = true;
  for await (const lines of splitLines(textChunks(source, signal))) {
    const [first] = lines;
    if (atStart && first) {
      atStart = false;
      const multiline = opensMultilineJson(first) ? await multilineRecords(source, signal) : undefined;
      if (multiline) {
        yield* inBatches(multiline);
        return;
      }
    }
    yield* inBatches(lines.flatMap(recordsInLine));
  }
}

const BATCH_SIZE = 500;

/** Yields at least once, so that the caller can let the event loop turn in the middle of a long line. */
function* inBatches(records: ParsedRecord[]): Generator<ParsedRecord[]> {
  if (records.length === 0) yield records;
  for (let start = 0; start < records.length; start += BATCH_SIZE) yield records.slice(start, start + BATCH_SIZE);
}

function recordsInLine({ number, text, terminated }: Line): ParsedRecord[] {
  const place = `line ${number}`;
  if (text === undefined) return [{ place, fault: `is longer than ${MAX_LINE_MB} MB`, tooLong: true }];
  const value = parseJson(text);
  if (value !== undefined) return recordsInValue(value, place, isList(value) && value.some(isJsonObject));
  const { records, torn } = recordsAfterTear(text, terminated);
  if (records.length === 0) return !terminated && text.startsWith('{') ? [] : [{ place, fault: 'is not valid JSON' }];
  const faults = torn ? [{ place: `the start of ${place}`, fault: 'is a record that was cut short' }] : [];
  return [...faults, ...records.map((record) => ({ place, record }))];
}

function recordsInValue(value: unknown, place: string, mayBeList: boolean): ParsedRecord[] {
  if (mayBeList && isList(value))
    return value.flatMap((item, index) => recordsInValue(item, `item ${index + 1}`, false));
  return [isJsonObject(value) ? { place, record: value } : { place, fault: 'is not a JSON object' }];
}

function opensMultilineJson({ text, terminated }: Line): boolean {
  return terminated && text !== undefined && /^[[{]/.test(text) && /[[{,]/.test(text.slice(-1));
}

/** Parses the whole file as one document. Undefined if it turns out to be something else, such as JSON Lines with a damaged first line. */
async function multilineRecords(source: ByteSource, signal?: AbortSignal): Promise<ParsedRecord[] | undefined> {
  let text = '';
  let bytes = 0;
  for await (const chunk of textChunks(source, signal)) {
    text += chunk;
    bytes += Buffer.byteLength(chunk);
    if (bytes <= MAX_LINE_BYTES) continue;
    const indented = /^\s*[[{]\r?\n[ \t]/.test(text.slice(0, 64));
    return indented ? [{ place: 'its JSON', fault: `is longer than ${MAX_LINE_MB} MB`, tooLong: true }] : undefined;
  }
  const whole = parseJson(text);
  if (whole !== undefined) return recordsInValue(whole, 'its JSON', true);
  // A formatter such as jq turns JSON Lines into a run of indented objects.
  const run = parseJson(`[${text.replace(/^\}(?=\r?\n\s*\{)/gm, '},')}]`);
  return run === undefined ? undefined : recordsInValue(run, 'its JSON', true);
}
