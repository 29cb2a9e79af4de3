import * as z from 'zod';
import { systemCode } from '../../protocol/errors';
import { parseJson } from '../../system/json';
import type { Exchange } from './exchange';
import { Fault, faultInside, faultOfStatus } from './fault';

/** Sent with every call, so that a gateway or a proxy can tell Waymark's own calls from a person's. */
export const OWN_CALL_HEADER = 'x-waymark-call';

/** An SDK's part in an attempt. */
export interface Sdk {
  send(options: { fetch: typeof fetch; maxRetries: 0; logLevel: 'off' }): Promise<Response>;
  events(response: Response): AsyncIterable<unknown>;
  /** Takes one event, or a whole reply, into `received`. False when it is not of this protocol. */
  take(event: unknown): boolean;
}

/** The SDKs read keys, base URLs and extra headers from the environment as they are built, with no way to opt out. */
export function withoutEnvironment<Client>(build: () => Client): Client {
  const { env } = process;
  process.env = {};
  try {
    return build();
  } finally {
    process.env = env;
  }
}

/** Makes one attempt. Rejects with a `Fault`, or with the signal's reason. */
export async function transport(sdk: Sdk, { signal, onProgress }: Exchange): Promise<void> {
  let fault: Fault | undefined;
  const watchedFetch: typeof fetch = async (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set(OWN_CALL_HEADER, '1');
    // A redirect is not followed, since it would carry the key and the prompt to a place that nobody chose.
    const response = await fetch(url, { ...init, headers, signal, redirect: 'manual' });
    if (response.ok) return response;
    throw (fault = await faultOfStatus(response));
  };

  try {
    const response = await sdk.send({ fetch: watchedFetch, maxRetries: 0, logLevel: 'off' });
    let understood = false;
    for await (const event of eventsOf(response, sdk, onProgress)) {
      understood = sdk.take(event) || understood;
      fault = faultInside(event);
      if (fault) throw fault;
      onProgress();
    }
    if (!understood) throw new Fault(isStream(response) ? 'dropped' : 'not-a-model');
  } catch (error) {
    signal.throwIfAborted();
    throw fault ?? faultOf(error);
  }
  // The SDKs end an aborted stream as if it were complete.
  signal.throwIfAborted();
}

const isStream = ({ headers }: Response) => headers.get('content-type')?.includes('event-stream') ?? false;

/** Some servers ignore `stream` and send one body, and some stream under the wrong content type. */
async function* eventsOf(response: Response, sdk: Sdk, onBytes: () => void): AsyncIterable<unknown> {
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, next) {
      onBytes();
      next.enqueue(bytes);
    },
  });
  const watched = new Response(response.body?.pipeThrough(watch));
  if (isStream(response)) {
    yield* sdk.events(watched);
    return;
  }
  const text = await watched.text();
  if (/^\s*(?:data|event)?:/.test(text)) yield* sdk.events(new Response(text));
  else yield parseJson(text, z.unknown());
}

const SILENT = /^UND_ERR_(?:HEADERS|BODY)_TIMEOUT$/;
const BROKEN = /^(?:UND_ERR_SOCKET|ECONNRESET|EPIPE)$/;

function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof Error && 'error' in error && error.error) {
    const inside = faultInside(error.error) ?? faultInside({ error: error.error });
    if (inside) return inside;
  }
  let code: string | undefined;
  let connecting = false;
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    code = systemCode(cause) ?? code;
    // Only the SDKs' own errors have this field, and they wrap a fault only until the headers arrive.
    connecting ||= 'status' in cause;
  }
  if (SILENT.test(code ?? '')) return new Fault('silence');
  return new Fault(connecting && !BROKEN.test(code ?? '') ? 'unreachable' : 'dropped', { codes: code });
}
