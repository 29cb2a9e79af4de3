/**
 * `waymark hook AGENT`: sends an agent's event to the sidecar and prints the answer. It always exits 0 by its deadline,
 * since an agent shows any other exit code as an error or blocks the prompt.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { connectSidecar } from '../../connect/connect';
import { waymarkHome } from '../../connect/home';
import { memoryOnMarker, recordHookOutcome, recordMissedHook } from '../../connect/hook-files';
import { WaymarkError } from '../../protocol/errors';
import { AGENTS } from '../../protocol/kinds';

/** Counted from the start of the process. It leaves time to exit within 1.5 seconds. */
const DEFAULT_TIMEOUT_MS = 1300;
const MAX_TIMEOUT_MS = 60_000;

const home = waymarkHome();
const agent = AGENTS.find((name) => process.argv.includes(name, 2));
const requestedMs = Number(process.env.WAYMARK_HOOK_TIMEOUT_MS);
const timeoutMs = requestedMs > 0 ? Math.min(requestedMs, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
const expiresAt = Date.now() + timeoutMs - process.uptime() * 1000;
let input: string | undefined;

/** Returns what the hook should print. */
async function askSidecar(): Promise<string> {
  input = await text(process.stdin);
  if (!agent) throw new Error(`The hook's command names no agent. Give one of ${AGENTS.join(', ')}.`);
  if (!existsSync(memoryOnMarker(home))) {
    recordHookOutcome(home, agent, { outcome: 'off' });
    return '';
  }
  const sidecar = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'background' });
  return (await sidecar.request('agents/hook', { agent, input, expiresAt })).output;
}

function printAndExit(output: string): void {
  if (output === '') process.exit(0);
  process.stdout.write(`${output}\n`, () => process.exit(0));
}

function fail(error: unknown): never {
  const message = error instanceof Error ? error.message : String(error);
  const fix = error instanceof WaymarkError ? error.fix : undefined;
  recordHookOutcome(home, agent ?? 'unknown', { outcome: 'failed', message, fix });
  if (agent && input) recordMissedHook(home, agent, input);
  process.exit(0);
}

function timeOut(): never {
  const cause = input === undefined ? "The agent's input did not end" : 'The sidecar did not answer';
  fail(new Error(`${cause} within ${timeoutMs} ms.`));
}

process.on('uncaughtException', fail);
setTimeout(timeOut, Math.max(0, expiresAt - Date.now()));
askSidecar().then(printAndExit, fail);
