import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { dial, wrapSocket } from '../../sidecar/connect/connection';
import { V8_OPTIONS } from '../../sidecar/connect/launch';

/** Runs inside the sidecar, and logs the CPU time that its main thread uses between two turns of a timer. Linux only. */
const watcher = (log) => `
  const fs = require('node:fs');
  const cpuMs = () => parseInt(fs.readFileSync('/proc/thread-self/schedstat', 'latin1')) / 1e6;
  let before = cpuMs();
  if (require('node:worker_threads').isMainThread) setInterval(() => {
    const now = cpuMs();
    if (now - before > 5) fs.appendFileSync(${JSON.stringify(log)}, Date.now() + ' ' + (now - before) + '\\n');
    before = now;
  }, 2).unref();`;

/** Starts a sandbox's sidecar as a client would, with a watch on its event loop. */
export async function watchedSidecar(box) {
  const log = box.write('stalls.log', '');
  const options = [...V8_OPTIONS, '--require', box.write('watcher.cjs', watcher(log))];
  const child = spawn(process.execPath, [...options, resolve('dist/sidecar.js'), box.home], {
    env: box.env,
    detached: true,
  });
  const exited = once(child, 'exit');
  await once(child.stdout, 'data');
  return {
    connect: async () => wrapSocket(await dial(box.home), box.home),
    longestStallSince: (time) =>
      readFileSync(log, 'utf8')
        .split('\n')
        .map((line) => line.split(' ').map(Number))
        .reduce((longest, [at, stall]) => (at >= time ? Math.max(longest, stall) : longest), 0),
    async stop() {
      child.kill();
      await exited;
    },
  };
}
