// The sidecar's entry point. It takes the lock before loading the rest, so that a redundant sidecar exits quickly.
import { chmodSync, existsSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { failureOf } from '../protocol/errors';
import { logFile } from '../connect/home';
import type { LaunchReport } from '../connect/launch';
import { makePrivateFolder } from '../system/files';
import { takeLock } from '../system/lock';
import { fileLog } from '../system/log';

const home = process.argv[2];
if (!home) throw new Error('The sidecar is started by its clients, with the Waymark home as its argument.');
const log = fileLog(logFile(home));

function report(message: LaunchReport): void {
  try {
    writeSync(1, `${JSON.stringify(message)}\n`);
  } catch {
    // The client that started the sidecar has exited. Others may still connect.
  }
}

process.on('uncaughtException', (error) => {
  log('crashed', {
    error: error.name,
    where: error.stack
      ?.split('\n')
      .find((line) => line.startsWith('    at '))
      ?.trim(),
  });
  process.exit(1);
});

async function run(home: string): Promise<void> {
  // Only an empty home is made private: the mode of a folder in use is the user's choice. Our files are private anyway.
  if (existsSync(home) && readdirSync(home).length === 0) chmodSync(home, 0o700);
  makePrivateFolder(home);
  if (takeLock(join(home, 'run', 'lock')).kind === 'held') {
    report({ kind: 'held' });
    return;
  }
  const { serve } = await import('./serve');
  await serve({ home, log, onListening: () => report({ kind: 'ready' }) });
}

run(home).then(
  () => process.exit(0),
  (error: unknown) => {
    const failure = failureOf(error);
    log('could not start', { code: failure.code });
    report({ kind: 'failed', ...failure });
    process.exit(1);
  },
);
