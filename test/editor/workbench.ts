import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { sandboxIn } from '../support/sandbox';
import { drive } from './drive';

const CACHE = process.env.WAYMARK_TEST_CACHE ?? join(homedir(), '.cache', 'waymark-test');
/** A prefix that holds code-server and its Node: a folder of the cache by its name, or any by its path. */
const CODE_SERVER = resolve(CACHE, process.env.WAYMARK_CODE_SERVER ?? 'code-server');
/** conda-forge puts the program in the first place, and npm in the second. */
const ENTRY = ['share', 'lib/node_modules']
  .map((folder) => join(CODE_SERVER, folder, 'code-server/out/node/entry.js'))
  .find(existsSync);
const VSIX = resolve('waymark.vsix');
const BOOT_TIMEOUT_MS = 110_000;

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.enableExperiments': false,
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoUpdate': false,
  'extensions.autoCheckUpdates': false,
  // Newer editors fold away the steps of a finished answer, which the tests read.
  'chat.agent.collapseCompletedResponses': false,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'window.dialogStyle': 'custom',
};
const SERVER_FLAGS = [
  '--auth',
  'none',
  '--disable-telemetry',
  '--disable-update-check',
  '--disable-proxy',
  '--disable-getting-started-override',
];
const BROWSER_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--disable-gpu',
];

const NODE = join(CODE_SERVER, 'bin', 'node');
export const hasCodeServer = () => ENTRY !== undefined;

export interface WorkbenchOptions {
  /** Folders of test-only extensions, each with a package.json, to install beside the packaged Waymark. */
  extensions?: string[];
  settings?: object;
  /** More variables for the extension host. */
  env?: Record<string, string>;
  /** Runs on the sandbox before the editor opens. It may return the path of a `.code-workspace` file to open. */
  prepare?: (box: ReturnType<typeof sandboxIn>) => unknown;
  /** Opens in Restricted Mode. */
  untrusted?: boolean;
}

/**
 * Starts code-server on a free loopback port with the packaged extension, in a sandbox of its own, and opens the
 * sandbox's project in Chromium. It takes 15 s or more, so call it once in `beforeAll`, and `close` in `afterAll`.
 */
export async function openWorkbench(options: WorkbenchOptions = {}) {
  const server = await startServer(options);
  try {
    return { ...server, ...(await server.openWindow()) };
  } catch (error) {
    await server.close();
    throw error;
  }
}

export type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

/** The server and a browser, with no window open yet. */
export async function startServer({ extensions = [], settings, env, prepare, untrusted }: WorkbenchOptions = {}) {
  if (!hasCodeServer()) {
    throw new Error(
      `No code-server at ${CODE_SERVER}. Run .ci/install-tools, or .ci/install-newest-editor for "code-server-newest".`,
    );
  }
  if (!existsSync(VSIX)) throw new Error('There is no waymark.vsix. Run "npm run package".');

  const box = sandboxIn(realpathSync(mkdtempSync(join(tmpdir(), 'waymark-'))));
  const cleanUps: (() => unknown)[] = [
    () => rmSync(box.root, { recursive: true, force: true, maxRetries: 5 }),
    box.stop,
  ];
  const close = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };

  try {
    const userData = join(box.root, 'editor', 'data');
    const installed = join(box.root, 'editor', 'extensions');
    box.write(join(userData, 'User', 'settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
    const args = [ENTRY, '--user-data-dir', userData, '--extensions-dir', installed];
    const serverEnv = { ...box.env, EXTENSIONS_GALLERY: '{}', ...env };

    // With no list of installed extensions yet, the editor adopts every folder that it finds.
    mkdirSync(installed, { recursive: true });
    for (const folder of extensions) cpSync(folder, join(installed, folderName(folder)), { recursive: true });
    await promisify(execFile)(NODE, [...args, '--install-extension', VSIX], { env: serverEnv });
    const prepared = await prepare?.(box);
    const workspace = typeof prepared === 'string' && prepared.endsWith('.code-workspace') ? prepared : undefined;

    const address = `127.0.0.1:${await freePort()}`;
    const trust = untrusted ? [] : ['--disable-workspace-trust'];
    const child = spawn(NODE, [...args, '--bind-addr', address, ...SERVER_FLAGS, ...trust], {
      env: serverEnv,
      cwd: box.root,
      detached: true,
      stdio: 'ignore',
    });
    const exited = once(child, 'exit');
    cleanUps.push(async () => {
      if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
      await exited;
    });

    const browser = await chromium.launch({ executablePath: onPath('chromium'), args: BROWSER_FLAGS, env: box.env });
    cleanUps.push(() => browser.close());
    const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
    context.setDefaultTimeout(45_000);
    await untilHealthy(address, child);

    /** Opens one more window, and waits for the pill. */
    async function openWindow(query: Record<string, string> = workspace ? { workspace } : { folder: box.project }) {
      const page = await context.newPage();
      await page.goto(`http://${address}/?${new URLSearchParams(query)}`, { timeout: BOOT_TIMEOUT_MS });
      const window = drive(page);
      await window.pill.waitFor({ timeout: BOOT_TIMEOUT_MS });
      return window;
    }
    return { box, address, context, userData, openWindow, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function folderName(folder) {
  const {
    publisher,
    name = basename(folder),
    version,
  } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return `${publisher}.${name}-${version}`;
}

function onPath(program) {
  const found = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`The editor suite needs "${program}" on PATH.`);
  return found;
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((closed) => probe.close(closed));
  return port;
}

async function untilHealthy(address, child) {
  const deadline = Date.now() + BOOT_TIMEOUT_MS;
  while (
    !(await fetch(`http://${address}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null || Date.now() > deadline) throw new Error('code-server did not start.');
    await sleep(100);
  }
}
