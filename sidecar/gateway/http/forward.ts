import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { systemCode } from '../../protocol/errors';
import { HEADERS } from '../wire/headers';
import { answerError } from './refusals';
import { pathUpstream } from './upstream';

/** Headers about one connection, which each side of a proxy sets for itself. */
const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
  'http2-settings',
];
const NOT_FOR_CLIENT = new Set(HOP_BY_HOP);
const NOT_FOR_UPSTREAM = new Set([...HOP_BY_HOP, 'host', 'content-length', 'expect', ...Object.values(HEADERS)]);

/** A client's request that has passed the guards. */
export interface Passage {
  request: IncomingMessage;
  response: ServerResponse;
  /** What follows the token, with any query. */
  path: string;
  body: Buffer;
}

/** Hears a copy of an answer, after the client has been sent each piece. */
export interface Tap {
  write(bytes: Buffer): void;
  end(whole: boolean): void;
}

/** Sends a request to the upstream and nowhere else: a redirect goes back to the client as it came. */
export function forward(upstream: URL, passage: Passage, tapOf?: (answer?: IncomingMessage) => Tap | undefined): void {
  const { request, response, path, body } = passage;
  if (response.destroyed) return;
  const headers = ['Host', upstream.host, ...without(request.rawHeaders, NOT_FOR_UPSTREAM)];
  if (body.length > 0 || request.headers['content-length'] || request.headers['transfer-encoding'])
    headers.push('Content-Length', String(body.length));
  const send = upstream.protocol === 'https:' ? httpsRequest : httpRequest;
  const call = send(upstream, { method: request.method, path: pathUpstream(upstream, path), headers });
  let answered = false;
  let fault: unknown;

  call.on('response', (answer) => {
    try {
      response.sendDate = false;
      response.writeHead(answer.statusCode ?? 502, without(answer.rawHeaders, NOT_FOR_CLIENT));
    } catch (error) {
      fault = error;
      call.destroy();
      return;
    }
    answered = true;
    // The headers leave with the first bytes if those are at hand, and do not wait for a model that is thinking.
    const flush = setImmediate(() => response.flushHeaders());
    answer.once('data', () => clearImmediate(flush)).pipe(response);
    const tap = tapOf?.(answer);
    // A piece is on its way to the client by the next tick.
    if (tap) answer.on('data', (bytes: Buffer) => process.nextTick(() => tap.write(bytes)));
    answer.on('close', () => {
      // A broken stream must reach the client broken, and not as a shorter one. What came before still goes out.
      if (!answer.complete) {
        response.flushHeaders();
        response.socket?.destroySoon();
      }
      process.nextTick(() => tap?.end(answer.complete));
    });
  });
  call.on('error', (error) => (fault ??= error));
  call.on('close', () => {
    if (answered) return;
    const cause = `${upstream.origin} did not answer (${systemCode(fault) ?? 'no reason given'}). Check --upstream and the network.`;
    if (!response.destroyed) answerError(response, 502, 'api_error', cause);
    tapOf?.();
  });
  response.on('close', () => {
    if (!response.writableFinished) call.destroy();
  });
  call.end(body);
}

function without(raw: readonly string[], unwanted: ReadonlySet<string>): string[] {
  return raw.filter((_, at) => !unwanted.has(raw[at - (at % 2)]?.toLowerCase() ?? ''));
}
