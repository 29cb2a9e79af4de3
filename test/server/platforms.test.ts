import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readAddress } from '../../sidecar/connect/home';
import { writeDurably } from '../../sidecar/system/files';
import { takeLock } from '../../sidecar/system/lock';
import { processStartTime } from '../../sidecar/system/processes';
import { scratchFolder } from '../support/scratch';

/** Runs the branches for Windows and macOS here. The system's own refusals are played by spies. */
vi.mock('node:fs', { spy: true });
vi.mock('node:net', { spy: true });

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
  vi.mocked(fs.renameSync).mockImplementationOnce(inUse).mockImplementationOnce(inUse);
  writeDurably(file, 'first');
  vi.mocked(fs.renameSync).mockImplementation(inUse);
  expect(() => writeDurably(file, 'second')).toThrow('in use');
  expect(fs.readFileSync(file, 'utf8')).toBe('first');
});

test('on Windows the sidecar listens on a pipe whose name cannot be guessed', async () => {
  const home = scratchFolder();
  fs.mkdirSync(join(home, 'run'));
  pretend('win32');
  const { listen } = await import('../../sidecar/server/socket');
  const names = [];
  for (let start = 0; start < 2; start++) {
    const server = createServer();
    const listening = vi.spyOn(server, 'listen').mockImplementation(() => {
      setImmediate(() => server.emit('listening'));
      return server;
    });
    vi.mocked(createServer).mockReturnValueOnce(server);
    expect((await listen(home, () => {})).reachable()).toBe(true);
    names.push(readAddress(home).socket);
    expect(listening).toHaveBeenCalledWith(expect.stringMatching(/^\\\\\.\\pipe\\waymark-[\da-f-]{36}$/));
    expect(listening).toHaveBeenCalledWith(names.at(-1));
  }
  expect(names[0]).not.toBe(names[1]);
});

test('on Windows, where process start times are unknown, a lock expires after a minute without a refresh', () => {
  const folder = scratchFolder();
  pretend('win32');
  takeLock(folder);
  expect(takeLock(folder)).toEqual({ kind: 'held', pid: process.pid });
  const earlier = new Date(Date.now() - 61_000);
  fs.utimesSync(join(folder, '1'), earlier, earlier);
  expect(takeLock(folder).kind).toBe('taken');
});

test.runIf(fs.existsSync('/bin/ps'))('on macOS a process is known by the start time that ps gives', async () => {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: {} });
  pretend('darwin');
  expect(processStartTime(child.pid)).toMatch(/^\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4}$/);
  child.stdin.end();
  await once(child, 'exit');
  expect(processStartTime(child.pid)).toBeUndefined();
});
