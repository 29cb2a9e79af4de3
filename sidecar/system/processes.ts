import { execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { systemErrorCode } from '../protocol/errors';
import { ifPresent, readIfPresent } from './files';

/** Identifies this machine and PID namespace. A process id from another one cannot be checked here. */
export function pidNamespace(): string {
  const namespace = process.platform === 'linux' ? ifPresent(() => readlinkSync('/proc/self/ns/pid')) : '';
  return `${hostname()} ${namespace ?? ''}`;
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
