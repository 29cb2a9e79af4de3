import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { git } from '../../sidecar/checkpoints/run-git';
import { findCheckout } from '../../sidecar/projects/git-checkout';
import { gitIn } from '../../sidecar/projects/git-refs';
import { writeDurably } from '../../sidecar/system/files';
import { processStartTime } from '../../sidecar/system/processes';
import { scratchFolder } from '../support/scratch';

/** Runs the branches for Windows and macOS here. The system's own refusals are played by spies. See also test/windows. */
vi.mock('node:fs', { spy: true });

function pretend(platform) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', { value: real });
    vi.resetAllMocks();
  });
}

const inUse = () => {
  throw Object.assign(new Error('in use'), { code: 'EPERM' });
};

test('on Windows a rename is retried while a scanner holds the file, and loses no data if it never succeeds', () => {
  const file = join(scratchFolder(), 'file');
  pretend('win32');
  const wait = vi.spyOn(Atomics, 'wait').mockReturnValue('timed-out');
  onTestFinished(() => wait.mockRestore());
  vi.mocked(fs.renameSync).mockImplementationOnce(inUse).mockImplementationOnce(inUse);
  writeDurably(file, 'first');
  vi.mocked(fs.renameSync).mockImplementation(inUse);
  expect(() => writeDurably(file, 'second')).toThrow('in use');
  expect(fs.readFileSync(file, 'utf8')).toBe('first');
});

test('a git program among the files of a project is not run, though the working folder is searched as on Windows', async () => {
  const root = scratchFolder();
  execFileSync('git', ['init', '--quiet', root], { env: { PATH: process.env.PATH } });
  fs.writeFileSync(join(root, 'git'), '#!/bin/sh\necho planted\n', { mode: 0o755 });
  vi.stubEnv('PATH', `.:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const args = ['rev-parse', '--show-toplevel'];
  expect([await git(args, { cwd: root }), await gitIn(findCheckout(root))(args)]).toEqual([`${root}\n`, `${root}\n`]);
});

test.runIf(fs.existsSync('/bin/ps'))('on macOS a process is known by the start time that ps gives', async () => {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: {} });
  pretend('darwin');
  expect(processStartTime(child.pid)).toMatch(/^\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4}$/);
  child.stdin.end();
  await once(child, 'exit');
  expect(processStartTime(child.pid)).toBeUndefined();
});
