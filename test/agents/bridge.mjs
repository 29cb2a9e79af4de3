/**
 * Holds open a network namespace that has loopback alone, and passes connections to a port in it on to the mock's Unix
 * socket. Its arguments are the port and the socket. It exits when its standard input closes.
 */
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { pipeline } from 'node:stream';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('This is not a loopback-only namespace.');

const [port, socket] = process.argv.slice(2);
createServer((client) => pipeline(client, connect(socket), client, () => undefined)).listen(port, '127.0.0.1', () =>
  console.log('ready'),
);
process.stdin.resume().on('end', () => process.exit());
