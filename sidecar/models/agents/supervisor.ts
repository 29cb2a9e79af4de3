/**
 * Runs an agent's program for the sidecar: `supervisor FOLDER PROGRAM ARGUMENT...`. When the channel to the sidecar
 * closes, as it does even if the sidecar is killed, it ends the program with all its children and removes the folder.
 */
import { spawn, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';

/** Time to exit by itself. A program that is killed while it renews a login could lose that login. */
const GRACE_MS = 2000;
const WINDOWS = process.platform === 'win32';

const [folder = '', program = '', ...args] = process.argv.slice(2);
// A script gets the user's Node, as from npm's shim. An editor that runs as Node has no console to hand on, so the
// program that the script starts would open one on the screen.
const isScript = WINDOWS && /\.[cm]?js$/.test(program);
const child = spawn(isScript ? 'node' : program, isScript ? [program, ...args] : args, {
  env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  stdio: ['inherit', 'inherit', 'inherit'],
  detached: !WINDOWS,
  windowsHide: true,
});
let stopping = false;

function signalAll(signal: NodeJS.Signals | 0): boolean {
  if (child.pid === undefined) return false;
  if (WINDOWS) {
    if (child.exitCode === null) spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true });
    return false;
  }
  try {
    return process.kill(-child.pid, signal);
  } catch {
    return false;
  }
}

function finish(code: number): void {
  signalAll('SIGKILL');
  try {
    process.chdir('/');
    if (stopping) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  } finally {
    process.exit(code);
  }
}

function stop(): void {
  stopping = true;
  signalAll('SIGTERM');
  const deadline = Date.now() + GRACE_MS;
  // A launcher script may exit before the program that it started, so wait for the whole group.
  setInterval(() => (signalAll(0) && Date.now() < deadline) || finish(1), 20);
}

child.on('error', (error) => {
  process.stderr.write(error.message);
  finish(127);
});
child.on('exit', (code) => stopping || finish(code ?? 1));
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.once(event, stop);
if (!process.connected) stop();
