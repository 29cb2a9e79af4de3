import { appendFileSync, statSync } from 'node:fs';
import { missedFile } from '../../connect/hook-files';
import type { Agent } from '../../protocol/kinds';

/** All that a walk needs. The prompt and the reply are left out, since nothing here has been scrubbed. */
const KEPT_FIELDS = ['hook_event_name', 'session_id', 'transcript_path', 'cwd', 'agent_id', 'source'];
const LIMIT_BYTES = 256 * 1024;

/** Leaves an event for the sidecar to take up once it runs again. */
export function leaveMissed(home: string, agent: Agent, input: string): void {
  const path = missedFile(home);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LIMIT_BYTES) return;
    const kept = JSON.stringify(JSON.parse(input.trim()), KEPT_FIELDS);
    appendFileSync(path, `${JSON.stringify({ agent, input: kept })}\n`, { mode: 0o600 });
  } catch {
    // The input is no JSON, or the home takes no writes. The turns stay owed.
  }
}
