import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD, isNewer } from '../protocol/build';
import { agentEnvironment } from './agent-environment';
import { wrapSocket, dial, type Connection } from './connection';
import { WaymarkError } from '../protocol/errors';
import { historyFolders } from './history-folders';
import { logFile } from './home';
import { launchSidecar } from './launch';
import { proxySettings, type EditorProxy } from './proxy-settings';
import type { Params } from '../protocol/methods';
import type { Welcome } from '../protocol/sidecar';

const CONNECT_TIMEOUT_MS = 30_000;
/** A sidecar that accepts a connection but does not answer within this time is taken to be frozen. */
const HANDSHAKE_TIMEOUT_MS = 10_000;
const POLL_MS = 25;
/** The wait between launches. A sidecar that holds the lock but does not listen is either starting or exiting. */
const RELAUNCH_MS = 750;

export interface ConnectOptions {
  home: string;
  /** The built sidecar to start if none runs. */
  script: string;
  client: Params<'sidecar/hello'>['client'];
  timeoutMs?: number;
}

/** The handshake: sends `sidecar/hello`, then the model keys that the sidecar wants from this client's environment. */
export async function handshake(
  request: Connection['request'],
  client: ConnectOptions['client'],
  signal?: AbortSignal,
  editorProxy?: EditorProxy,
): Promise<Welcome> {
  const proxy = proxySettings(process.env, editorProxy);
  const folders = historyFolders(process.env, process.platform, homedir());
  const agents = client === 'background' ? undefined : agentEnvironment();
  // This code runs from `dist/` of Waymark's extension, and the agents' extensions are installed beside that.
  if (client === 'window') agents?.extensionFolders.push(resolve(__dirname, '..', '..'));
  const welcome = await request('sidecar/hello', { client, historyFolders: folders, proxy, agents }, signal);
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
  let nextLaunchAt = 0;
  while (!signal.aborted) {
    const socket = await dial(home);
    const connection =
      socket &&
      (await tryHandshake(
        wrapSocket(socket, home),
        client,
        AbortSignal.timeout(Math.min(timeoutMs, HANDSHAKE_TIMEOUT_MS)),
      ));
    if (connection) return connection;
    if (performance.now() < nextLaunchAt) {
      await sleep(POLL_MS);
    } else {
      await launchSidecar(script, home, signal);
      nextLaunchAt = performance.now() + RELAUNCH_MS;
    }
  }
  throw new WaymarkError('sidecar-unavailable', `Another sidecar holds ${home} and does not listen.`, {
    action: 'show-log',
    path: logFile(home),
  });
}

/** Returns undefined if the sidecar is exiting, or is older than this client and has just been asked to exit. */
async function tryHandshake(
  connection: Connection,
  client: ConnectOptions['client'],
  signal: AbortSignal,
): Promise<Connection | undefined> {
  try {
    if (!isNewer(BUILD, await handshake(connection.request, client, signal))) return connection;
    await connection.request('sidecar/stop', {}, signal);
    // It hangs up by exiting. A sidecar launched before then would find the lock held, and cost a whole relaunch.
    await Promise.race([connection.closed, sleep(RELAUNCH_MS, undefined, { ref: false })]);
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
