import * as z from 'zod';
import { readIfPresent } from './files';

const Anything = z.unknown();

/** Returns undefined if the text is not JSON that fits the schema. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** Reads one of Waymark's own files. Returns undefined if it is absent, or is not JSON that fits the schema. */
export function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const file = readIfPresent(path);
  return file && parseJson(file.toString(), schema);
}

/**
 * Parses JSON Lines or one JSON list. Each value comes with its position for error messages: "line 3", or "note 2" if
 * `noun` is "note". A line that is not JSON has the value undefined.
 */
export function jsonValues(text: string, noun: string): Iterable<[place: string, value: unknown]> {
  const whole = parseJson(text, Anything);
  if (whole !== undefined) return [whole].flat().map((value, index) => [`${noun} ${index + 1}`, value]);
  return jsonLines(text);
}

/** Each line is parsed only when it is reached. */
export function* jsonLines(text: string): Generator<[place: string, value: unknown]> {
  let number = 0;
  for (const [, line = ''] of text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    number++;
    if (line.trim()) yield [`line ${number}`, parseJson(line.trim(), Anything)];
  }
}
