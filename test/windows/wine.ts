import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { afterAll, beforeAll, inject } from 'vitest';
import { NODE, RELAY, wineEnvironment } from './wine-prefix';

/** `WAYMARK_WINDOWS=short` is the form that CI runs. */
export const SHORT = process.env.WAYMARK_WINDOWS === 'short';
export const PREFIX = inject('winePrefix');

const programs = [];
let relay;

beforeAll(async () => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const options = { env: wineEnvironment(PREFIX), cwd: `${PREFIX}/drive_c`, stdio: 'ignore' } as const;
  spawn('wine', [NODE, RELAY, String(server.address().port)], options).unref();
  [relay] = await once(server, 'connection');
  server.close();
  createInterface({ input: relay }).on('line', (line) => {
    const { id, stream, bytes, code } = JSON.parse(line);
    if (stream) programs[id][stream].write(bytes, 'base64');
    else programs[id].closed(code);
  });
});
afterAll(() => void relay?.end());

/** Starts a Windows program as Windows' Node would with `spawn`. `ended` gives its code, once its output has closed. */
export function spawnOnWindows(program, args, options) {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const id = programs.length;
  const send = (message) => void relay.write(`${JSON.stringify({ id, ...message })}\n`);
  const ended = new Promise((closed) => programs.push({ stdout, stderr, closed })).finally(() => {
    stdout.end();
    stderr.end();
  });
  send({ start: { program, args, options } });
  stdin.on('data', (bytes) => send({ input: bytes.toString('base64') })).on('end', () => send({ end: true }));
  return { stdin, stdout, stderr, ended, kill: () => send({ kill: true }) };
}
