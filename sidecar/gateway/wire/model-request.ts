import { isUtf8 } from 'node:buffer';
import type { IncomingHttpHeaders } from 'node:http';
import { WaymarkError } from '../../protocol/errors';
import { asObject, isJsonObject, isList, parseJson, type JsonObject } from '../../transcripts/json';
import { messages } from './anthropic-messages';
import { chat } from './openai-chat-completions';
import { responses } from './openai-responses';
import type { HistoryStep, WireFormat } from './wire-format';

/** A client's parsed request for a model's reply, before any rewriting. */
export interface ModelRequest {
  wire: WireFormat;
  text: string;
  fields: JsonObject;
  /** One for each entry of the history, in its order. */
  steps: HistoryStep[];
}

/** Undefined for a path that is forwarded untouched. */
export function wireOf(path: string): WireFormat | undefined {
  const [pathname = ''] = path.split('?', 1);
  return [chat, responses, messages].find((wire) => wire.path.test(pathname));
}

/** Whether a path is Anthropic's token-counting endpoint. */
export const isTokenCount = (path: string) => /^[^?]*\/messages\/count_tokens\/?(?:\?|$)/.test(path);

export function readRequest(wire: WireFormat, headers: IncomingHttpHeaders, body: Buffer): ModelRequest {
  const plain = (headers['content-encoding'] ?? 'identity') === 'identity' && isUtf8(body);
  const text = plain ? body.toString() : '';
  const fields = parseJson(text);
  if (!isJsonObject(fields))
    throw new WaymarkError('bad-input', 'The body is not an uncompressed JSON object, so memory could not read it.');
  const list = fields[wire.list];
  if (typeof list === 'string') return { wire, text, fields, steps: [{ role: 'user', texts: [list] }] };
  return { wire, text, fields, steps: isList(list) ? list.map((item) => wire.parseStep(asObject(item))) : [] };
}
