import type { IncomingMessage, ServerResponse } from 'node:http';

const MAX_BODY_BYTES = 64 * 1024 * 1024;
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

const REFUSALS = {
  host: [403, 'permission_error', 'The Host header is not a loopback address. Use the URL that the gateway printed.'],
  origin: [403, 'permission_error', 'Requests from web pages are refused.'],
  token: [
    401,
    'authentication_error',
    'The URL has no token of a running gateway. Use the one that "waymark gateway" prints.',
  ],
  websocket: [426, 'invalid_request_error', 'WebSockets are not served. Send the request over HTTP.'],
  size: [413, 'request_too_large', 'The body is over 64 MB. Send less.'],
} as const;
export type Refusal = keyof typeof REFUSALS;

/** Sends an error in a form that both OpenAI's and Anthropic's clients can parse. */
export function sendError(response: ServerResponse, status: number, type: string, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type, message: `Waymark gateway: ${message}` } }));
}

export function refuse(response: ServerResponse, refusal: Refusal): void {
  const [status, type, message] = REFUSALS[refusal];
  sendError(response, status, type, message);
}

/** Why a request may not be served, if there is a reason. The Host and Origin checks keep web pages out. */
export function refusalOf({ headers }: IncomingMessage, tokenKnown: boolean): Refusal | undefined {
  const { host = '', origin, upgrade = '' } = headers;
  if (!LOOPBACK.test(host)) return 'host';
  if (origin !== undefined && origin !== `http://${host}`) return 'origin';
  if (!tokenKnown) return 'token';
  if (/websocket/i.test(upgrade)) return 'websocket';
  return Number(headers['content-length']) > MAX_BODY_BYTES ? 'size' : undefined;
}

/** Undefined for a body that is too large. The rest of it is drained, so that the client can read the error. */
export function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
      else {
        chunks = [];
        resolve(undefined);
      }
    });
    request.on('end', () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
    request.on('error', reject);
  });
}
