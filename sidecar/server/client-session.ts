import type { Socket } from 'node:net';
import { ErrorCodes, ResponseError, type CancellationToken } from 'vscode-jsonrpc/node';
import { BUILD } from '../protocol/build';
import { createRpc } from '../connect/connection';
import { failureOf, WaymarkError } from '../protocol/errors';
import { methods, type MethodName } from '../protocol/methods';
import type { Log } from '../system/log';
import type { Client } from '../core/clients';
import { withFix } from '../wording/fixes';
import { encodeMessage } from './encode-message';
import type { CallContext, Handlers } from './handlers/types';
import { checkCallLimits, limitMessageSize } from './request-limits';

/** JSON-RPC's generic code for a server error. Waymark's own code goes in `data.code`. */
const SERVER_ERROR = -32000;

export interface SessionOptions {
  handlers: Handlers;
  log: Log;
  /** Wraps each call, so that the sidecar knows what it must finish before it exits. */
  track: <T>(call: () => Promise<T>) => Promise<T>;
  onClose: (client: Client) => void;
}

/** Serves one client. Nothing that it sends or fails to send can end the sidecar. */
export function openSession(socket: Socket, { handlers, log, track, onClose }: SessionOptions): Client {
  const rpc = createRpc(socket, encodeMessage);
  const client: Client = { rpc, historyFolders: [], editorModels: [], attached: new Map() };
  const calls = new Set<AbortController>();

  const size = limitMessageSize(socket, ({ code, message }) => {
    // The oversized message is never parsed, so its id is unknown.
    const body = JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: SERVER_ERROR, message, data: { code } } });
    socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, () => socket.destroy());
  });

  async function handleRequest(method: string, params: unknown, token: CancellationToken): Promise<unknown> {
    const abort = new AbortController();
    calls.add(abort);
    token.onCancellationRequested(() => abort.abort());
    size.reset();
    try {
      checkCallLimits(params, calls.size);
      return await track(() => dispatch(handlers, method, params, { client, signal: abort.signal }));
    } catch (error) {
      const failure = failureOf(error);
      const { code, message, fix } = failure;
      if (code === 'internal' || code === 'file-error') log('call failed', { method, code });
      const rpcCode = !isMethod(method)
        ? ErrorCodes.MethodNotFound
        : code === 'bad-usage'
          ? ErrorCodes.InvalidParams
          : SERVER_ERROR;
      // A client that reads only the JSON-RPC message still learns the fix.
      return new ResponseError(rpcCode, withFix(message, fix), failure);
    } finally {
      calls.delete(abort);
    }
  }

  // The editor's language client sends these LSP messages. They end only its own connection, never the sidecar.
  rpc.onRequest('initialize', () => ({ capabilities: {}, serverInfo: { name: 'Waymark', version: BUILD.version } }));
  rpc.onRequest('shutdown', () => null);
  rpc.onNotification('exit', () => void socket.end());
  rpc.onRequest(handleRequest);

  rpc.onError(() => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.once('close', () => {
    for (const call of calls) call.abort();
    for (const detach of client.attached.values()) detach();
    client.attached.clear();
    onClose(client);
    rpc.dispose();
  });
  rpc.listen();
  return client;
}

function isMethod(name: string): name is MethodName {
  return Object.hasOwn(methods, name);
}

async function dispatch(handlers: Handlers, method: string, params: unknown, call: CallContext): Promise<unknown> {
  if (!isMethod(method)) throw new WaymarkError('bad-usage', `Waymark ${BUILD.version} has no method "${method}".`);
  const checked = methods[method].params.safeParse(params ?? {});
  if (!checked.success) {
    const issues = checked.error.issues.map(({ path, message }) => `${path.join('.') || 'params'}: ${message}`);
    throw new WaymarkError('bad-usage', `Bad input for ${method}. ${issues.join('; ')}.`);
  }
  // The cast is safe: these params have just passed this method's own schema.
  const handler = handlers[method] as (params: unknown, call: CallContext) => unknown;
  return await handler(checked.data, call);
}
