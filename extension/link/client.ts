import type { Socket } from 'node:net';
import * as vscode from 'vscode';
import { CloseAction, ErrorAction, LanguageClient, RevealOutputChannelOn } from 'vscode-languageclient/node';
import { connectSidecar, handshake } from '../../sidecar/connect/connect';
import { dial, requestError, type Connection } from '../../sidecar/connect/connection';
import type { EditorProxy } from '../../sidecar/connect/proxy-settings';
import { failureOf, type Failure } from '../../sidecar/protocol/errors';
import type { MethodName, Params, Result } from '../../sidecar/protocol/methods';
import { EDITOR_COMPLETE, type EditorCompletion } from '../../sidecar/protocol/walks';
import { untilAborted } from './abort';

const GREETING_TIMEOUT_MS = 30_000;

export interface ClientOptions {
  home: string;
  /** The built sidecar to start if none runs. */
  script: string;
  log: vscode.LogOutputChannel;
  complete: (request: EditorCompletion, token: vscode.CancellationToken) => Promise<string>;
  /** Makes the caller's own `WaymarkError`. This module may be bundled apart, with another copy of that class. */
  errorOf: (failure: Failure) => Error;
}

/** Logs errors without a notification. The status bar shows them, and `SidecarLink` reconnects. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** From the user's own settings only: a workspace must not be able to divert prompts and keys. */
function editorProxy(): EditorProxy {
  const http = vscode.workspace.getConfiguration('http');
  if (http.inspect('proxySupport')?.globalValue === 'off') return {};
  return { url: http.inspect<string>('proxy')?.globalValue, bypass: http.inspect<string[]>('noProxy')?.globalValue };
}

/** Opens one language-client connection to the sidecar, which is started or replaced first if need be. */
export function openClient(options: ClientOptions): Promise<Connection> {
  return open(options).catch((error: unknown) => Promise.reject(options.errorOf(failureOf(error))));
}

async function open({ home, script, log, complete, errorOf }: ClientOptions): Promise<Connection> {
  const starter = await connectSidecar({ home, script, client: 'background' });
  const socket = await dial(home).finally(() => starter.close());
  if (!socket) throw requestError(undefined, home);
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  const client = clientOver(socket, log);
  client.onRequest(EDITOR_COMPLETE, complete);

  async function request<M extends MethodName>(method: M, params: Params<M>, signal?: AbortSignal) {
    const cancellation = new vscode.CancellationTokenSource();
    try {
      const answer = client.sendRequest<Result<M>>(method, params, cancellation.token);
      return await untilAborted(answer, signal, () => cancellation.cancel());
    } catch (error) {
      throw errorOf(requestError(error, home));
    } finally {
      cancellation.dispose();
    }
  }

  try {
    await client.start();
    await handshake(request, 'window', AbortSignal.timeout(GREETING_TIMEOUT_MS), editorProxy());
  } catch (error) {
    socket.destroy();
    throw requestError(error, home);
  }
  return {
    request,
    on: (event, listener) => void client.onNotification(event, listener),
    closed,
    close: () => socket.destroy(),
  };
}

function clientOver(socket: Socket, log: vscode.LogOutputChannel): LanguageClient {
  return new QuietClient('waymark', 'Waymark', () => Promise.resolve({ reader: socket, writer: socket }), {
    outputChannel: log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    initializationFailedHandler: () => false,
    errorHandler: {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => ({ action: CloseAction.DoNotRestart, message: 'The sidecar hung up.', handled: true }),
    },
  });
}
