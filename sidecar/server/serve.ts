import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD } from '../protocol/build';
import { WaymarkError } from '../protocol/errors';
import type { Log } from '../system/log';
import type { Client } from '../core/clients';
import { createHandlers } from './handlers';
import { createServices, type Services } from './services';
import { openSession } from './client-session';
import { listen, type SocketListener } from './socket';

const IDLE_CHECK_MS = 250;
/** At shutdown, how long work in progress may take to finish before it is cancelled. */
const FINISH_TIMEOUT_MS = 8000;
/** How long cancelled work may then take to stop. */
const CANCEL_TIMEOUT_MS = 2000;

export interface ServeOptions {
  home: string;
  log: Log;
  onListening: () => void;
}

/** Serves clients. Returns after shutting down, when asked to stop, idle for too long, or cut off from the home. */
export async function serve({ home, log, onListening }: ServeOptions): Promise<void> {
  const services = await createServices(home, log);
  const { clients, runs } = services;
  const stopping = new AbortController();
  const handlers = createHandlers(services, () => stopping.abort());
  const calls = new Set<Promise<unknown>>();
  let lastClientAt = performance.now();

  function track<T>(call: () => Promise<T>): Promise<T> {
    if (stopping.signal.aborted) throw new WaymarkError('sidecar-unavailable', 'The sidecar is exiting. Try again.');
    const answer = call();
    const settled: Promise<unknown> = answer.catch(() => undefined).then(() => calls.delete(settled));
    calls.add(settled);
    return answer;
  }

  const listener = await listen(home, (socket) => {
    const onClose = (client: Client) => {
      clients.all.delete(client);
      lastClientAt = performance.now();
      if (!clients.hasForegroundClient()) void runs.interrupt();
    };
    clients.all.add(openSession(socket, { handlers, log, track, onClose }));
  });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stopping.abort());
  log('started', { pid: process.pid, version: BUILD.version });
  onListening();

  let busyAt = performance.now();
  while (!stopping.signal.aborted && listener.ownsHome() && listener.reachable()) {
    if (clients.all.size > 0 || calls.size > 0 || isWorking(services)) busyAt = performance.now();
    if (performance.now() - Math.max(busyAt, lastClientAt) > services.settings.get('sidecar.idleSeconds') * 1000) break;
    await sleep(IDLE_CHECK_MS, undefined, { signal: stopping.signal }).catch(() => undefined);
  }
  stopping.abort();
  await shutDown(services, listener, calls);
}

function isWorking({ runs, live, embedders, features }: Services): boolean {
  return (
    runs.busy || live.busy || embedders.embedding.busy || Object.values(features).some((feature) => feature.busy?.())
  );
}

async function shutDown(services: Services, listener: SocketListener, calls: Set<Promise<unknown>>): Promise<void> {
  const { runs, live, tailer, memories, machine, log } = services;
  listener.close();
  // If the home was deleted or another sidecar has taken it, a write could damage that sidecar's stores.
  if (!listener.ownsHome()) return;

  const features = Object.values(services.features).map(async (feature) => feature.finish?.());
  const finished = Promise.all([runs.interrupt(), live.finish(), tailer.finish(), ...features, ...calls]).then(
    () => true,
  );
  if (!(await Promise.race([finished, sleep(FINISH_TIMEOUT_MS, false)]))) {
    live.cancel();
    void runs.interrupt({ atOnce: true });
    await Promise.race([finished, sleep(CANCEL_TIMEOUT_MS)]);
  }
  // Lets the last responses reach their sockets, which takes a few turns of the event loop.
  await sleep(20);
  services.embedders.embedding.close();
  memories.close();
  machine.close();
  log('stopped', { pid: process.pid });
}
