import { connect, type Socket } from 'node:net';
import { homedir } from 'node:os';
import type { Build } from '../../protocol/build';
import type { Connection } from '../../protocol/connection';
import { historyFolders } from '../../protocol/history-folders';
import { readAddress } from '../../protocol/home';
import type { MethodName, Params, Result } from '../../protocol/methods';

/** Set by the bundler. `protocol/build` has it too, with a library for versions that takes too long to load. */
declare const WAYMARK_BUILD: Build;

type Requester = Pick<Connection, 'request'>;

/** Greets the running sidecar if it is this very build. Any other case is left to `connectSidecar`. */
export async function connectIfCurrent(home: string): Promise<Requester | undefined> {
  const address = readAddress(home);
  if (!address) return undefined;
  const socket = connect(address.socket);
  const { request } = requesterOver(socket);
  const folders = historyFolders(process.env, process.platform, homedir());
  const welcome = await request('sidecar/hello', { client: 'background', historyFolders: folders }).catch(() => null);
  if (welcome?.version !== WAYMARK_BUILD.version || welcome.builtAt !== WAYMARK_BUILD.builtAt) {
    socket.destroy();
    return undefined;
  }
  const keys = welcome.keyVariables.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
  if (keys.length > 0) await request('models/keys', { values: Object.fromEntries(keys) });
  return { request };
}

/** JSON-RPC with one request at a time, which spares loading the library. The sidecar's events are dropped. */
function requesterOver(socket: Socket): Requester {
  let waiting: { resolve(result: unknown): void; reject(error: Error): void } | undefined;
  let received: Buffer = Buffer.alloc(0);
  let id = 0;

  socket.on('data', (chunk: Buffer) => {
    received = Buffer.concat([received, chunk]);
    for (let blank = received.indexOf('\r\n\r\n'); blank >= 0; blank = received.indexOf('\r\n\r\n')) {
      const start = blank + 4;
      const end = start + Number(/\d+/.exec(received.toString('latin1', 0, blank)));
      if (received.length < end) return;
      const message: unknown = JSON.parse(received.toString('utf8', start, end));
      received = received.subarray(end);
      if (typeof message !== 'object' || message === null) continue;
      if ('result' in message) waiting?.resolve(message.result);
      else if ('error' in message) waiting?.reject(new Error(messageOf(message.error)));
    }
  });
  const wentAway = () => waiting?.reject(new Error('The sidecar went away before it answered.'));
  socket.on('error', wentAway).on('close', wentAway);

  return {
    request: <M extends MethodName>(method: M, params: Params<M>) =>
      new Promise<Result<M>>((resolve, reject) => {
        waiting = { resolve, reject };
        const body = JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params });
        socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, (error) => error && wentAway());
      }),
  };
}

function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
}
