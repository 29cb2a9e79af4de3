import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parse } from 'node:path';
import { createInterface } from 'node:readline';
import { WaymarkError, type Failure } from '../protocol/errors';
import { logFile } from './home';

/** The one JSON line that a new sidecar writes to its standard output. `held` means another sidecar has the lock. */
export type LaunchReport = { kind: 'ready' | 'held' } | ({ kind: 'failed' } & Failure);

/** The sidecar serves every client, so it inherits only machine-wide variables, never one client's keys or folders. */
const INHERITED_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|TEMP|TMP|TZ|LANG|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)$/i;
/** Programs on Windows find the system's folders by these. */
const WINDOWS_VARIABLES =
  /^(SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|ALLUSERSPROFILE|PROGRAMDATA|(COMMON)?PROGRAM(FILES|FILES\(X86\)|W6432)|COMPUTERNAME|PROCESSOR_ARCHITECTURE)$/i;

export function machineVariables(): NodeJS.ProcessEnv {
  const isInherited = (name: string) => INHERITED_VARIABLES.test(name) || WINDOWS_VARIABLES.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isInherited(name)));
}

export const V8_OPTIONS = [
  // Without this cap, V8 keeps its enlarged young-generation heap after one burst of work.
  '--max-semi-space-size=4',
  // Defers optimising SQLite's WebAssembly until there is sustained work, since it would slow every start.
  '--wasm-tiering-budget=2000000000',
];

/** Starts a sidecar that outlives this process, and waits until it listens or finds that another has the lock. */
export async function launchSidecar(script: string, home: string, signal: AbortSignal): Promise<'ready' | 'held'> {
  const child = spawn(process.execPath, [...V8_OPTIONS, script, home], {
    cwd: parse(home).root,
    env: { ...machineVariables(), ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    await once(child, 'spawn');
    const { value: line } = (await createInterface({ input: child.stdout, signal })[Symbol.asyncIterator]().next()) as {
      value?: string;
    };
    if (line === undefined) {
      throw new WaymarkError('sidecar-unavailable', 'The sidecar did not start. If this goes on, reinstall Waymark.', {
        action: 'show-log',
        path: logFile(home),
      });
    }
    const report = JSON.parse(line) as LaunchReport;
    if (report.kind === 'failed') throw new WaymarkError(report.code, report.message, report.fix);
    return report.kind;
  } finally {
    child.stdout.destroy();
    child.unref();
  }
}
