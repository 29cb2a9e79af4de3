/**
 * Type narrowing for parsed JSON. Agents change their fields with every release, so a reader asks for the few that it
 * needs and treats a value of the wrong type as absent. A zod schema would copy every record, tool output included.
 */

export type JsonObject = Record<string, unknown>;

const NO_FIELDS: Readonly<JsonObject> = Object.freeze({});

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

/** The value if it is an object, else an empty object. */
export function asObject(value: unknown): Readonly<JsonObject> {
  return isJsonObject(value) ? value : NO_FIELDS;
}

/** The objects in a list. Empty for anything but a list. */
export function objectsIn(value: unknown): JsonObject[] {
  return isList(value) ? value.filter(isJsonObject) : [];
}

/** The value if it is a string that is not empty. */
export function nonEmptyString(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Undefined for anything that is not JSON. The parser's own error is dropped, since it quotes the text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const TEXT_PART = /^(?:(?:input_|output_)?text)$/i;

/** The texts in a message's content, which is a string, a part or a list of either. */
export function textsOf(content: unknown): string[] {
  return (isList(content) ? content : [content]).map(textOf).filter((text) => text !== undefined);
}

function textOf(part: unknown): string | undefined {
  if (typeof part === 'string') return part;
  const { type, text, thought } = asObject(part);
  if (typeof text !== 'string' || thought) return undefined;
  return type === undefined || (typeof type === 'string' && TEXT_PART.test(type)) ? text : undefined;
}
