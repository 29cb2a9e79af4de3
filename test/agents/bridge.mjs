/**
 * Holds open a network namespace that has loopback alone, and passes connections to some ports in it on to the mock's Unix
 * sockets. Its arguments are the sockets' folder, in which each is named for its port, and the ports.
 * It exits when its standard input closes.
 */
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('This is not a loopback-only namespace.');

const [folder, ...ports] = process.argv.slice(2);
for (const port of ports) {
  const server = createServer((client) => pipeline(client, connect(join(folder, port)), client, () => undefined));
  await once(server.listen(port, '127.0.0.1'), 'listening');
}
console.log('ready');
process.stdin.resume().on('end', () => process.exit());
