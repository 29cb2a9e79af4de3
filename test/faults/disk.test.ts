import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { sandboxIn } from '../support/sandbox';
import { scratchFolder } from '../support/scratch';

const CAN_MOUNT = spawnSync('unshare', ['-Urm', 'true']).status === 0;

/** A sandbox whose Waymark home is on a small disk of its own, which only its commands can see. */
async function onSmallDisk() {
  const root = scratchFolder();
  const disk = join(root, 'home', '.waymark');
  mkdirSync(disk, { recursive: true });
  const script = 'mount -t tmpfs -o size=8m,mode=700 disk "$0" && echo mounted && exec cat';
  const holder = spawn('unshare', ['-Urm', 'sh', '-c', script, disk], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'data');
  const enter = ['-t', String(holder.pid), '-U', '-m', '--preserve-credentials'];
  const box = sandboxIn(root, { through: ['nsenter', ...enter, `--wdns=${join(root, 'shop')}`] });
  onTestFinished(async () => {
    await box.stop();
    holder.stdin.end();
  });
  const shell = (command) =>
    execFileSync('nsenter', [...enter, 'sh', '-c', `cd "$0" && ${command}`, disk], { encoding: 'utf8' });

  for (const args of [['on'], ['seat', 'primary', 'builtin'], ['remember', 'port', 'The shop listens on port 8443.']]) {
    await box.data(args);
  }
  const prompt = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: box.project, prompt: 'Which port?' };
  const hook = () => box.run(['hook', 'claude-code'], { input: JSON.stringify(prompt) });
  return { box, shell, hook };
}

const failure = (words) => ({ exit: 1, code: 'file-error', message: expect.stringContaining(words) });
const LONG = 'The warehouse closes at six. '.repeat(500);

test.runIf(CAN_MOUNT)('a full disk is named, prompts go on, and all is well once there is room', async () => {
  const { box, shell, hook } = await onSmallDisk();
  await box.data(['remember', 'mistake', 'The staging host is marmalade.']);
  claudeSession(box).turn(`We decided to use Postgres 16 for the orders database.`, LONG);
  shell('cat /dev/zero > filler 2>/dev/null || true');

  expect(await box.error(['remember', 'hours', LONG])).toEqual(failure('The disk is full'));
  expect(await box.error(['forget', 'mistake'])).toEqual(failure('The disk is full'));
  expect((await box.run(['ingest'])).stderr).toContain('The disk is full');
  expect(await box.run(['doctor'])).toMatchObject({ code: 3, stdout: expect.stringContaining('The disk is full') });
  expect(await hook()).toMatchObject({ code: 0, stderr: '' });
  await box.stop();
  shell('cat /dev/zero >> filler 2>/dev/null || true');
  expect(await box.error(['remember', 'hours', LONG])).toEqual(failure('The disk is full'));
  expect(await hook()).toMatchObject({ code: 0, stderr: '' });

  shell('rm filler');
  await box.data(['remember', 'hours', LONG]);
  await box.run(['forget', 'mistake']);
  expect(shell('grep -rl marmalade . || true')).toBe('');
  expect(await box.data(['ingest'])).toMatchObject({ owed: 0, failed: 0 });
  expect((await box.run(['export'])).stdout).toMatch(/^(?=.*port 8443)(?=.*closes at six)(?=.*Postgres 16)/s);
  expect((await box.run(['doctor'])).code).toBe(0);
});

test.runIf(CAN_MOUNT)('a read-only home is named, prompts go on, and nothing is changed', async () => {
  const { box, shell, hook } = await onSmallDisk();
  await box.stop();
  const contents = () => shell('find . -type f -exec sha256sum {} + | sort');
  const before = contents();
  shell('mount -o remount,ro,bind "$0"');

  expect(await box.error(['remember', 'hours', 'Six.'])).toEqual(failure('The disk is read-only'));
  const doctor = await box.run(['doctor']);
  expect(doctor.stdout + doctor.stderr).toContain('The disk is read-only');
  expect(await hook()).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(contents()).toBe(before);

  shell('mount -o remount,rw,bind "$0"');
  expect(await box.names()).toEqual(['port']);
});
