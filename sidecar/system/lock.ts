import { readdirSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { systemErrorCode } from '../protocol/errors';
import { ifPresent, makePrivateFolder, OWNER_ONLY_FILE, readIfPresent } from './files';
import { parseJson } from './json';
import { isStillRunning, ownBirth, pidNamespace } from './processes';

const HEARTBEAT_MS = 10_000;
const STALE_AFTER_MS = 60_000;
const BEING_WRITTEN_MS = 2000;

const Claim = z.object({ pid: z.number().int().positive(), birth: z.string(), space: z.string() });

export type LockResult = { kind: 'taken'; release(): void } | { kind: 'held'; pid?: number };

/**
 * Takes the lock that a folder stands for, unless a living process holds it.
 *
 * Claims are numbered files and the highest is the lock. Taking over from a dead holder creates the next number, which
 * only one process can do; removing a stale file and creating it again would let two in.
 */
export function takeLock(folder: string): LockResult {
  makePrivateFolder(folder);
  for (;;) {
    const last = Math.max(0, ...claimNumbers(folder));
    const held = currentHolder(join(folder, String(last)));
    if (held) return held;

    const mine = join(folder, String(last + 1));
    if (!createClaim(mine)) continue;
    const all = claimNumbers(folder);
    if (Math.max(...all) > last + 1) continue;
    for (const older of all) if (older <= last) rmSync(join(folder, String(older)), { force: true });
    return hold(mine);
  }
}

function claimNumbers(folder: string): number[] {
  return readdirSync(folder).map(Number).filter(Number.isSafeInteger);
}

function createClaim(path: string): boolean {
  const claim = { pid: process.pid, birth: ownBirth(), space: pidNamespace() };
  try {
    writeFileSync(path, JSON.stringify(claim), { flag: 'wx', mode: OWNER_ONLY_FILE });
    return true;
  } catch (error) {
    if (systemErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

function currentHolder(path: string): LockResult | undefined {
  const text = readIfPresent(path)?.toString();
  const touched = ifPresent(() => statSync(path).mtimeMs);
  // A modification time of zero marks a released lock, because it can be set even on a full disk.
  if (text === undefined || !touched) return undefined;
  const ageMs = Math.abs(Date.now() - touched);
  const claim = parseJson(text, Claim);
  if (!claim) return ageMs < BEING_WRITTEN_MS ? { kind: 'held' } : undefined;

  const running = claim.space === pidNamespace() ? isStillRunning(claim.pid, claim.birth) : undefined;
  const alive = running ?? ageMs < STALE_AFTER_MS;
  return alive ? { kind: 'held', pid: claim.pid } : undefined;
}

function hold(path: string): LockResult {
  const touch = (time: Date, released = false) => {
    try {
      // Empty the claim too: copying the folder resets its time, and the copy must not appear locked.
      if (released) truncateSync(path);
      utimesSync(path, time, time);
    } catch {
      // The claim lapses by itself once this process ends.
    }
  };
  const heartbeat = setInterval(() => touch(new Date()), HEARTBEAT_MS).unref();
  return {
    kind: 'taken',
    release() {
      clearInterval(heartbeat);
      touch(new Date(0), true);
    },
  };
}
