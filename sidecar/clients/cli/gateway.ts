import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, type Command } from 'commander';
import { connectSidecar } from '../../connect/connect';
import { dial, type Connection } from '../../connect/connection';
import type { Gateway, GatewayEvents } from '../../protocol/gateway';
import { action, tell, type Cli } from './action';

/** How long a sidecar that was asked to exit has to be followed by a newer one. */
const SUCCESSOR_MS = 3000;
const POLL_MS = 100;

interface Options {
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
      action(async (cli, options: Options) => {
        await serve(cli, options);
        return { data: null, text: '', printed: true };
      }),
    );
}

/** The gateway lives in the sidecar, so it is started again at the same URL if that crashes or is replaced. */
async function serve(cli: Cli, { upstream, port, newToken }: Options): Promise<void> {
  const { home, target } = cli;
  let connection = await cli.connect();
  let ended = endOf(connection);
  const gateway = await connection.request('gateway/start', { target, upstream, port, newToken });
  const interrupted = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal))).then(
    () => 'interrupted',
  );
  announce(gateway, cli.json);
  try {
    for (;;) {
      const because = await Promise.race([interrupted, ended]);
      if (because === 'interrupted') return;
      if (because === 'asked' || (because === 'exiting' && !(await isSucceeded(connection, home)))) break;
      connection = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'command' });
      ended = endOf(connection);
      await connection.request('gateway/start', { target, upstream, port: gateway.port });
      tell('The sidecar was restarted. The gateway is listening again, at the same URL.');
    }
    tell('The gateway was stopped.');
  } finally {
    connection.close();
  }
}

function endOf(connection: Connection): Promise<GatewayEvents['gateway/stopped']['because'] | 'crashed'> {
  return new Promise((resolve) => {
    connection.on('gateway/stopped', ({ because }) => resolve(because));
    void connection.closed.then(() => resolve('crashed'));
  });
}

/** After `waymark stop` no sidecar follows, and none is started. */
async function isSucceeded(old: Connection, home: string): Promise<boolean> {
  await old.closed;
  for (let waitedMs = 0; waitedMs < SUCCESSOR_MS; waitedMs += POLL_MS) {
    const socket = await dial(home);
    if (socket?.destroy()) return true;
    await sleep(POLL_MS);
  }
  return false;
}

function announce(gateway: Gateway, json: boolean): void {
  const { url, upstream, project, off, port, movedFrom } = gateway;
  process.stdout.write(`${json ? JSON.stringify({ ok: true, data: gateway }) : url}\n`);
  if (!json)
    tell(`Give your client that base URL in place of ${upstream}. Its memory is ${project.name}'s. Ctrl+C stops.`);
  if (movedFrom) tell(`Warning: Port ${movedFrom} is in use, so the URL now has port ${port}.`);
  if (off) tell('Warning: Memory is off here, so requests pass through unchanged. Run "waymark on" in the project.');
}
