/**
 * `waymark hook AGENT`: sends an agent's event to the sidecar and prints the answer. It always exits 0 by its deadline,
 * since an agent shows any other exit code as an error or blocks the prompt.
 */
import { join } from 'node:path';
import { PROFILES } from '../../adapters/profiles';
import { waymarkHome } from '../../connect/home';
import { buildTag, readHookConfig, recordHookOutcome, recordMissedHook } from '../../connect/hook-files';
import { isSwitchedOff, markOff } from '../../connect/off-switch';
import type { Build } from '../../protocol/build';
import type { Failure } from '../../protocol/errors';
import { AGENTS } from '../../protocol/kinds';
import { printableJson } from '../printable-json';
import { hookTimeoutMs, requestHook } from './request';

/** Set by the bundler. `protocol/build` has it too, but loads a version library that a hook does not need. */
declare const WAYMARK_BUILD: Build;

const home = waymarkHome();
const agent = AGENTS.find((name) => process.argv.includes(name, 2));
/** Counted from the start of the process. */
const timeoutMs = hookTimeoutMs();
const expiresAt = Date.now() + timeoutMs - process.uptime() * 1000;
let input: string | undefined;

/** Returns what the hook should print. */
async function askSidecar(): Promise<string> {
  input = await readInput();
  if (isSwitchedOff()) return keepOut(input);
  if (!agent) throw new Error(`The hook's command names no agent. Give one of ${AGENTS.join(', ')}.`);
  if (isFromAnotherAgent(input)) return '';
  const config = readHookConfig(home);
  if (!config) {
    recordHookOutcome(home, agent, { outcome: 'off' });
    return '';
  }
  const variables = Object.fromEntries(config.variables.map((name) => [name, process.env[name] ?? '']));
  if (config.build !== buildTag(WAYMARK_BUILD)) await ensureSidecar();
  const params = { agent, input, variables, expiresAt };
  const output = (await requestHook(home, params)) ?? (await ensureSidecar().then(() => requestHook(home, params)));
  if (output === undefined) throw new Error('The sidecar went away before it answered.');
  return output;
}

/** Marks the conversation even while memory is off everywhere, since turning it on later brings in the history. */
function keepOut(event: string): string {
  const names = AGENTS.flatMap((one) => PROFILES[one].hookFields?.conversation ?? []);
  const id = textField(event, ['session_?id', ...names].join('|'));
  if (id === undefined) throw new Error('The hook\'s input has no "session_id", which WAYMARK=off needs.');
  markOff(home, id);
  return '';
}

/** Such an agent is served by hooks of its own, if it is connected. */
function isFromAnotherAgent(event: string): boolean {
  const signatures = AGENTS.flatMap((one) => (one === agent ? [] : (PROFILES[one].hookFields?.signature ?? [])));
  return signatures.some((name) => textField(event, name) !== undefined);
}

/** A search, since the error of a failed parse would quote the prompt. Quotes inside a JSON string are escaped. */
function textField(event: string, namePattern: string): string | undefined {
  return new RegExp(`[{,]\\s*"(?:${namePattern})"\\s*:\\s*"([^"]+)"`, 'i').exec(event)?.[1];
}

function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) => {
    process.stdin.on('data', (chunk: Buffer) => chunks.push(chunk));
    process.stdin.on('end', () => resolve(Buffer.concat(chunks).toString()));
  });
}

/** Starts the sidecar, or replaces an older one. The connection stays open, so that the sidecar does not idle out. */
async function ensureSidecar(): Promise<void> {
  const { connectSidecar } = await import('../../connect/connect');
  await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'background' });
}

function printAndExit(output: string): void {
  if (output === '') process.exit(0);
  process.stdout.write(`${printableJson(output)}\n`, () => process.exit(0));
}

function fail(error: unknown): never {
  const message = error instanceof Error ? error.message : String(error);
  // `connect` is built apart, with its own `WaymarkError` class.
  const fix = error instanceof Error ? (error as Partial<Failure>).fix : undefined;
  recordHookOutcome(home, agent ?? 'unknown', { outcome: 'failed', message, fix });
  if (agent && input && !isSwitchedOff()) recordMissedHook(home, agent, input);
  process.exit(0);
}

function timeOut(): never {
  const cause = input === undefined ? "The agent's input did not end" : 'The sidecar did not answer';
  fail(new Error(`${cause} within ${timeoutMs} ms.`));
}

process.on('uncaughtException', fail);
setTimeout(timeOut, Math.max(0, expiresAt - Date.now()));
askSidecar().then(printAndExit, fail);
