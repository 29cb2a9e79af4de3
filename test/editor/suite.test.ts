import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { expect, onTestFinished, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { waymark } from '../support/waymark';
import { startServer } from './workbench';

const SUITE = resolve('test/editor/suite/index.cjs');

/** The editor's own program. The `code` script on PATH would return before the suite had run. */
const DESKTOP = [
  process.env.WAYMARK_VSCODE,
  '/usr/share/code/code',
  '/Applications/Visual Studio Code.app/Contents/MacOS/Code',
  '/Applications/Visual Studio Code.app/Contents/MacOS/Electron',
  process.env.LOCALAPPDATA && join(process.env.LOCALAPPDATA, 'Programs', 'Microsoft VS Code', 'Code.exe'),
].find((path) => path && existsSync(path));

/** Consent is given beforehand, since an editor under test refuses to show a dialog. */
async function prepare(box) {
  claudeSession(box, { date: '2026-03-04T10:00:00Z' }).turn('We decided to use Postgres 16 for the orders database.');
  for (const args of [['on'], ['off'], ['seat', 'primary', 'builtin'], ['stop']]) await box.data(args);
}

test.runIf(DESKTOP)('the suite passes on desktop VS Code', async () => {
  const box = waymark();
  await prepare(box);
  const needed = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|SYSTEMROOT|COMSPEC|TEMP|TMP|TMPDIR)$/i;
  const cleared = Object.keys(process.env).flatMap((name) => (needed.test(name) ? [] : [[name, undefined]]));
  const exitCode = await runTests({
    vscodeExecutablePath: DESKTOP,
    extensionDevelopmentPath: resolve('.'),
    extensionTestsPath: SUITE,
    extensionTestsEnv: { ...Object.fromEntries(cleared), ...box.env },
    launchArgs: [
      box.project,
      `--user-data-dir=${join(box.root, 'data')}`,
      `--extensions-dir=${join(box.root, 'extensions')}`,
    ],
  });
  expect(exitCode).toBe(0);
});

test('the suite passes in code-server', async () => {
  // Without this, a newer workbench ignores the tests that its address names.
  const env = { VSCODE_OPTIONS: 'enable-smoke-test-driver' };
  const { address, box, context, close } = await startServer({ prepare, env });
  onTestFinished(close);
  const page = await context.newPage();
  const logged = [];
  let exitCode;
  await page.exposeFunction('codeAutomationLog', (_level, args) => logged.push(...args));
  await page.exposeFunction('codeAutomationExit', (code) => (exitCode = code));
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', `vscode-remote://${address}${resolve('.')}`],
    ['extensionTestsPath', `vscode-remote://${address}${SUITE}`],
  ]);
  await page.goto(`http://${address}/?${new URLSearchParams({ folder: box.project, payload })}`);
  await expect.poll(() => exitCode, { timeout: 180_000 }).toBeDefined();
  expect(exitCode, logged.join('\n')).toBe(0);
  expect((await box.data(['list'])).notes).toMatchObject([{ pinned: true }]);
});
