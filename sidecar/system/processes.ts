import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname } from 'node:os';
import { systemErrorCode } from '../protocol/errors';
import { ifPresent, readIfPresent } from './files';

/** Identifies this machine and PID namespace. A process id from another one cannot be checked here. */
export function pidNamespace(): string {
  const namespace = process.platform === 'linux' ? ifPresent(() => readlinkSync('/proc/self/ns/pid')) : '';
  return `${hostname()} ${namespace ?? ''}`;
}

const LIFE_PIPE = '\\\\.\\pipe\\waymark-life-';
let lifePipe: string | undefined;

/**
 * What tells this process from a later one with the same id. Windows reuses ids within moments and gives no start
 * times, so there it is the name of a pipe that lasts as long as the process.
 */
export function ownBirth(): string | undefined {
  if (process.platform !== 'win32') return processStartTime(process.pid);
  if (lifePipe === undefined) {
    lifePipe = LIFE_PIPE + randomUUID();
    createServer((socket) => socket.destroy())
      .listen(lifePipe)
      .unref();
  }
  return lifePipe;
}

/** Whether the process that gave this `ownBirth` is running. Undefined if the system does not say. */
export function isStillRunning(pid: number, birth: string): boolean | undefined {
  const startTime = processStartTime(pid);
  if (startTime !== '') return startTime === birth;
  if (!birth.startsWith(LIFE_PIPE)) return undefined;
  try {
    closeSync(openSync(birth, 'r'));
    return true;
  } catch (error) {
    return systemErrorCode(error) !== 'ENOENT';
  }
}

/**
 * A process's start time, which tells it from a later process with the same id. Undefined if it has ended, and empty if
 * it is running but the system does not report when it started.
 */
export function processStartTime(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (systemErrorCode(error) !== 'EPERM') return undefined;
  }
  try {
    if (process.platform === 'linux') return linuxStartTime(pid);
    if (process.platform === 'win32') return '';
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env }).trim();
  } catch {
    return '';
  }
}

function linuxStartTime(pid: number): string | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`)?.toString();
  if (stat === undefined) return '';
  const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const boot = readIfPresent('/proc/sys/kernel/random/boot_id')?.toString().trim();
  return state === 'Z' ? undefined : `${boot ?? ''} ${fields[18] ?? ''}`;
}
