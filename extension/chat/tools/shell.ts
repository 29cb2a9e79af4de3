import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { withDeadline } from '../cancellation';

const KEPT_CHARS = 16_000;
/** A process that the command left running may hold its output open for ever. */
const LAST_OUTPUT_MS = 500;

/** Runs a command line with no input, and returns the tail of its output. Aborting kills the whole process tree. */
export async function runInShell(
  command: string,
  cwd: string,
  signal: AbortSignal,
): Promise<{ code: number | null; output: string }> {
  signal.throwIfAborted();
  const windows = process.platform === 'win32';
  const child = spawn(command, {
    cwd,
    shell: true,
    detached: !windows,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const pipe of [child.stdout, child.stderr]) {
    pipe.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_CHARS - 1)));
  }
  const closed = new Promise((resolve) => child.once('close', resolve));
  const end = () => {
    if (child.pid === undefined) return;
    if (windows) execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }, () => undefined);
    else process.kill(-child.pid, 'SIGKILL');
  };
  signal.addEventListener('abort', end);
  try {
    await once(child, 'exit');
  } finally {
    signal.removeEventListener('abort', end);
  }
  await withDeadline(LAST_OUTPUT_MS, signal, closed);
  return { code: child.exitCode, output: output.length > KEPT_CHARS ? `[… cut …]\n${output.toWellFormed()}` : output };
}
