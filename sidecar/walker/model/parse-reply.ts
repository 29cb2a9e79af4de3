import * as z from 'zod';
import { lenient } from '../../models/calls/lenient-fields';
import { APPLIES_WHEN, STATEMENT_KINDS } from '../../protocol/kinds';
import { parseJson } from '../../system/json';
import type { DistilResult, DistilRequest } from '../distiller';
import { jsonObjects } from './json-objects';
import { unquote } from './escape-tags';

/** Needs a letter or digit, which rejects the "…" placeholders copied from the template in the instructions. */
const NonBlankText = z
  .string()
  .trim()
  .regex(/[\p{L}\p{N}]/u)
  .transform(unquote);

const Note = z.object({
  name: NonBlankText,
  body: NonBlankText,
  description: lenient(NonBlankText),
  kind: lenient(z.string().toLowerCase().pipe(z.enum(STATEMENT_KINDS))),
  turns: lenient(z.array(z.coerce.number())),
  files: lenient(z.array(z.string())),
  when: lenient(z.string().toLowerCase().pipe(z.enum(APPLIES_WHEN))),
  for: lenient(z.array(z.string().transform(unquote))),
  replaces: lenient(z.array(z.string())),
  append: lenient(z.boolean()),
  conflicts: lenient(z.boolean()),
});

const Work = z.object({
  id: z.coerce.number(),
  asked: lenient(NonBlankText),
  account: lenient(NonBlankText),
  left: lenient(NonBlankText),
  failed: lenient(NonBlankText),
});

const Reply = z.object({
  work: lenient(z.array(Work)),
  notes: z.array(Note).nullish(),
  retire: z.array(z.string()).nullish(),
  reinforce: z.array(z.string()).nullish(),
  wait: z.boolean().nullish(),
});

const LOOP = /(\{\s*"name"[^{}]*\})\s*,\s*\1\s*,\s*\1/;

/**
 * A model that writes the same note three times in a row will repeat it up to its output limit. Returns the answer cut
 * after the first copy and closed as JSON, or undefined if it has no such loop.
 */
export function truncateRepetition(answer: string): string | undefined {
  const loop = LOOP.exec(answer);
  return loop ? `${answer.slice(0, loop.index)}${loop[1] ?? ''}]}` : undefined;
}

/** Reads a model's answer. Undefined when it is not a reply that `request` allows. */
export function parseReply(answer: string, request: DistilRequest): DistilResult | undefined {
  const objects = jsonObjects(answer) ?? jsonObjects(truncateRepetition(answer) ?? '');
  // Take the longest object, since prose around the reply may quote the empty template.
  const [json = ''] = objects?.sort((a, b) => b.length - a.length) ?? [];
  const reply = parseJson(json, Reply);
  if (!reply) return undefined;

  const retire = reply.retire?.filter(Boolean) ?? [];
  const reinforce = reply.reinforce?.filter(Boolean) ?? [];
  if (!reply.notes?.length && retire.length + reinforce.length === 0) {
    if (reply.wait) return request.mayWait ? { kind: 'wait' } : undefined;
    if (!reply.notes && !reply.work?.length) return undefined;
  }
  const numbers = new Set([...request.background, ...request.turns].map(({ number }) => number));
  const notes = (reply.notes ?? []).map(({ turns, files, when, for: to = [], ...note }) => {
    const cited = turns?.filter((number) => numbers.has(number));
    const applies = when && { when, to: when === 'files' && to.length === 0 ? (files ?? []) : to };
    return { ...note, applies, turns: cited?.length ? cited : undefined, files: files?.filter(Boolean) };
  });
  return {
    kind: 'notes',
    notes,
    retire,
    ...(reinforce.length > 0 && { reinforce }),
    ...(reply.work?.length && { work: reply.work }),
  };
}

const text = { type: 'string' };
const listOf = (items: object) => ({ type: 'array', items });

/** Strict structured output wants every property required and no others allowed. */
function strictObject(properties: Record<string, object>) {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** The reply's JSON Schema, using only features that every provider supports. */
export function replySchema(mayWait: boolean): Record<string, unknown> {
  const note = strictObject({
    name: text,
    description: text,
    body: text,
    kind: { type: 'string', enum: STATEMENT_KINDS },
    when: { type: 'string', enum: APPLIES_WHEN },
    for: listOf(text),
    turns: listOf({ type: 'integer' }),
    files: listOf(text),
    replaces: listOf(text),
    append: { type: 'boolean' },
    conflicts: { type: 'boolean' },
  });
  return strictObject({
    notes: listOf(note),
    retire: listOf(text),
    reinforce: listOf(text),
    work: listOf(strictObject({ id: { type: 'integer' }, asked: text, account: text, left: text, failed: text })),
    ...(mayWait && { wait: { type: 'boolean' } }),
  });
}
