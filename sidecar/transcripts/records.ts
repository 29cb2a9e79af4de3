import { type Input, utf8Chunks } from './bytes';
import { type Fields, isFields, isList, parseJson } from './json';
import { type Line, linesOf, MAX_LINE_BYTES, MAX_LINE_MB } from './lines';

/** A JSON object from the file, or the reason why there is none. `place` is for a warning: "line 3", "item 2". */
export type Entry = { place: string; record: Fields } | { place: string; fault: string; tooLong?: true };

/**
 * The records of a file, a few at a time. It may hold one a line, one laid out over many lines, or a list of them.
 * A last line that is still being written gives nothing.
 */
export async function* entriesOf(input: Input, signal?: AbortSignal): AsyncGenerator<Entry[]> {
  let opening = true;
  for await (const lines of linesOf(utf8Chunks(input, signal))) {
    const [first] = lines;
    if (opening && first) {
      opening = false;
      const laidOut = opensLayout(first) ? await laidOutEntries(input, signal) : undefined;
      if (laidOut) {
        yield* inBatches(laidOut);
        return;
      }
    }
    yield* inBatches(lines.flatMap(lineEntries));
  }
}

const BATCH = 500;

/** Yields at least once, so that the caller can let the event loop turn in the middle of a long line. */
function* inBatches(entries: Entry[]): Generator<Entry[]> {
  if (entries.length === 0) yield entries;
  for (let start = 0; start < entries.length; start += BATCH) yield entries.slice(start, start + BATCH);
}

function lineEntries({ number, text, ended }: Line): Entry[] {
  const place = `line ${number}`;
  if (text === undefined) return [{ place, fault: `is longer than ${MAX_LINE_MB} MB`, tooLong: true }];
  const value = parseJson(text);
  if (value !== undefined) return valueEntries(value, place, isList(value) && value.some(isFields));
  return !ended && text.startsWith('{') ? [] : [{ place, fault: 'is not valid JSON' }];
}

function valueEntries(value: unknown, place: string, mayBeList: boolean): Entry[] {
  if (mayBeList && isList(value)) return value.flatMap((item, index) => valueEntries(item, `item ${index + 1}`, false));
  return [isFields(value) ? { place, record: value } : { place, fault: 'is not a JSON object' }];
}

function opensLayout({ text, ended }: Line): boolean {
  return ended && text !== undefined && /^[[{]/.test(text) && /[[{,]/.test(text.slice(-1));
}

/** Undefined if the file turns out to be something else, such as JSON Lines with a damaged first line. */
async function laidOutEntries(input: Input, signal?: AbortSignal): Promise<Entry[] | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of utf8Chunks(input, signal)) {
    chunks.push(Buffer.from(chunk));
    bytes += chunk.length;
    if (bytes <= MAX_LINE_BYTES) continue;
    const indented = /^\s*[[{]\r?\n[ \t]/.test(chunks[0]?.toString('latin1', 0, 64) ?? '');
    return indented ? [{ place: 'its JSON', fault: `is longer than ${MAX_LINE_MB} MB`, tooLong: true }] : undefined;
  }
  const text = Buffer.concat(chunks, bytes).toString();
  const whole = parseJson(text);
  if (whole !== undefined) return valueEntries(whole, 'its JSON', true);
  // A formatter such as jq turns JSON Lines into a run of indented objects.
  const run = parseJson(`[${text.replace(/^\}(?=\r?\n\s*\{)/gm, '},')}]`);
  return run === undefined ? undefined : valueEntries(run, 'its JSON', true);
}
