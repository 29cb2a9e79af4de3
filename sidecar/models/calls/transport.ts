import * as z from 'zod';
import { systemErrorCode } from '../../protocol/errors';
import { parseJson } from '../../system/json';
import { networkFetch } from '../../system/network';
import { AttemptError, errorInBody, errorFromResponse } from './attempt-error';
import type { AttemptState } from './call-types';

/** Sent with every call, so that a gateway or a proxy can tell Waymark's own calls from the user's. */
export const OWN_CALL_HEADER = 'x-waymark-call';

/** The protocol-specific steps of an attempt. */
export interface ProtocolAdapter {
  send(options: { fetch: typeof fetch; maxRetries: 0; logLevel: 'off' }): Promise<Response>;
  events(response: Response): AsyncIterable<unknown>;
  /** Adds one event, or a whole reply, to `received`. Returns false when it does not belong to this protocol. */
  readEvent(event: unknown): boolean;
}

/**
 * Hides the environment while an SDK client is built. The SDKs read keys, base URLs and extra headers from it, with no
 * way to opt out.
 */
export function withoutEnvironment<Client>(build: () => Client): Client {
  const { env } = process;
  process.env = {};
  try {
    return build();
  } finally {
    process.env = env;
  }
}

/** Sends one request and reads its reply. Rejects with an `AttemptError`, or with the signal's reason. */
export async function transport(adapter: ProtocolAdapter, { signal, onProgress }: AttemptState): Promise<void> {
  let failure: AttemptError | undefined;
  const watchedFetch: typeof fetch = async (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set(OWN_CALL_HEADER, '1');
    // Following a redirect would send the key and the prompt to a host that the user did not choose.
    const response = await networkFetch(url instanceof Request ? url.url : url, {
      ...init,
      headers,
      signal,
      redirect: 'manual',
    });
    if (response.ok) return response;
    throw (failure = await errorFromResponse(response));
  };

  try {
    const response = await adapter.send({ fetch: watchedFetch, maxRetries: 0, logLevel: 'off' });
    let understood = false;
    for await (const event of readEvents(response, adapter, onProgress)) {
      understood = adapter.readEvent(event) || understood;
      failure = errorInBody(event);
      if (failure) throw failure;
      onProgress();
    }
    if (!understood) throw new AttemptError(isStream(response) ? 'dropped' : 'not-a-model');
  } catch (error) {
    signal.throwIfAborted();
    throw failure ?? toAttemptError(error);
  }
  // The SDKs end an aborted stream as if it were complete.
  signal.throwIfAborted();
}

const isStream = ({ headers }: Response) => headers.get('content-type')?.includes('event-stream') ?? false;

/** Some servers ignore `stream` and send one body, and some stream under the wrong content type. */
async function* readEvents(response: Response, adapter: ProtocolAdapter, onBytes: () => void): AsyncIterable<unknown> {
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, next) {
      onBytes();
      next.enqueue(bytes);
    },
  });
  const watched = new Response(response.body?.pipeThrough(watch));
  if (isStream(response)) {
    yield* adapter.events(watched);
    return;
  }
  const text = await watched.text();
  if (/^\s*(?:data|event)?:/.test(text)) yield* adapter.events(new Response(text));
  else yield parseJson(text, z.unknown());
}

const TIMEOUT_CODES = /^UND_ERR_(?:HEADERS|BODY)_TIMEOUT$/;
const DISCONNECT_CODES = /^(?:UND_ERR_SOCKET|ECONNRESET|EPIPE)$/;

function toAttemptError(error: unknown): AttemptError {
  if (error instanceof AttemptError) return error;
  if (error instanceof Error && 'error' in error && error.error) {
    const inside = errorInBody(error.error) ?? errorInBody({ error: error.error });
    if (inside) return inside;
  }
  let code: string | undefined;
  let connecting = false;
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    code = systemErrorCode(cause) ?? code;
    // Only the SDKs' own errors have `status`, and they wrap only failures that occur before the headers arrive.
    connecting ||= 'status' in cause;
  }
  if (TIMEOUT_CODES.test(code ?? '')) return new AttemptError('silence');
  return new AttemptError(connecting && !DISCONNECT_CODES.test(code ?? '') ? 'unreachable' : 'dropped', {
    codes: code,
  });
}
