import { randomBytes } from 'node:crypto';
import type { RequestLog } from './evidence/request-log';
import { Listener, LOOPBACK } from './http/listener';
import { checkedUpstream } from './http/upstream';
import type { TurnLogs } from './turns/turn-logs';
import { WaymarkError } from '../protocol/errors';
import type { Gateway, GatewayEvents } from '../protocol/gateway';
import type { CheckedParams } from '../protocol/methods';
import type { Client } from '../core/clients';
import type { RecallServices } from '../recall';
import { worktreeOf } from '../core/worktrees';
import { Relay } from './relay';
import type { Route } from './route';

type Because = GatewayEvents['gateway/stopped']['because'];

interface Running {
  route: Route;
  token: string;
  /** It runs while any of the clients that started it is connected. */
  owners: Set<Client>;
  close: () => void;
}

/** The gateways that are running, and the ports that they share. */
export class Gateways {
  readonly relay: Relay;
  /** By URL. */
  readonly running = new Map<string, Running>();
  private readonly listeners = new Map<number, Listener>();
  private starting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly core: RecallServices,
    logs: TurnLogs,
    requests: RequestLog,
  ) {
    this.relay = new Relay(core, logs, requests);
  }

  /** One at a time, so that two starts cannot make two tokens or compete for a port. */
  start(params: CheckedParams<'gateway/start'>, client: Client): Promise<Gateway> {
    const started = this.starting.then(() => this.open(params, client));
    this.starting = started.catch(() => undefined);
    return started;
  }

  /** Gives how many were stopped. */
  stop(which: (running: Running) => boolean, because: Because): number {
    const chosen = [...this.running].filter(([, running]) => which(running));
    for (const [url, { route, owners, close }] of chosen) {
      this.running.delete(url);
      close();
      this.relay.loans.withdraw(route);
      for (const { rpc } of owners) rpc.sendNotification('gateway/stopped', { url, because }).catch(() => undefined);
    }
    return chosen.length;
  }

  private async open(params: CheckedParams<'gateway/start'>, client: Client): Promise<Gateway> {
    const { machine, projects, switches, clients } = this.core;
    const { target } = params;
    const upstream = checkedUpstream(params.upstream);
    if (target.db !== undefined || target.scope === 'user')
      throw new WaymarkError(
        'bad-usage',
        'The gateway serves a project, not a store file or user scope. Start it for a project.',
      );
    const place = await projects.ensure(target);
    const root = (await worktreeOf(this.core, target))?.root ?? target.cwd;
    const route = { target, place, root, upstream: new URL(upstream) };
    await this.relay.warm(route);

    const [last] = machine.all<{ token: string; port: number }>(
      'SELECT token, port FROM gateways WHERE project = ? AND upstream = ?',
      [place.project, upstream],
    );
    const token = last && !params.newToken ? last.token : `wm_${randomBytes(24).toString('hex')}`;
    if (params.newToken) this.stop((running) => running.token === last?.token, 'asked');
    const listener = await this.listenOn(params.port ?? last?.port ?? 0).catch((error: unknown) => {
      if (params.port === undefined) return this.listenOn(0);
      throw error;
    });
    const { port } = listener;
    const url = `http://${LOOPBACK}:${port}/${token}`;
    const running = this.running.get(url) ?? {
      route,
      token,
      owners: new Set<Client>(),
      close: listener.serve(token, (passage) => this.relay.serve(route, passage)),
    };
    this.running.set(url, running);
    running.owners.add(client);
    const leave = () => {
      running.owners.delete(client);
      this.stop(({ owners }) => owners.size === 0, 'asked');
    };
    if (clients.all.has(client)) client.rpc.onDispose(leave);
    else leave();
    try {
      machine.run('INSERT OR REPLACE INTO gateways VALUES (?, ?, ?, ?)', [place.project, upstream, token, port]);
    } catch (error) {
      leave();
      throw error;
    }
    const { id, name } = projects.info(place.project);
    const movedFrom = params.port === undefined && last?.port !== port ? last?.port : undefined;
    return { url, port, upstream, project: { id, name }, off: switches.offReason(place), movedFrom };
  }

  private async listenOn(port: number): Promise<Listener> {
    const shared = this.listeners.get(port);
    const listener = shared?.listening ? shared : await Listener.on(port);
    this.listeners.set(listener.port, listener);
    return listener;
  }
}
