/** The files through which hooks and the sidecar communicate when they have no connection. None holds a prompt. */
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROFILES } from '../adapters/profiles';
import type { Build } from '../protocol/build';
import type { Fix } from '../protocol/fixes';
import type { Agent } from '../protocol/kinds';

/** All that a walk needs of a missed event. The prompt and the reply are left out, since a hook does not scrub them. */
const MISSED_FIELDS = ['hook_event_name', 'session_id', 'transcript_path', 'cwd', 'agent_id', 'source'];
const MISSED_LIMIT_BYTES = 256 * 1024;

/** Exists while memory is on for some project. Without it, a hook starts no sidecar. */
export const hookConfigFile = (home: string) => join(home, 'hooks', 'invitation');

/** One line for each hook that no sidecar answered. */
export const missedHooksFile = (home: string) => join(home, 'hooks', 'missed.jsonl');

/** The last failure has its own file, so that a later success does not hide it. */
export const hookOutcomeFile = (home: string, agent: Agent | 'unknown', which: 'last' | 'failure') =>
  join(home, 'hooks', `${agent}.${which}.json`);

export type HookOutcome = { outcome: 'done' | 'off' | 'ignored' } | { outcome: 'failed'; message: string; fix?: Fix };

export interface HookConfig {
  /** The `buildTag` of the sidecar that wrote it. */
  build: string;
  /** The environment variables that a hook should send. */
  variables: string[];
}

export const buildTag = ({ version, builtAt }: Build) => `${version} ${builtAt}`;

export function writeHookConfig(home: string, { build, variables }: HookConfig): void {
  writeHookFile(hookConfigFile(home), [build, ...variables].join('\n'));
}

export function readHookConfig(home: string): HookConfig | undefined {
  try {
    const [build = '', ...variables] = readFileSync(hookConfigFile(home), 'utf8').split('\n');
    return { build, variables };
  } catch {
    return undefined;
  }
}

/** Records for the doctor that a hook ran. It never throws, and never creates the home. */
export function recordHookOutcome(home: string, agent: Agent | 'unknown', result: HookOutcome): void {
  const json = JSON.stringify({ at: new Date().toISOString(), ...result });
  writeHookFile(hookOutcomeFile(home, agent, 'last'), json);
  if (result.outcome === 'failed') writeHookFile(hookOutcomeFile(home, agent, 'failure'), json);
}

/** Saves an event, so that the next sidecar can do its walk. It never throws. */
export function recordMissedHook(home: string, agent: Agent, input: string): void {
  const path = missedHooksFile(home);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MISSED_LIMIT_BYTES) return;
    const event = JSON.parse(input.trim()) as object;
    // A tool call starts no walk, and their number would crowd out the events that do.
    if ('tool_name' in event) return;
    const fields = JSON.stringify(event, [...MISSED_FIELDS, ...Object.values(PROFILES[agent].hookFields ?? {})]);
    appendFileSync(path, `${JSON.stringify({ agent, input: fields })}\n`, { mode: 0o600 });
  } catch {
    // The input is not JSON, or the home cannot be written to. The turns stay owed.
  }
}

/** Replaces a file, atomically if it can. Errors are ignored, since no hook should fail over one of these files. */
export function writeHookFile(path: string, content: string): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { mode: 0o700 });
  } catch {
    // The folder exists already, or the write below fails too.
  }
  try {
    writeFileSync(temporary, content, { mode: 0o600 });
    try {
      renameSync(temporary, path);
    } catch {
      // Windows lets a file that is being read be written to, but not be replaced.
      rmSync(temporary);
      writeFileSync(path, content, { mode: 0o600 });
    }
  } catch {
    // The disk is full or read-only, or there is no home yet.
  }
}
