import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Agent } from './kinds';

/** What a hook and the sidecar leave each other on disk, for when they cannot talk. None of it holds a prompt. */

/** Exists while memory is on for some project. Without it, a hook starts no sidecar. */
export const memoryOnFile = (home: string) => join(home, 'hooks', 'on');

/** A line for each hook that reached no sidecar, so that the next one can do its walk. */
export const missedFile = (home: string) => join(home, 'hooks', 'missed.jsonl');

/** A failure is kept apart, so that the next hook that works does not hide it. */
export const firingFile = (home: string, agent: Agent | 'unknown', which: 'last' | 'failure') =>
  join(home, 'hooks', `${agent}.${which}.json`);

export type Firing = { outcome: 'done' | 'off' | 'ignored' } | { outcome: 'failed'; message: string };

/** Notes for `doctor` that a hook ran. It never throws, and never creates the home. */
export function recordFiring(home: string, agent: Agent | 'unknown', firing: Firing): void {
  const json = JSON.stringify({ at: new Date().toISOString(), ...firing });
  for (const which of firing.outcome === 'failed' ? (['last', 'failure'] as const) : (['last'] as const)) {
    writeHookFile(firingFile(home, agent, which), json);
  }
}

/** Replaces one of these files whole. They only inform, so a fault in writing one is passed over. */
export function writeHookFile(path: string, content: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { mode: 0o700 });
  } catch {
    // It is there already, or the write below fails too.
  }
  try {
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch {
    // The disk is full or read-only, or there is no home yet.
  }
}
