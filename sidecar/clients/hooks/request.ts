import { connect } from 'node:net';
import { readAddress } from '../../connect/home';
import { WaymarkError, type Failure } from '../../protocol/errors';
import type { Params, Result } from '../../protocol/methods';

type HookResponse = { result: Result<'agents/hook'> } | { error: { message: string; data?: Partial<Failure> } };

/** It leaves a hook's process time to exit within 1.5 seconds. */
const DEFAULT_TIMEOUT_MS = 1300;
const MAX_TIMEOUT_MS = 60_000;

export function hookTimeoutMs(): number {
  const requestedMs = Number(process.env.WAYMARK_HOOK_TIMEOUT_MS);
  return requestedMs > 0 ? Math.min(requestedMs, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
}

/**
 * Calls `agents/hook` and returns its output, or undefined if no sidecar is there to answer. The one JSON-RPC call is
 * framed here, since loading the JSON-RPC library would take longer than the rest of the hook.
 */
export async function requestHook(home: string, params: Params<'agents/hook'>): Promise<string | undefined> {
  const address = readAddress(home);
  const body = address && (await exchange(address.socket, { jsonrpc: '2.0', id: 1, method: 'agents/hook', params }));
  if (!body) return undefined;
  const response = JSON.parse(body) as HookResponse;
  if ('result' in response) return response.result.output;
  const { code = 'internal', message = response.error.message, fix } = response.error.data ?? {};
  if (code === 'sidecar-unavailable') return undefined;
  throw new WaymarkError(code, message, fix);
}

/** A client that has sent no hello gets no events, so the first message back is the response. */
function exchange(socketPath: string, request: object): Promise<string | undefined> {
  return new Promise((resolve) => {
    const json = JSON.stringify(request);
    let received = Buffer.alloc(0);
    connect(socketPath)
      .on('error', () => resolve(undefined))
      .on('close', () => resolve(undefined))
      .on('data', (chunk: Buffer) => {
        received = Buffer.concat([received, chunk]);
        const start = received.indexOf('\r\n\r\n') + 4;
        const end = start + parseInt(received.toString('utf8', 'Content-Length:'.length, start));
        if (received.length >= end) resolve(received.toString('utf8', start, end));
      })
      .write(`Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
  });
}
