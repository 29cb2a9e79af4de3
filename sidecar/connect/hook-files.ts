import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Build } from '../protocol/build';
import type { Agent } from '../protocol/kinds';

/** What a hook and the sidecar leave each other on disk, for when they cannot talk. None of it holds a prompt. */

/** Exists while memory is on for some project. Without it, a hook starts no sidecar. */
export const invitationFile = (home: string) => join(home, 'hooks', 'invitation');

/** A line for each hook that reached no sidecar, so that the next one can do its walk. */
export const missedFile = (home: string) => join(home, 'hooks', 'missed.jsonl');

/** A failure is kept apart, so that the next hook that works does not hide it. */
export const firingFile = (home: string, agent: Agent | 'unknown', which: 'last' | 'failure') =>
  join(home, 'hooks', `${agent}.${which}.json`);

export type Firing = { outcome: 'done' | 'off' | 'ignored' } | { outcome: 'failed'; message: string };

export interface Invitation {
  /** The sidecar's `buildTag`. A hook of any other build greets it, as every other client does. */
  build: string;
  /** The names of the environment variables to hand over. */
  variables: string[];
}

export const buildTag = ({ version, builtAt }: Build) => `${version} ${builtAt}`;

export function writeInvitation(home: string, { build, variables }: Invitation): void {
  writeHookFile(invitationFile(home), [build, ...variables].join('\n'));
}

export function readInvitation(home: string): Invitation | undefined {
  try {
    const [build = '', ...variables] = readFileSync(invitationFile(home), 'utf8').split('\n');
    return { build, variables };
  } catch {
    return undefined;
  }
}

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
