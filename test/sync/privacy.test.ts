import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { changedChoices } from '../../extension/sync/setup-choices';
import { identifyProject } from '../../sidecar/sync/personal/project-identity';
import { clientConfig, describeAddress } from '../../sidecar/sync/remote/connection-string';
import { Cipher } from '../../sidecar/sync/remote/cipher';
import { findStream } from '../../sidecar/sync/remote/stream-names';
import { retryDelayMs } from '../../sidecar/sync/scheduler';
import { waymark } from '../support/waymark';

test('Local only is on at first, and turning it off only unlocks the two choices', async () => {
  const box = waymark();
  const { call } = await box.window();
  const set = (name, value) => call('config/set', { name, value });
  expect((await box.run(['sync', 'status'])).stdout).toContain('Local only is on');
  expect((await call('config/get', { name: 'sync.localOnly' })).settings[0].about).toContain(
    'does not stop calls to the models',
  );
  expect(await box.error(['sync', 'now'])).toMatchObject({ exit: 1, code: 'local-only' });
  for (const name of ['sync.memory', 'sync.backup'])
    await expect(set(name, true)).rejects.toMatchObject({ code: 'local-only' });

  await set('sync.localOnly', false);
  expect(await call('sync/status')).toMatchObject({ localOnly: false, memory: false, backup: false });
  await set('sync.backup', true);
  expect(await call('sync/status')).toMatchObject({ memory: false, backup: true });
  await set('sync.localOnly', true);
  await set('sync.localOnly', false);
  expect(await call('sync/status')).toMatchObject({ memory: false, backup: false });
});

test('the sidecar loads the PostgreSQL client only when it is needed', () => {
  const hasClient = (path) => readFileSync(`dist/${path}`, 'utf8').includes('SCRAM-SHA-256');
  expect(['server.js', 'libraries/postgres.js'].map(hasClient)).toEqual([false, true]);
});

// These are only read, and nothing is contacted.
describe('a connection string', () => {
  test.each([
    'postgres://ana:secret@db.example.com/memory',
    'postgresql://ana:secret@db.example.com:6543/memory?sslmode=prefer',
    'postgres://ana:secret@127.0.0.1.example.com/memory?sslmode=allow',
    'postgres://ana:secret@localhost/memory?host=db.example.com&ssl=false',
    'postgres://ana:secret@[2001:db8::1]/memory?sslmode=require&uselibpqcompat=true',
  ])('has TLS verified: %s', (url) => {
    const { host, ssl } = clientConfig(url);
    expect(ssl).toEqual({ host, rejectUnauthorized: true });
    expect(describeAddress(url)).not.toContain('secret');
  });

  test('has the name checked under verify-ca too, unless it gives its own authority', () => {
    const { ssl } = clientConfig('postgres://db.example.com/memory?sslmode=verify-ca&sslrootcert=system');
    expect(ssl).toEqual({ host: 'db.example.com', rejectUnauthorized: true });
  });

  test.each([
    'postgres://localhost/memory',
    ' postgres://ana@[::1]/memory\n',
    'postgres:///memory?host=/run/postgresql',
  ])('needs no TLS on this machine: %j', (url) =>
    expect(clientConfig(url)).toMatchObject({ ssl: false, database: 'memory' }),
  );

  test.each([
    'postgres://ana:secret@db.example.com/memory?sslmode=disable',
    'postgres://ana:secret@db.example.com/memory?sslmode=no-verify',
    'postgres://ana:secret@db.example.com/memory?sslrootcert=ca.pem',
    'postgres://ana:12/secret@db.example.com/memory',
    'postgres://ana:12#secret@db.example.com/memory',
    'postgres://ana:secret%@db.example.com/memory',
    'mysql://ana:secret@db.example.com/memory',
    'host=db.example.com password=secret',
  ])('is refused without being quoted: %s', (url) => {
    expect(() => clientConfig(url)).toThrow(/^The connection string (?!.*secret)/);
  });
});

test('a record decrypts only if unchanged, with its own key and context', () => {
  const [own, other] = ['a', 'b'].map((letter) => new Cipher(btoa(letter.repeat(32))));
  for (const text of ['Wombat', 'Wombat '.repeat(2000)]) {
    const sealed = own.encrypt(text, 'here');
    const altered = Buffer.from(sealed).fill(sealed[14] ^ 1, 14, 15);
    expect(own.decrypt(sealed, 'here', z.string())).toBe(text);
    expect(own.encrypt(text, 'here')).not.toEqual(sealed);
    for (const [cipher, bytes, place] of [
      [other, sealed, 'here'],
      [own, altered, 'here'],
      [own, sealed, 'there'],
    ])
      expect(cipher.decrypt(bytes, place, z.string())).toBeUndefined();
  }
  expect(own.label('shop')).not.toBe(other.label('shop'));
});

test('projects match by remote or by name, and never by first commit or path', () => {
  const at = (folder, remote, roots, name = '') => identifyProject([{ kind: 'git', folder, remote, roots }], name);
  const space = { cipher: { label: (_kind, name) => name } };
  const finds = (one, other) =>
    findStream(space, [{ aliases: [...other.lookupNames, ...other.lookalikeNames] }], one) !== undefined;
  const shop = at('/a/shop', 'example.com/acme/shop', 'r1');
  const [blog, bare] = [at('/b/blog', 'example.com/acme/blog', 'r1'), at('/b/copy', null, 'r1')];
  expect(finds(at('/b/shallow', 'example.com/acme/shop', 'r9'), shop)).toBe(true);
  expect(finds(at('/a/app', null, '', 'app'), at('/b/app', null, '', 'app'))).toBe(true);
  for (const [one, other] of [
    [blog, shop],
    [blog, bare],
    [bare, shop],
    [bare, bare],
    [at('/b/copy', '/a/shop', 'r1'), at('/b/other', '/a/shop', 'r1')],
    [at('/app', null, ''), at('/app', null, '')],
  ])
    expect(finds(one, other)).toBe(false);
});

test("changing the server in the editor does not spread one project's choices to the others", () => {
  const status = { server: {}, memory: false, backup: true };
  expect(changedChoices(status, { memory: false, backup: true })).toEqual({});
  expect(changedChoices(status, { memory: false, backup: false })).toEqual({ backup: false });
  expect(changedChoices({ ...status, server: null }, { memory: false, backup: true })).toEqual({ memory: false });
});

test('retries back off to five minutes', () => {
  expect([1, 2, 3, 8, 9, 2000].map((failures) => retryDelayMs(failures, 0) / 1000)).toEqual([2, 4, 8, 256, 300, 300]);
});
