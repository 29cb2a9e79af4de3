import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, type Command } from 'commander';
import { connectSidecar } from '../../../connect/connect';
import { dial, type Connection } from '../../../connect/connection';
import { isSwitchedOff } from '../../../connect/off-switch';
import type { GatewayInfo, GatewayEvents } from '../../../protocol/gateway';
import { switchedOffError } from '../../../connect/switched-off';
import { action, type CommandContext } from '../action';
import { printJson } from '../json-output';
import { printStatus } from '../terminal';

/** How long to wait for a newer sidecar to start after the old one has exited. */
const REPLACEMENT_WAIT_MS = 3000;
const POLL_MS = 100;

interface GatewayOptions {
  upstream: string;
  port?: number;
  newToken?: boolean;
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any that is free.');
}

export function addGatewayCommands(program: Command): void {
  program
    .command('gateway')
    .description('give memory to any OpenAI or Anthropic client, through a proxy that runs until Ctrl+C')
    .requiredOption('--upstream <url>', 'the base URL that the client would otherwise use')
    .option('--port <n>', 'the loopback port (default: the one it had last time, else any that is free)', portNumber)
    .option('--new-token', 'replace the token, so that the earlier URL stops working')
    .action(
      action(async (cli, options: GatewayOptions) => {
        await runGateway(cli, options);
        return { data: null, text: '', printed: true };
      }),
    );
}

/** The gateway runs inside the sidecar. If the sidecar crashes or is replaced, this restarts it at the same URL. */
async function runGateway(cli: CommandContext, { upstream, port, newToken }: GatewayOptions): Promise<void> {
  if (isSwitchedOff()) throw switchedOffError();
  const { home, target } = cli;
  let connection = await cli.connect();
  let ended = stopReason(connection);
  const gateway = await connection.request('gateway/start', { target, upstream, port, newToken });
  const interrupted = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal))).then(
    () => 'interrupted',
  );
  announce(gateway, cli.json);
  try {
    for (;;) {
      const reason = await Promise.race([interrupted, ended]);
      if (reason === 'interrupted') return;
      if (reason === 'asked' || (reason === 'exiting' && !(await isReplaced(connection, home)))) break;
      connection = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'command' });
      ended = stopReason(connection);
      await connection.request('gateway/start', { target, upstream, port: gateway.port });
      printStatus('The sidecar was restarted. The gateway is listening again, at the same URL.');
    }
    printStatus('The gateway was stopped.');
  } finally {
    connection.close();
  }
}

function stopReason(connection: Connection): Promise<GatewayEvents['gateway/stopped']['because'] | 'crashed'> {
  return new Promise((resolve) => {
    connection.on('gateway/stopped', ({ because }) => resolve(because));
    void connection.closed.then(() => resolve('crashed'));
  });
}

/** Tells an upgrade, where a new sidecar soon listens, from `waymark stop`, after which none must be started. */
async function isReplaced(old: Connection, home: string): Promise<boolean> {
  await old.closed;
  for (let waitedMs = 0; waitedMs < REPLACEMENT_WAIT_MS; waitedMs += POLL_MS) {
    const socket = await dial(home);
    if (socket?.destroy()) return true;
    await sleep(POLL_MS);
  }
  return false;
}

function announce(gateway: GatewayInfo, json: boolean): void {
  const { url, upstream, project, off, port, movedFrom } = gateway;
  if (json) {
    printJson({ ok: true, data: gateway });
  } else {
    process.stdout.write(`${url}\n`);
    printStatus(
      `Give your client that base URL in place of ${upstream}. Its memory is ${project.name}'s. Ctrl+C stops.`,
    );
  }
  if (movedFrom) printStatus(`Warning: Port ${movedFrom} is in use, so the URL now has port ${port}.`);
  if (off)
    printStatus('Warning: Memory is off here, so requests pass through unchanged. Run "waymark on" in the project.');
}
