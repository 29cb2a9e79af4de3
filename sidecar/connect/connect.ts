import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD, isNewer } from '../protocol/build';
import { connectionOver, dial, type Connection } from './connection';
import { WaymarkError } from '../protocol/errors';
import { historyFolders } from './history-folders';
import { logFile } from './home';
import { launchSidecar } from './launch';
import type { Params } from '../protocol/methods';
import type { Welcome } from '../protocol/sidecar';

const CONNECT_TIMEOUT_MS = 30_000;
/** A sidecar that takes a connection and then says nothing for this long is frozen. */
const GREETING_TIMEOUT_MS = 10_000;
const POLL_MS = 25;
/** While another sidecar has the lock, it is either about to listen or about to exit. */
const RELAUNCH_MS = 750;

export interface ConnectOptions {
  home: string;
  /** The built sidecar to start if none runs. */
  script: string;
  client: Params<'sidecar/hello'>['client'];
  timeoutMs?: number;
}

/** Introduces a client, and hands over what the sidecar needs from its environment. */
export async function greet(
  request: Connection['request'],
  client: ConnectOptions['client'],
  signal?: AbortSignal,
): Promise<Welcome> {
  const folders = historyFolders(process.env, process.platform, homedir());
  const welcome = await request('sidecar/hello', { client, historyFolders: folders }, signal);
  const values = Object.fromEntries(
    welcome.keyVariables.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  );
  if (Object.keys(values).length > 0) await request('models/keys', { values }, signal);
  return welcome;
}

/** Connects to the user's one sidecar. Starts it if there is none, and replaces it if it is older than this client. */
export async function connectSidecar({
  home,
  script,
  client,
  timeoutMs = CONNECT_TIMEOUT_MS,
}: ConnectOptions): Promise<Connection> {
  const signal = AbortSignal.timeout(timeoutMs);
  let launchAt = 0;
  while (!signal.aborted) {
    const socket = await dial(home);
    const connection =
      socket &&
      (await tryGreeting(
        connectionOver(socket, home),
        client,
        AbortSignal.timeout(Math.min(timeoutMs, GREETING_TIMEOUT_MS)),
      ));
    if (connection) return connection;
    if (Date.now() < launchAt) {
      await sleep(POLL_MS);
    } else {
      await launchSidecar(script, home, signal);
      launchAt = Date.now() + RELAUNCH_MS;
    }
  }
  throw new WaymarkError('sidecar-unavailable', `Another sidecar holds ${home} and does not listen.`, {
    action: 'show-log',
    path: logFile(home),
  });
}

/** Gives nothing when this sidecar is on its way out, whether or not we asked it to go. */
async function tryGreeting(
  connection: Connection,
  client: ConnectOptions['client'],
  signal: AbortSignal,
): Promise<Connection | undefined> {
  try {
    if (!isNewer(BUILD, await greet(connection.request, client, signal))) return connection;
    await connection.request('sidecar/stop', {}, signal);
  } catch (error) {
    const wentAway = error instanceof WaymarkError && error.code === 'sidecar-unavailable' && !signal.aborted;
    if (!wentAway) {
      connection.close();
      throw error;
    }
  }
  connection.close();
  return undefined;
}
