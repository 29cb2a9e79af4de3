import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { systemErrorCode, WaymarkError } from '../../protocol/errors';
import { sha256 } from '../../system/ids';
import type { ProxyRequest } from './forward';
import { sendError, readBody, refusalOf, refuse } from './request-guards';

export const LOOPBACK = '127.0.0.1';
/** Longer than clients keep an idle connection, so that none is closed just as it is used. */
const KEEP_ALIVE_MS = 120_000;

export type RequestHandler = (proxied: ProxyRequest) => Promise<void>;

/** An HTTP server on one loopback port. The token at the start of a request's path selects the handler. */
export class GatewayListener {
  private readonly server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    this.handle(request, response).catch(() => {
      if (response.headersSent) response.destroy();
      else sendError(response, 502, 'api_error', 'The request could not be passed on. Check its path and headers.');
    });
  });
  /** Keyed by the token's hash, so that look-up timing reveals nothing about a token. */
  private readonly routes = new Map<string, { serve: RequestHandler; open: Set<ServerResponse> }>();

  static async on(port: number): Promise<GatewayListener> {
    const listener = new GatewayListener();
    try {
      await once(listener.server.listen(port, LOOPBACK), 'listening');
    } catch (error) {
      const cause =
        systemErrorCode(error) === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${systemErrorCode(error) ?? ''})`;
      throw new WaymarkError(
        'gateway-port',
        `Port ${port} ${cause}. Give another port, or give none to get a free one.`,
      );
    }
    // A failure to accept a connection must not crash the sidecar.
    listener.server.on('error', () => undefined);
    return listener;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  get listening(): boolean {
    return this.server.listening;
  }

  /** Serves a token. The returned function ends its open requests, and closes the port if no other token uses it. */
  serve(token: string, serve: RequestHandler): () => void {
    const open = new Set<ServerResponse>();
    this.routes.set(sha256(token), { serve, open });
    return () => {
      this.routes.delete(sha256(token));
      for (const response of open) response.destroy();
      if (this.routes.size === 0) this.server.close().closeAllConnections();
    };
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, token = '', path = ''] = /^\/([^/?]*)(.*)$/s.exec(request.url ?? '') ?? [];
    const route = this.routes.get(sha256(token));
    const refusal = refusalOf(request, route !== undefined);
    if (refusal ?? !route) {
      refuse(response, refusal ?? 'token');
      return;
    }
    route.open.add(response);
    response.on('close', () => route.open.delete(response));
    const body = await readBody(request);
    if (body) await route.serve({ request, response, path: path.replace(/^\/+/, '/'), body });
    else refuse(response, 'size');
  }
}
