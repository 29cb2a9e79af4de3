import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch';
import { waymark } from '../support/waymark';
import { HOUR_MS, SHORT } from './scale';

const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Installs outside the checkout, does the main job, connects an agent, and uninstalls without disconnecting it. */
async function useAsAStranger(source) {
  const folder = join(scratchFolder(), 'tools');
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  npm(folder, 'install', '--no-audit', '--no-fund', source);
  const cli = realpathSync(join(folder, 'node_modules', '.bin', 'waymark'));
  expect(cli.startsWith(folder)).toBe(true);

  const box = waymark({ cli });
  for (const args of [['on'], ['seat', 'primary', 'builtin'], ['ingest', resolve('examples/history')]])
    await box.data(args);
  const question = 'Is an invoice that is three weeks overdue still in its grace period?';
  expect((await box.run(['inject', '--query', question])).stdout).toContain('The grace period is 14 days');
  const imported = "import('waymark').then((client) => console.log(Object.keys(client).length > 0))";
  expect(execFileSync(process.execPath, ['-e', imported], { cwd: folder, env: box.env, encoding: 'utf8' })).toBe(
    'true\n',
  );

  await box.data(['install', 'claude-code', '--yes']);
  await box.stop();
  npm(folder, 'uninstall', '--no-audit', '--no-fund', 'waymark');
  expect(existsSync(cli)).toBe(false);
  const input = JSON.stringify({
    hook_event_name: 'UserPromptSubmit',
    session_id: 's',
    cwd: box.project,
    prompt: question,
  });
  const launcher = join(box.home, 'launcher', 'waymark');
  expect(execFileSync(launcher, ['hook', 'claude-code'], { env: box.env, input, encoding: 'utf8' })).toBe('');
}

test('the npm tarball installs, does the main job, and leaves no hook that fails', async () => {
  const folder = scratchFolder();
  await useAsAStranger(join(folder, npm('.', 'pack', '--pack-destination', folder).trim().split('\n').at(-1)));
});

/** npm installs every development dependency to build it, which takes a minute and the registry. */
test.skipIf(SHORT)('so does a git URL', () => useAsAStranger(`git+${pathToFileURL('.').href}`), HOUR_MS);
