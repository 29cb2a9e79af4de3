/** The suite's global setup: a new Wine prefix, with Windows' Node, Bash and the built product on its drive C. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { copyBuild } from '../support/files';

export const TOOLS = process.env.WAYMARK_TEST_CACHE ?? join(homedir(), '.cache', 'waymark-test');
export const NODE = 'C:\\Program Files\\nodejs\\node.exe';
export const DIST = 'C:\\Program Files (x86)\\Waymark\\dist';
export const BASH = 'C:\\Program Files\\Git\\usr\\bin\\bash.exe';
export const RELAY = 'C:\\relay.mjs';

/** Where a path on drive C is on this machine. */
export const hostPath = (prefix, path) => join(prefix, 'drive_c', ...path.split('\\').slice(1));

export const wineEnvironment = (prefix) => ({
  PATH: '/usr/bin:/bin',
  HOME: join(prefix, 'home'),
  LANG: 'C.UTF-8',
  WINEPREFIX: prefix,
  WINEDEBUG: '-all',
  // Without these parts, Wine downloads neither Mono nor Gecko, writes no menus, and starts no debugger. Its
  // desktop would inherit the pipes of whichever program first needed it, and keep them open.
  WINEDLLOVERRIDES: 'mscoree,mshtml,appwiz.cpl,winemenubuilder.exe,winedbg.exe,explorer.exe=',
});

export default function setup({ provide }) {
  const node = join(TOOLS, 'windows-node', 'node.exe');
  if (!existsSync(node)) throw new Error(`There is no ${node}. Run .ci/install-windows.`);
  const prefix = realpathSync(mkdtempSync(join(tmpdir(), 'waymark-wine-')));
  const options = { env: wineEnvironment(prefix), stdio: 'ignore' } as const;
  mkdirSync(options.env.HOME);
  // One server for the whole run, which would otherwise exit whenever no program is running.
  execFileSync('wineserver', ['--persistent'], options);
  const tearDown = () => {
    execFileSync('wineserver', ['--kill'], options);
    rmSync(prefix, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    execFileSync('wine', ['winecfg', '-v', 'win10'], options);
    // Drive Z would show this machine's own files.
    rmSync(join(prefix, 'dosdevices', 'z:'));
    cpSync(node, hostPath(prefix, NODE));
    cpSync(join(TOOLS, 'windows-bash', 'Library', 'usr', 'bin'), dirname(hostPath(prefix, BASH)), { recursive: true });
    mkdirSync(join(hostPath(prefix, BASH), '..', '..', '..', 'tmp'));
    copyBuild(hostPath(prefix, DIST));
    cpSync('test/windows/relay.mjs', hostPath(prefix, RELAY));
  } catch (error) {
    tearDown();
    throw error;
  }
  provide('winePrefix', prefix);
  return tearDown;
}
