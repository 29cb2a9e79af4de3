import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import {
  CancellationTokenSource,
  createMessageConnection,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import { WaymarkError, type Failure } from '../protocol/errors';
import { logFile, readAddress } from './home';
import type { Events, MethodName, Params, Result } from '../protocol/methods';

/** A client's typed view of the sidecar. Every failure is a `WaymarkError`. */
export interface Connection {
  request: <M extends MethodName>(method: M, params: Params<M>, signal?: AbortSignal) => Promise<Result<M>>;
  /** Replaces any earlier listener for that event. */
  on<E extends keyof Events>(event: E, listener: (params: Events[E]) => void): void;
  /** Settles when either side has hung up. */
  closed: Promise<void>;
  close(): void;
}

/** Opens a socket to the running sidecar, if there is one. */
export async function dial(home: string): Promise<Socket | undefined> {
  const address = readAddress(home);
  if (!address) return undefined;
  const socket = connect(address.socket);
  return once(socket, 'connect').then(
    () => socket.on('error', () => socket.destroy()),
    () => undefined,
  );
}

/** Turns a failed request into the error that the sidecar threw. */
export function requestError(error: unknown, home: string): WaymarkError {
  if (error instanceof WaymarkError) return error;
  const data: unknown = error instanceof ResponseError ? error.data : undefined;
  if (error instanceof Error && typeof data === 'object' && data !== null && 'code' in data) {
    const { code, message = error.message, fix } = data as Pick<Failure, 'code'> & Partial<Failure>;
    return new WaymarkError(code, message, fix);
  }
  return new WaymarkError('sidecar-unavailable', 'The sidecar went away before it answered. Try again.', {
    action: 'show-log',
    path: logFile(home),
  });
}

export function createRpc(socket: Socket, encode?: (message: unknown) => Promise<Uint8Array>): MessageConnection {
  const reader = new SocketMessageReader(socket);
  // The reader's timer for a half-received message repeats for ever, and would keep the process alive after a hang-up.
  reader.partialMessageTimeout = 0;
  const options = encode && { contentTypeEncoder: { name: 'application/json', encode } };
  return createMessageConnection(reader, new SocketMessageWriter(socket, options));
}

/** Wraps an open socket. `home` is used only to name the log and the process in errors. */
export function wrapSocket(socket: Socket, home: string): Connection {
  const rpc = createRpc(socket);
  const closed = new Promise<void>((resolve) => socket.once('close', resolve)).then(() => rpc.dispose());
  rpc.listen();

  return {
    async request<M extends MethodName>(method: M, params: Params<M>, signal?: AbortSignal) {
      const cancellation = new CancellationTokenSource();
      let onAbort = () => {};
      const aborted = new Promise<never>((_, reject) => {
        onAbort = () => {
          cancellation.cancel();
          const pid = readAddress(home)?.pid ?? 'unknown';
          reject(
            new WaymarkError(
              'sidecar-unavailable',
              `The sidecar did not answer in time. If it stays so, end process ${pid}.`,
            ),
          );
        };
      });
      signal?.addEventListener('abort', onAbort);
      try {
        if (signal?.aborted) onAbort();
        return await Promise.race([aborted, rpc.sendRequest<Result<M>>(method, params, cancellation.token)]);
      } catch (error) {
        throw requestError(error, home);
      } finally {
        signal?.removeEventListener('abort', onAbort);
      }
    },
    on: (event, listener) => void rpc.onNotification(event, listener),
    closed,
    close: () => socket.destroy(),
  };
}
