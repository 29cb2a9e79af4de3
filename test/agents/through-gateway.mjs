/**
 * Runs an agent through a gateway, inside the network namespace of `isolated.mjs`. The sidecar is started and stopped
 * here, since its port must be in that namespace too.
 */
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const [node, cli, upstream, program, ...args] = process.argv.slice(2);
const gateway = spawn(node, [cli, 'gateway', '--upstream', upstream], { stdio: ['ignore', 'pipe', 'inherit'] });
const [url] = await once(createInterface({ input: gateway.stdout }), 'line');

const agent = spawnSync(
  program,
  args.map((arg) => arg.replace('GATEWAY', url)),
  {
    env: { ...process.env, ANTHROPIC_BASE_URL: url },
    stdio: ['ignore', 'inherit', 'inherit'],
  },
);
gateway.kill('SIGINT');
await once(gateway, 'exit');
execFileSync(node, [cli, 'stop']);
process.exitCode = agent.status ?? 1;
