import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../../sidecar/connect/connection';
import { failureOf, WaymarkError, type Failure } from '../../sidecar/protocol/errors';
import type { Events } from '../../sidecar/protocol/methods';
import { untilAborted } from './abort';

/** Gives a newer client that stopped the sidecar time to start its own version first. */
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;

export interface SidecarLinkOptions {
  open: () => Promise<Connection>;
  onConnect: () => void;
  /** Called with the failure when connecting fails, and with nothing once connected. */
  onFailure: (failure?: Failure) => void;
  retryMs?: number;
}

/** A connection to the sidecar that opens on first use and reconnects when lost. Listeners survive reconnection. */
export class SidecarLink {
  private connecting?: Promise<Connection>;
  private current?: Connection;
  private readonly subscriptions = new Map<keyof Events, Set<(params: never) => void>>();
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private disposed = false;

  constructor(private readonly parts: SidecarLinkOptions) {}

  readonly request: Connection['request'] = async (method, params, signal) =>
    (await untilAborted(this.connect(), signal)).request(method, params, signal);

  on<E extends keyof Events>(event: E, listener: (params: Events[E]) => void): { dispose(): void } {
    const listeners = this.subscriptions.get(event) ?? new Set();
    this.subscriptions.set(event, listeners.add(listener));
    if (this.current) this.forward(this.current, event);
    return { dispose: () => void listeners.delete(listener) };
  }

  /** Connects in the background. A failure goes to `onFailure`. */
  start(delayMs = 0): void {
    this.connect(delayMs).catch(() => undefined);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.retry);
    this.current?.close();
  }

  private connect(delayMs = 0): Promise<Connection> {
    return (this.connecting ??= this.establish(delayMs));
  }

  private async establish(delayMs: number): Promise<Connection> {
    const { open, onConnect, onFailure, retryMs = FIRST_RETRY_MS } = this.parts;
    clearTimeout(this.retry);
    let connection: Connection;
    try {
      await sleep(delayMs);
      this.refuseIfDisposed();
      connection = await open();
      this.refuseIfDisposed(connection);
    } catch (error) {
      this.connecting = undefined;
      const failure = failureOf(error);
      if (!this.disposed) {
        onFailure(failure);
        this.retry = setTimeout(() => this.start(), Math.min(LAST_RETRY_MS, retryMs * 2 ** ++this.failures));
      }
      throw new WaymarkError(failure.code, failure.message, failure.fix);
    }
    this.current = connection;
    this.failures = 0;
    for (const event of this.subscriptions.keys()) this.forward(connection, event);
    void connection.closed.then(() => {
      this.current = this.connecting = undefined;
      this.start(retryMs);
    });
    onFailure();
    onConnect();
    return connection;
  }

  private refuseIfDisposed(connection?: Connection): void {
    if (!this.disposed) return;
    connection?.close();
    throw new WaymarkError('cancelled', 'The window is closing.');
  }

  private forward(connection: Connection, event: keyof Events): void {
    connection.on(event, (params) => {
      // Safe: `on` stores each listener under the event whose params it takes.
      for (const listener of this.subscriptions.get(event) ?? []) listener(params as never);
    });
  }
}
