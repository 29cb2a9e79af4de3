import { isUtf8 } from 'node:buffer';
import type { IncomingHttpHeaders } from 'node:http';
import { WaymarkError } from '../../protocol/errors';
import { fieldsOf, isFields, isList, parseJson, type Fields } from '../../transcripts/json';
import { chat } from './chat';
import { messages } from './messages';
import { responses } from './responses';
import type { Step, Wire } from './wire';

/** A request for a model's reply, read and not yet changed. */
export interface ModelRequest {
  wire: Wire;
  text: string;
  fields: Fields;
  /** One for each entry of the history, in its order. */
  steps: Step[];
}

/** Undefined for a path that only passes through. */
export function wireOf(path: string): Wire | undefined {
  const [pathname = ''] = path.split('?', 1);
  return [chat, responses, messages].find((wire) => wire.path.test(pathname));
}

/** Whether a path asks for the size of a Messages request, and not for a reply. */
export const countsTokens = (path: string) => /^[^?]*\/messages\/count_tokens\/?(?:\?|$)/.test(path);

export function readRequest(wire: Wire, headers: IncomingHttpHeaders, body: Buffer): ModelRequest {
  const plain = (headers['content-encoding'] ?? 'identity') === 'identity' && isUtf8(body);
  const text = plain ? body.toString() : '';
  const fields = parseJson(text);
  if (!isFields(fields))
    throw new WaymarkError('bad-input', 'The body is not an uncompressed JSON object, so memory could not read it.');
  const list = fields[wire.list];
  if (typeof list === 'string') return { wire, text, fields, steps: [{ role: 'user', texts: [list] }] };
  return { wire, text, fields, steps: isList(list) ? list.map((item) => wire.step(fieldsOf(item))) : [] };
}
