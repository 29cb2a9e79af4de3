import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { addressFile, readAddress } from '../connect/home';
import { OWNER_ONLY_FILE, writeDurably } from '../system/files';

/** A socket's path holds 104 bytes on macOS and 108 on Linux. */
const LONGEST_PATH_BYTES = 100;
const SOCKET_NAME = 'sidecar.sock';
const BORROWED_FOLDER = '/tmp/waymark-socket-';
const isWindows = process.platform === 'win32';

export interface Listener {
  /** False once the home has been deleted, or given to another sidecar. */
  ownsHome(): boolean;
  /** False once something, such as a cleaner of temporary files, has removed the socket. */
  reachable(): boolean;
  /** Takes no more clients. Those that are connected stay so. */
  close(): void;
}

/** Listens where only this user can connect, and says where in the address file. Call it with the lock held. */
export async function listen(home: string, onClient: (socket: Socket) => void): Promise<Listener> {
  const stale = readAddress(home)?.socket;
  if (stale?.startsWith(BORROWED_FOLDER) && basename(stale) === SOCKET_NAME) removeSocket(stale);
  const path = socketPath(home);
  removeSocket(path, false);

  const server = createServer(onClient).listen(path);
  await once(server, 'listening');
  if (!isWindows) chmodSync(path, OWNER_ONLY_FILE);
  writeDurably(addressFile(home), `${process.pid}\n${path}`);

  const ownsHome = () => readAddress(home)?.pid === process.pid;
  return {
    ownsHome,
    reachable: () => isWindows || existsSync(path),
    close() {
      // Closing unlinks the path, which may by now be another sidecar's.
      if (!ownsHome() && !path.startsWith(BORROWED_FOLDER)) return;
      server.close();
      removeSocket(path);
    },
  };
}

function socketPath(home: string): string {
  if (isWindows) return `\\\\.\\pipe\\waymark-${randomUUID()}`;
  const inHome = join(dirname(addressFile(home)), SOCKET_NAME);
  return Buffer.byteLength(inHome) <= LONGEST_PATH_BYTES ? inHome : join(mkdtempSync(BORROWED_FOLDER), SOCKET_NAME);
}

function removeSocket(path: string, withFolder = path.startsWith(BORROWED_FOLDER)): void {
  if (isWindows) return;
  try {
    rmSync(path, { force: true });
    if (withFolder) rmdirSync(dirname(path));
  } catch {
    // It is gone already, or no longer ours. Listening reports anything that is really in the way.
  }
}
