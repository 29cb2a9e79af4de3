import * as z from 'zod';
import { lenient } from '../../models/calls/lenient';
import { NOTE_KINDS } from '../../protocol/kinds';
import { parseJson } from '../../system/json';
import type { Distilled, DistilRequest } from '../distiller';
import { jsonObjects } from './json-objects';
import { unquote } from './quoting';

/** The placeholders of the form in the instructions do not pass for words. */
const Words = z
  .string()
  .trim()
  .regex(/[\p{L}\p{N}]/u)
  .transform(unquote);

const Note = z.object({
  name: Words,
  body: Words,
  description: lenient(Words),
  kind: lenient(z.string().toLowerCase().pipe(z.enum(NOTE_KINDS))),
  turns: lenient(z.array(z.coerce.number())),
  files: lenient(z.array(z.string())),
  conflicts: lenient(z.boolean()),
});

const Reply = z.object({
  notes: z.array(Note).nullish(),
  retire: z.array(z.string()).nullish(),
  wait: z.boolean().nullish(),
});

const LOOP = /(\{\s*"name"[^{}]*\})\s*,\s*\1\s*,\s*\1/;

/**
 * A model that writes one note three times running has no more to say, and will repeat it up to its output limit. This
 * gives its answer closed after the first of them, or undefined when it has not looped.
 */
export function beforeLoop(answer: string): string | undefined {
  const loop = LOOP.exec(answer);
  return loop ? `${answer.slice(0, loop.index)}${loop[1] ?? ''}]}` : undefined;
}

/** Reads a model's answer. Undefined when it is not a reply that `request` allows. */
export function parseReply(answer: string, request: DistilRequest): Distilled | undefined {
  const objects = jsonObjects(answer) ?? jsonObjects(beforeLoop(answer) ?? '');
  // Prose around a reply may quote the empty form, which is never the longest.
  const [json = ''] = objects?.sort((a, b) => b.length - a.length) ?? [];
  const reply = parseJson(json, Reply);
  if (!reply) return undefined;

  const retire = reply.retire?.filter(Boolean) ?? [];
  if (!reply.notes?.length && retire.length === 0) {
    if (reply.wait) return request.mayWait ? { kind: 'wait' } : undefined;
    if (!reply.notes) return undefined;
  }
  const numbers = new Set([...request.background, ...request.turns].map(({ number }) => number));
  const notes = (reply.notes ?? []).map(({ turns, files, ...note }) => {
    const cited = turns?.filter((number) => numbers.has(number));
    return { ...note, turns: cited?.length ? cited : undefined, files: files?.filter(Boolean) };
  });
  return { kind: 'notes', notes, retire };
}

const text = { type: 'string' };
const listOf = (items: object) => ({ type: 'array', items });

/** Strict structured output wants every property required and no others allowed. */
function record(properties: Record<string, object>) {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** The reply as a JSON Schema, in the part of that language that every provider takes. */
export function replySchema(mayWait: boolean): Record<string, unknown> {
  const note = record({
    name: text,
    description: text,
    body: text,
    kind: { type: 'string', enum: NOTE_KINDS },
    turns: listOf({ type: 'integer' }),
    files: listOf(text),
    conflicts: { type: 'boolean' },
  });
  return record({ notes: listOf(note), retire: listOf(text), ...(mayWait && { wait: { type: 'boolean' } }) });
}
