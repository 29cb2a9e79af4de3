/**
 * `WAYMARK=off` in an agent's environment keeps its conversation out of memory. A transcript does not record the
 * environment, so a client that sees the variable leaves a mark in the home. That needs no sidecar, and holds no text.
 */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const NAME_CHARS = 200;

export function isSwitchedOff(env: NodeJS.ProcessEnv = process.env): boolean {
  return /^(?:off|false|no|0)$/i.test(env.WAYMARK?.trim() ?? '');
}

/** `id` is the agent's own id for the conversation, which its hooks, its transcript and its requests all carry. */
export function markOff(home: string, id: string): void {
  const file = markFile(home, id);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, '', { mode: 0o600 });
}

export function isMarkedOff(home: string, id: string): boolean {
  return existsSync(markFile(home, id));
}

function markFile(home: string, id: string): string {
  return join(home, 'off', id.replace(/[^\w-]/g, '_').slice(-NAME_CHARS) || '_');
}
