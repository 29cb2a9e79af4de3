import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dial } from '../../sidecar/connect/connection';
import { readAddress } from '../../sidecar/connect/home';
import { pidNamespace } from '../../sidecar/system/processes';
import { copyBuild, readTree } from '../support/files';
import { isRunning, killSidecar, sidecarsOf } from '../support/processes';
import { waymark } from '../support/waymark';

/** A copy of the built product that calls itself another version. */
function builtAs(box, version) {
  const folder = join(box.root, `waymark-${version}`);
  copyBuild(folder);
  const released = JSON.parse(fs.readFileSync('package.json', 'utf8')).version;
  for (const [path, content] of Object.entries(readTree(folder))) {
    const renamed = content.replace(`version:"${released}",builtAt`, `version:"${version}",builtAt`);
    if (renamed !== content) fs.writeFileSync(join(folder, path), renamed, 'latin1');
  }
  return join(folder, 'cli.js');
}

test('twenty clients starting at once make one sidecar, and stop leaves no process', async () => {
  const box = waymark();
  await Promise.all(Array.from({ length: 20 }, (_, index) => box.data(['remember', `note-${index}`, 'Some text.'])));
  const { pid, notes } = await box.data(['status']);
  expect(notes).toBe(20);
  await expect.poll(() => sidecarsOf(box)).toEqual([pid]);
  expect(await box.data(['stop'])).toEqual({ stopped: true, pid });
  expect(isRunning(pid)).toBe(false);
  expect(await box.data(['stop'])).toEqual({ stopped: false, pid: null });
}, 120_000);

test('it exits when idle, but not while a client is connected', async () => {
  const box = waymark();
  const window = await box.window();
  const { pid } = await window.call('sidecar/status');
  await window.call('config/set', { name: 'sidecar.idleSeconds', value: 1 });
  await new Promise((resolve) => setTimeout(resolve, 1600));
  expect((await window.call('sidecar/status')).pid).toBe(pid);
  window.close();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('it survives clients that crash or send malformed messages', async () => {
  const box = waymark();
  const { pid } = await box.data(['status']);
  const framed = (body) => `Content-Length: ${body.length}\r\n\r\n${body}`;
  const request = framed(
    JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'sidecar/status', params: { target: { cwd: box.project } } }),
  );
  for (const bytes of [
    'GET / HTTP/1.1\r\n\r\n',
    framed('{not json'),
    framed('null'),
    framed('[]'),
    'Content-Length: 999\r\n\r\n{',
    request,
  ]) {
    const socket = await dial(box.home);
    socket.write(bytes, () => socket.destroy());
    await once(socket, 'close');
  }
  expect((await box.data(['status'])).pid).toBe(pid);
});

test('it checks every call against the method table', async () => {
  const window = await waymark().window();
  await expect(window.call('notes/remember', { name: 7 })).rejects.toMatchObject({
    code: 'bad-usage',
    message: expect.stringMatching(/name.*body/),
  });
  await expect(window.call('constructor')).rejects.toThrow('has no method "constructor"');
  await expect(window.call('notes/list', { target: { cwd: 'relative' } })).rejects.toThrow('absolute');
});

test('a newer client replaces the sidecar, and an older one is served by it', async () => {
  const box = waymark();
  await box.data(['remember', 'database', 'We use Postgres.']);
  const old = await box.data(['status']);
  const newer = await box.data(['status'], { cli: builtAs(box, '99.0.0') });
  expect(newer).toMatchObject({ version: '99.0.0', notes: 1 });
  expect(isRunning(old.pid)).toBe(false);
  expect(await box.data(['status'])).toMatchObject({ version: '99.0.0', pid: newer.pid });
});

describe('stale leftovers', () => {
  test('a killed sidecar is replaced, with all that it acknowledged', async () => {
    const box = waymark();
    await box.data(['remember', 'database', 'We use Postgres.']);
    await killSidecar(box);
    expect(fs.existsSync(readAddress(box.home).socket)).toBe(true);
    expect(await box.names()).toEqual(['database']);
  });

  test('a lock whose process id now belongs to another program is taken over', async () => {
    const box = waymark();
    box.write(
      join(box.home, 'run/lock/4'),
      JSON.stringify({ pid: process.pid, birth: 'long ago', space: pidNamespace() }),
    );
    box.write(join(box.home, 'run/address'), 'garbage');
    expect(await box.names()).toEqual([]);
  });

  test('a sidecar whose socket was deleted makes way for a new one', async () => {
    const box = waymark();
    const { pid } = await box.data(['status']);
    fs.rmSync(readAddress(box.home).socket);
    expect((await box.data(['status'])).pid).not.toBe(pid);
  });

  test('a sidecar whose home was deleted exits without writing it again', async () => {
    const box = waymark();
    const { pid } = await box.data(['status']);
    fs.rmSync(box.home, { recursive: true });
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect(fs.existsSync(box.home)).toBe(false);
  });
});

test.each(['home', `Zoë's дом 家 ${'long '.repeat(30)}x`])(
  'everything under %s is for its owner alone',
  async (homeName) => {
    const box = waymark({ homeName });
    await box.data(['extract', '--input', '-'], {
      input: '{"role":"user","content":"We decided to use Postgres 16."}',
    });
    expect(await box.names()).toHaveLength(1);

    const { socket } = readAddress(box.home);
    const paths = fs.readdirSync(box.home, { recursive: true }).map((path) => join(box.home, path));
    expect([box.home, dirname(socket), socket, ...paths].filter((path) => fs.statSync(path).mode & 0o077)).toEqual([]);
    await box.stop();
    expect(fs.existsSync(socket)).toBe(false);
  },
);

test('a home that cannot be made, or is in a newer format, is a clear error', async () => {
  const box = waymark();
  const file = box.write('a-file', '');
  expect(await box.error(['status'], { env: { WAYMARK_HOME: join(file, 'home') } })).toMatchObject({
    exit: 1,
    code: 'file-error',
  });

  await box.data(['status']);
  await box.stop();
  const store = join(box.home, 'machine/store.sqlite');
  const image = fs.readFileSync(store);
  image.writeUInt32BE(99, 60);
  fs.writeFileSync(store, image);
  expect(await box.error(['status'])).toMatchObject({ exit: 1, code: 'store-too-new' });
  expect(fs.readFileSync(store).equals(image)).toBe(true);
});

test('doctor and status report a damaged store, and the rest of it is served', async () => {
  const box = waymark();
  for (const name of ['first', 'second']) await box.data(['remember', name, `The ${name} note.`]);
  expect((await box.run(['doctor'])).code).toBe(0);
  const { project } = await box.data(['status']);
  await box.stop();
  const journal = join(box.home, 'projects', project.id, 'store.sqlite.d/journal');
  fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').replace('The first', 'The worst'));

  const doctor = await box.run(['doctor']);
  expect(doctor).toMatchObject({ code: 3, stdout: expect.stringContaining('set aside') });
  expect(await box.data(['status'])).toMatchObject({ notes: 1, attention: [{ code: 'store-damaged' }] });
});
