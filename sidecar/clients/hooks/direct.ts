import type { Params } from '../../protocol/methods';
import { Expired, readUntil, writeAll } from './descriptors';

/**
 * One JSON-RPC call, framed by hand. It has sent no hello, so the only message back is the answer. Gives undefined if
 * the sidecar is gone or on its way out.
 */
export function askDirectly(socket: number, params: Params<'agents/hook'>): string | undefined {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'agents/hook', params });
  let answer: string | undefined;
  try {
    writeAll(socket, `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, params.expiresAt);
    readUntil(socket, params.expiresAt, (bytes) => (answer = bodyOf(bytes)) !== undefined);
  } catch (error) {
    if (error instanceof Expired) throw error;
  }
  if (answer === undefined) return undefined;

  const message: unknown = JSON.parse(answer);
  const output = field(field(message, 'result'), 'output');
  if (typeof output === 'string') return output;
  const error = field(message, 'error');
  if (field(field(error, 'data'), 'code') === 'sidecar-unavailable') return undefined;
  throw new Error(String(field(error, 'message')));
}

function bodyOf(frame: Buffer): string | undefined {
  const start = frame.indexOf('\r\n\r\n') + 4;
  const length = parseInt(frame.toString('utf8', 'Content-Length:'.length, start));
  return frame.length >= start + length ? frame.toString('utf8', start, start + length) : undefined;
}

function field(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}
