import { execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { systemCode } from '../protocol/errors';
import { ifPresent, readIfPresent } from './files';

/** Names the set of processes that this one can see. An id from another machine or container means nothing here. */
export function processSpace(): string {
  const namespace = process.platform === 'linux' ? ifPresent(() => readlinkSync('/proc/self/ns/pid')) : '';
  return `${hostname()} ${namespace ?? ''}`;
}

/**
 * Tells one process from a later one that is given the same id. Undefined when it has ended, and empty when it runs
 * but the system will not say since when.
 */
export function processBirth(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (systemCode(error) !== 'EPERM') return undefined;
  }
  try {
    if (process.platform === 'linux') return linuxBirth(pid);
    if (process.platform === 'win32') return '';
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env }).trim();
  } catch {
    return '';
  }
}

function linuxBirth(pid: number): string | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`)?.toString();
  if (stat === undefined) return '';
  const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const boot = readIfPresent('/proc/sys/kernel/random/boot_id')?.toString().trim();
  return state === 'Z' ? undefined : `${boot ?? ''} ${fields[18] ?? ''}`;
}
