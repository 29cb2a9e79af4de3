/**
 * `waymark hook AGENT`: carries an agent's event to the sidecar, and the answer back. Whatever happens, it exits 0 in
 * time, since any other code is shown as an error or blocks the prompt. It loads as little as it can.
 */
import { existsSync, writeSync } from 'node:fs';
import { waymarkHome } from '../../protocol/home';
import { memoryOnFile, recordFiring, type Firing } from '../../protocol/hook-files';
import { AGENTS } from '../../protocol/kinds';
import { leaveMissed } from './missed';
import { connectIfCurrent } from './warm';

/** Counted from the start of the process, and leaves time to exit within 1.5 seconds. */
const DEFAULT_TIMEOUT_MS = 1300;
const LONGEST_TIMEOUT_MS = 60_000;

const home = waymarkHome();
const agent = AGENTS.find((name) => process.argv.includes(name, 2));
const wantedMs = Number(process.env.WAYMARK_HOOK_TIMEOUT_MS);
const timeoutMs = wantedMs > 0 ? Math.min(wantedMs, LONGEST_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
const leftMs = Math.max(0, timeoutMs - process.uptime() * 1000);
const expiresAt = Date.now() + leftMs;
let input: string | undefined;

function end(firing: Firing): never {
  recordFiring(home, agent ?? 'unknown', firing);
  if (firing.outcome === 'failed' && agent && input) leaveMissed(home, agent, input);
  process.exit(0);
}

function fail(error: unknown): never {
  end({ outcome: 'failed', message: error instanceof Error ? error.message : String(error) });
}

function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) => {
    process.stdin
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('end', () => resolve((input = Buffer.concat(chunks).toString())));
  });
}

async function connect() {
  const warm = await connectIfCurrent(home);
  if (warm) return warm;
  return existsSync(memoryOnFile(home)) ? (await import('./cold')).connectOrStart(home) : undefined;
}

async function relay(): Promise<void> {
  if (!agent) throw new Error(`The hook's command names no agent. Give one of ${AGENTS.join(', ')}.`);
  const [sidecar, text] = await Promise.all([connect(), readInput()]);
  if (!sidecar) end({ outcome: 'off' });
  const { output } = await sidecar.request('agents/hook', { agent, input: text, expiresAt });
  if (output !== '') writeSync(1, `${output}\n`);
  process.exit(0);
}

process.on('uncaughtException', fail);
setTimeout(() => {
  const cause = input === undefined ? "The agent's input did not end" : 'The sidecar did not answer';
  fail(`${cause} within ${timeoutMs} ms.`);
}, leftMs);
relay().catch(fail);
