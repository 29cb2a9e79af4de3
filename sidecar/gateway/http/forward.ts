import { once } from 'node:events';
import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { systemErrorCode } from '../../protocol/errors';
import { networkOptions } from '../../system/network';
import { HEADERS } from './headers';
import { sendError } from './request-guards';
import { upstreamPath } from './upstream-url';

/** Headers that apply to a single connection, and so are not forwarded. */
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

/** A client's request that has passed the checks in `request-guards.ts`, with the response to write to. */
export interface ProxyRequest {
  request: IncomingMessage;
  response: ServerResponse;
  /** The part of the URL after the token, including any query. */
  path: string;
  body: Buffer;
  /** Headers that replace the client's. Names are in lower case. */
  headers?: Record<string, string>;
}

/** Inspects a 400 response, and may return a request to retry once. The client then sees only the second response. */
export type RetryOn400 = (headers: IncomingHttpHeaders, errorBody: Buffer) => Promise<ProxyRequest | undefined>;

/** Observes the upstream's response body. It gets each chunk after the client does. */
export interface Tap {
  write(bytes: Buffer): void;
  end(whole: boolean): void;
}

/**
 * Proxies a request to the upstream. Redirects are passed to the client, never followed. `tapOf` is called once, with
 * no response if the upstream could not be reached.
 */
export function forward(
  upstream: URL,
  proxied: ProxyRequest,
  tapOf?: (upstreamResponse?: IncomingMessage) => Tap | undefined,
  retryOn400?: RetryOn400,
): void {
  const { request, response, path, body, headers: overrides } = proxied;
  if (response.destroyed) return;
  const unwanted = overrides ? new Set([...NOT_FOR_UPSTREAM, ...Object.keys(overrides)]) : NOT_FOR_UPSTREAM;
  const headers = [
    'Host',
    upstream.host,
    ...omitHeaders(request.rawHeaders, unwanted),
    ...Object.entries(overrides ?? {}).flat(),
  ];
  if (body.length > 0 || request.headers['content-length'] || request.headers['transfer-encoding'])
    headers.push('Content-Length', String(body.length));
  const send = upstream.protocol === 'https:' ? httpsRequest : httpRequest;
  const call = send(upstream, {
    method: request.method,
    path: upstreamPath(upstream, path),
    headers,
    ...networkOptions(upstream),
  });
  let answered = false;
  let failure: unknown;

  async function retryOrPassOn(upstreamResponse: IncomingMessage): Promise<void> {
    const chunks: Buffer[] = [];
    await once(
      upstreamResponse.on('data', (bytes: Buffer) => chunks.push(bytes)),
      'close',
    ).catch(() => undefined);
    const errorBody = Buffer.concat(chunks);
    const retry =
      upstreamResponse.complete && (await retryOn400?.(upstreamResponse.headers, errorBody).catch(() => undefined));
    if (retry) {
      forward(upstream, retry, tapOf);
      return;
    }
    copyResponseHead(upstreamResponse, response);
    response.write(errorBody);
    if (upstreamResponse.complete) response.end();
    else abortResponse(response);
    tapOf?.(upstreamResponse);
  }

  call.on('response', (upstreamResponse) => {
    if (retryOn400 && upstreamResponse.statusCode === 400) {
      answered = true;
      retryOrPassOn(upstreamResponse).catch(() => response.destroy());
      return;
    }
    try {
      copyResponseHead(upstreamResponse, response);
    } catch (error) {
      failure = error;
      call.destroy();
      return;
    }
    answered = true;
    // Send the headers with the first bytes if those are ready, but do not hold them while the model is thinking.
    const flush = setImmediate(() => response.flushHeaders());
    upstreamResponse.once('data', () => clearImmediate(flush)).pipe(response);
    const tap = tapOf?.(upstreamResponse);
    // Deferring to the next tick lets the chunk go to the client first.
    if (tap) upstreamResponse.on('data', (bytes: Buffer) => process.nextTick(() => tap.write(bytes)));
    upstreamResponse.on('close', () => {
      if (!upstreamResponse.complete) abortResponse(response);
      process.nextTick(() => tap?.end(upstreamResponse.complete));
    });
  });
  call.on('error', (error) => (failure ??= error));
  call.on('close', () => {
    if (answered) return;
    const cause = `${upstream.origin} did not answer (${systemErrorCode(failure) ?? 'no reason given'}). Check the upstream's address and the network.`;
    if (!response.destroyed) sendError(response, 502, 'api_error', cause);
    tapOf?.();
  });
  response.on('close', () => {
    if (!response.writableFinished) call.destroy();
  });
  call.end(body);
}

function copyResponseHead(upstreamResponse: IncomingMessage, response: ServerResponse): void {
  response.sendDate = false;
  response.writeHead(upstreamResponse.statusCode ?? 502, omitHeaders(upstreamResponse.rawHeaders, NOT_FOR_CLIENT));
}

/** Flushes what was written and then drops the connection, so the client sees a broken stream and not a shorter one. */
function abortResponse(response: ServerResponse): void {
  response.flushHeaders();
  response.socket?.destroySoon();
}

function omitHeaders(raw: readonly string[], unwanted: ReadonlySet<string>): string[] {
  return raw.filter((_, at) => !unwanted.has(raw[at - (at % 2)]?.toLowerCase() ?? ''));
}
