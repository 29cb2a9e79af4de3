import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { addressFile, readAddress } from '../connect/home';
import { OWNER_ONLY_FILE, writeDurably } from '../system/files';

/** A socket's path holds 104 bytes on macOS and 108 on Linux. */
const MAX_PATH_BYTES = 100;
const SOCKET_NAME = 'sidecar.sock';
/** For a home whose path is too long to hold the socket. */
const TEMP_FOLDER_PREFIX = '/tmp/waymark-socket-';
const isWindows = process.platform === 'win32';

export interface SocketListener {
  /** False once the home has been deleted, or another sidecar has taken it. */
  ownsHome(): boolean;
  /** False once something, such as a cleaner of temporary files, has removed the socket. */
  reachable(): boolean;
  /** Stops accepting clients. Existing connections stay open. */
  close(): void;
}

/** Listens on a socket that only this user can reach, and writes the address file. Call it with the lock held. */
export async function listen(home: string, onClient: (socket: Socket) => void): Promise<SocketListener> {
  const stale = readAddress(home)?.socket;
  if (stale?.startsWith(TEMP_FOLDER_PREFIX) && basename(stale) === SOCKET_NAME) removeSocket(stale);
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
      if (!ownsHome() && !path.startsWith(TEMP_FOLDER_PREFIX)) return;
      if (isWindows) withdrawPipe(home);
      server.close();
      removeSocket(path);
    },
  };
}

/** Any user can list the pipes, and take a name once it is free. So the address is left with one that nobody has seen. */
function withdrawPipe(home: string): void {
  try {
    writeDurably(addressFile(home), `${process.pid}\n${socketPath(home)}`);
  } catch {
    // The disk is full. Clients still pass over the address of a process that has ended.
  }
}

function socketPath(home: string): string {
  if (isWindows) return `\\\\.\\pipe\\waymark-${randomUUID()}`;
  const inHome = join(dirname(addressFile(home)), SOCKET_NAME);
  return Buffer.byteLength(inHome) <= MAX_PATH_BYTES ? inHome : join(mkdtempSync(TEMP_FOLDER_PREFIX), SOCKET_NAME);
}

function removeSocket(path: string, withFolder = path.startsWith(TEMP_FOLDER_PREFIX)): void {
  if (isWindows) return;
  try {
    rmSync(path, { force: true });
    if (withFolder) rmdirSync(dirname(path));
  } catch {
    // It is already gone, or belongs to someone else. If it is in the way, `listen` fails and says so.
  }
}
