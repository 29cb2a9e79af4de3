import { randomBytes } from 'node:crypto';
import type { Client } from '../core/clients';
import { worktreeOf } from '../core/worktrees';
import { WaymarkError } from '../protocol/errors';
import type { GatewayInfo, GatewayEvents } from '../protocol/gateway';
import type { CheckedParams } from '../protocol/methods';
import type { RecallServices } from '../recall';
import { GatewayListener, LOOPBACK } from './http/listener';
import { parseUpstream } from './http/upstream-url';
import { Relay } from './relay';
import type { Route } from './route';
import type { TurnLogs } from './turns/turn-log';
import type { RequestLog } from './usage/request-log';

type StopReason = GatewayEvents['gateway/stopped']['because'];

interface RunningGateway {
  route: Route;
  token: string;
  /** The clients that started the gateway. It runs while any of them is connected. */
  owners: Set<Client>;
  close: () => void;
}

/** Starts and stops gateways. Each has its own token, and several can share a port. */
export class RunningGateways {
  readonly relay: Relay;
  /** By URL. */
  readonly running = new Map<string, RunningGateway>();
  private readonly listeners = new Map<number, GatewayListener>();
  private starting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly core: RecallServices,
    logs: TurnLogs,
    requests: RequestLog,
  ) {
    this.relay = new Relay(core, logs, requests);
  }

  /** Starts are serialised, so that two cannot create two tokens or compete for a port. */
  start(params: CheckedParams<'gateway/start'>, client: Client): Promise<GatewayInfo> {
    const started = this.starting.then(() => this.open(params, client));
    this.starting = started.catch(() => undefined);
    return started;
  }

  /** Returns how many gateways were stopped. */
  stop(matches: (running: RunningGateway) => boolean, because: StopReason): number {
    const chosen = [...this.running].filter(([, running]) => matches(running));
    for (const [url, { route, owners, close }] of chosen) {
      this.running.delete(url);
      close();
      this.relay.borrowedModels.dropKeys(route);
      for (const { rpc } of owners) rpc.sendNotification('gateway/stopped', { url, because }).catch(() => undefined);
    }
    return chosen.length;
  }

  private async open(params: CheckedParams<'gateway/start'>, client: Client): Promise<GatewayInfo> {
    const { machine, projects, switches, clients } = this.core;
    const { target } = params;
    const upstream = parseUpstream(params.upstream);
    if (target.db !== undefined || target.scope === 'user')
      throw new WaymarkError(
        'bad-usage',
        'The gateway serves a project, not a store file or user scope. Start it for a project.',
      );
    const place = await projects.ensure(target);
    const root = (await worktreeOf(this.core, target))?.root ?? target.cwd;
    const route = { target, place, root, upstream: new URL(upstream) };
    await this.relay.warm(route);

    const [previous] = machine.all<{ token: string; port: number }>(
      'SELECT token, port FROM gateways WHERE project = ? AND upstream = ?',
      [place.project, upstream],
    );
    const token = previous && !params.newToken ? previous.token : `wm_${randomBytes(24).toString('hex')}`;
    if (params.newToken) this.stop((running) => running.token === previous?.token, 'asked');
    const listener = await this.listenOn(params.port ?? previous?.port ?? 0).catch((error: unknown) => {
      if (params.port === undefined) return this.listenOn(0);
      throw error;
    });
    const { port } = listener;
    const url = `http://${LOOPBACK}:${port}/${token}`;
    const running = this.running.get(url) ?? {
      route,
      token,
      owners: new Set<Client>(),
      close: listener.serve(token, (proxied) => this.relay.serve(route, proxied)),
    };
    this.running.set(url, running);
    running.owners.add(client);
    const release = () => {
      running.owners.delete(client);
      this.stop(({ owners }) => owners.size === 0, 'asked');
    };
    if (clients.all.has(client)) client.rpc.onDispose(release);
    else release();
    try {
      machine.run('INSERT OR REPLACE INTO gateways VALUES (?, ?, ?, ?)', [place.project, upstream, token, port]);
    } catch (error) {
      release();
      throw error;
    }
    const { id, name } = projects.info(place.project);
    const movedFrom = params.port === undefined && previous?.port !== port ? previous?.port : undefined;
    return { url, port, upstream, project: { id, name }, off: switches.offReason(place), movedFrom };
  }

  private async listenOn(port: number): Promise<GatewayListener> {
    const shared = this.listeners.get(port);
    const listener = shared?.listening ? shared : await GatewayListener.on(port);
    this.listeners.set(listener.port, listener);
    return listener;
  }
}
