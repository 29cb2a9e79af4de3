import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that holds all of Waymark's state. */
export function waymarkHome(env: NodeJS.ProcessEnv = process.env): string {
  const override = env.WAYMARK_HOME?.replace(/^~(?=$|[/\\])/, () => homedir());
  return override ? resolve(override) : join(homedir(), '.waymark');
}

/** The running sidecar writes its process id and its socket's path here, a line each. */
export function addressFile(home: string): string {
  return join(home, 'run', 'address');
}

export function logFile(home: string): string {
  return join(home, 'sidecar.log');
}

/** The process id and socket of the last sidecar that listened, which may have exited since. */
export function readAddress(home: string): { pid: number; socket: string } | undefined {
  try {
    const [, pid, socket] = /^(\d+)\n(.+)$/s.exec(readFileSync(addressFile(home), 'utf8')) ?? [];
    if (socket === undefined) return undefined;
    // Any user of the machine may take the name of a dead sidecar's pipe. This throws unless the process is ours.
    if (process.platform === 'win32') process.kill(Number(pid), 0);
    return { pid: Number(pid), socket };
  } catch {
    return undefined;
  }
}
