/**
 * `waymark hook AGENT`: carries an agent's event to the sidecar, and the answer back. Whatever happens, it exits 0 in
 * time, since any other code is shown as an error or blocks the prompt. It loads as little as it can.
 */
import type { Build } from '../../protocol/build';
import { readAddress, waymarkHome } from '../../connect/home';
import { buildTag, readInvitation, recordFiring, type Firing } from '../../connect/hook-files';
import { AGENTS } from '../../protocol/kinds';
import { Expired, pipes, readUntil, writeAll } from './descriptors';
import { askDirectly } from './direct';
import { leaveMissed } from './missed';

/** Set by the bundler. `protocol/build` has it too, with a library for versions that takes too long to load. */
declare const WAYMARK_BUILD: Build;

/** Counted from the start of the process, and leaves time to exit within 1.5 seconds. */
const DEFAULT_TIMEOUT_MS = 1300;
const LONGEST_TIMEOUT_MS = 60_000;

const home = waymarkHome();
const agent = AGENTS.find((name) => process.argv.includes(name, 2));
const wantedMs = Number(process.env.WAYMARK_HOOK_TIMEOUT_MS);
const timeoutMs = wantedMs > 0 ? Math.min(wantedMs, LONGEST_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
const expiresAt = Date.now() + timeoutMs - process.uptime() * 1000;
let input: string | undefined;

function end(firing: Firing): never {
  recordFiring(home, agent ?? 'unknown', firing);
  if (firing.outcome === 'failed' && agent && input) leaveMissed(home, agent, input);
  process.exit(0);
}

function fail(error: unknown): never {
  const cause = input === undefined ? "The agent's input did not end" : 'The sidecar did not answer';
  const message = error instanceof Error ? error.message : String(error);
  end({ outcome: 'failed', message: error instanceof Expired ? `${cause} within ${timeoutMs} ms.` : message });
}

function usualWay() {
  process.on('uncaughtException', fail);
  setTimeout(() => fail(new Expired()), Math.max(0, expiresAt - Date.now()));
  return import('./usual');
}

async function relay(): Promise<void> {
  const direct = pipes();
  const stdin = direct?.standardInput();
  input = stdin === undefined ? await (await usualWay()).readInput() : readUntil(stdin, expiresAt).toString();
  if (!agent) throw new Error(`The hook's command names no agent. Give one of ${AGENTS.join(', ')}.`);
  const invitation = readInvitation(home);
  if (!invitation) end({ outcome: 'off' });

  const variables = Object.fromEntries(invitation.variables.map((name) => [name, process.env[name] ?? '']));
  const params = { agent, input, variables, expiresAt };
  const address = invitation.build === buildTag(WAYMARK_BUILD) ? readAddress(home) : undefined;
  const socket = address && direct?.connect(address.socket);
  const warm = socket === undefined ? undefined : askDirectly(socket, params);
  const output = warm ?? (await (await usualWay()).ask(home, params));
  if (output !== '') writeAll(1, `${output}\n`, expiresAt);
  process.exit(0);
}

relay().catch(fail);
