/** An agent that is killed in mid-write leaves part of a record, and appends its next record straight after that part. */
import { isUtf8 } from 'node:buffer';
import { type JsonObject, isJsonObject, parseJson } from './json';

/** In bytes: the start of a UTF-8 character, and then the start of a record. */
const TORN_CHARACTER = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})(?=\r?\n?\{")/g;
const LONGEST_TEAR_BYTES = 7;
const MAX_RECORDS = 8;

/** Removes the half of a character that ends a torn record, which would make the whole file invalid as text. */
export async function* withoutTornCharacters(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  let isJsonLines: boolean | undefined;
  for await (const chunk of chunks) {
    isJsonLines ??= chunk.toString('latin1', 0, 2) === '{"';
    let bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    if (isJsonLines && !isUtf8(bytes))
      bytes = Buffer.from(bytes.toString('latin1').replace(TORN_CHARACTER, ''), 'latin1');
    // A character that starts near the end is judged with the next chunk.
    const tail = bytes.subarray(-LONGEST_TEAR_BYTES);
    const start = isJsonLines ? tail.findLastIndex((byte) => byte >= 0xc2) : -1;
    held = tail.subarray(start === -1 ? tail.length : start);
    yield bytes.subarray(0, bytes.length - held.length);
  }
  if (held.length > 0) yield held;
}

/** The whole records at the end of a line that is not valid JSON, and whether a part of one comes before them. */
export function recordsAfterTear(line: string, terminated: boolean): { records: JsonObject[]; torn: boolean } {
  const records: JsonObject[] = [];
  let rest = line;
  while (rest.endsWith('}') && records.length < MAX_RECORDS) {
    const start = startOfLastObject(rest);
    const record = start >= 0 && parseJson(rest.slice(start));
    const before = rest.slice(0, start).trimEnd();
    if (!isJsonObject(record)) break;
    // An object that stands where a value would may be the inside of the torn record.
    const mayBeInside = /[:,[]/.test(before.slice(-1));
    if (mayBeInside && !(terminated && 'timestamp' in record && 'type' in record)) break;
    records.unshift(record);
    rest = before;
  }
  return { records, torn: rest !== '' };
}

/** Matches the last brace from the end, since the start of the line cannot be trusted. -1 if it has no match. */
function startOfLastObject(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = text.length - 1; at >= 0; at--) {
    const char = text[at];
    if (char === '"') {
      let slashes = 0;
      while (text[at - slashes - 1] === '\\') slashes++;
      if (slashes % 2 === 0) inString = !inString;
    } else if (!inString && char === '}') depth++;
    else if (!inString && char === '{' && --depth === 0) return at;
  }
  return -1;
}
