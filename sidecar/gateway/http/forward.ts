import { once } from 'node:events';
import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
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
  /** Sent in place of the client's headers of these names, which are in lower case. */
  headers?: Record<string, string>;
}

/** Reads a 400, and may give a request to send once in place of the one that was refused. */
export type Amend = (headers: IncomingHttpHeaders, refusal: Buffer) => Promise<Passage | undefined>;

/** Hears a copy of an answer, after the client has been sent each piece. */
export interface Tap {
  write(bytes: Buffer): void;
  end(whole: boolean): void;
}

/** Sends a request to the upstream and nowhere else: a redirect goes back to the client as it came. */
export function forward(
  upstream: URL,
  passage: Passage,
  tapOf?: (answer?: IncomingMessage) => Tap | undefined,
  amend?: Amend,
): void {
  const { request, response, path, body, headers: own } = passage;
  if (response.destroyed) return;
  const unwanted = own ? new Set([...NOT_FOR_UPSTREAM, ...Object.keys(own)]) : NOT_FOR_UPSTREAM;
  const headers = [
    'Host',
    upstream.host,
    ...without(request.rawHeaders, unwanted),
    ...Object.entries(own ?? {}).flat(),
  ];
  if (body.length > 0 || request.headers['content-length'] || request.headers['transfer-encoding'])
    headers.push('Content-Length', String(body.length));
  const send = upstream.protocol === 'https:' ? httpsRequest : httpRequest;
  const call = send(upstream, { method: request.method, path: pathUpstream(upstream, path), headers });
  let answered = false;
  let fault: unknown;

  async function reconsider(answer: IncomingMessage): Promise<void> {
    const chunks: Buffer[] = [];
    await once(
      answer.on('data', (bytes: Buffer) => chunks.push(bytes)),
      'close',
    ).catch(() => undefined);
    const refusal = Buffer.concat(chunks);
    const again = answer.complete && (await amend?.(answer.headers, refusal).catch(() => undefined));
    if (again) {
      forward(upstream, again, tapOf);
      return;
    }
    passHead(answer, response);
    response.write(refusal);
    if (answer.complete) response.end();
    else breakOff(response);
    tapOf?.(answer);
  }

  call.on('response', (answer) => {
    if (amend && answer.statusCode === 400) {
      answered = true;
      reconsider(answer).catch(() => response.destroy());
      return;
    }
    try {
      passHead(answer, response);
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
      if (!answer.complete) breakOff(response);
      process.nextTick(() => tap?.end(answer.complete));
    });
  });
  call.on('error', (error) => (fault ??= error));
  call.on('close', () => {
    if (answered) return;
    const cause = `${upstream.origin} did not answer (${systemCode(fault) ?? 'no reason given'}). Check the upstream's address and the network.`;
    if (!response.destroyed) answerError(response, 502, 'api_error', cause);
    tapOf?.();
  });
  response.on('close', () => {
    if (!response.writableFinished) call.destroy();
  });
  call.end(body);
}

function passHead(answer: IncomingMessage, response: ServerResponse): void {
  response.sendDate = false;
  response.writeHead(answer.statusCode ?? 502, without(answer.rawHeaders, NOT_FOR_CLIENT));
}

/** A broken stream must reach the client broken, and not as a shorter one. What came before still goes out. */
function breakOff(response: ServerResponse): void {
  response.flushHeaders();
  response.socket?.destroySoon();
}

function without(raw: readonly string[], unwanted: ReadonlySet<string>): string[] {
  return raw.filter((_, at) => !unwanted.has(raw[at - (at % 2)]?.toLowerCase() ?? ''));
}
