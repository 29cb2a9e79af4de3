import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { filesHolding } from '../support/files';
import { countOf, PASSPHRASE, usePostgres } from './support';

const { database, linked, wire } = usePostgres();
const backedUp = (db) => countOf(db, '(SELECT DISTINCT conversation FROM waymark.backup_parts) AS kept');

test('a private conversation stays off the server, whichever machine or project has it, and its fork stays on', async () => {
  const db = await database();
  let secret, fork, stray, elsewhere;
  const prepare = (box) => {
    secret = claudeSession(box, { date: '2026-01-05' }).turn('Open the payroll.', 'The Wombat raise is due.');
    fork = claudeSession(box, { date: '2026-01-06' });
    writeFileSync(fork.path, readFileSync(secret.path, 'utf8').replaceAll(secret.id, fork.id));
    fork.turn('Now add a Numbat index.');
    mkdirSync((elsewhere = join(box.root, 'elsewhere')));
    stray = claudeSession(box, { date: '2026-01-07', cwd: elsewhere }).turn('What is my salary?');
  };
  const [laptop, desktop, spare] = await Promise.all([
    linked(db, { backup: true, prepare }),
    linked(db, { backup: true }),
    linked(db),
  ]);
  await laptop.data(['on'], { cwd: elsewhere });
  await laptop.data(['history', 'private', stray.id], { cwd: elsewhere });
  await laptop.data(['project', 'link', laptop.project], { cwd: elsewhere });
  await laptop.data(['on'], { cwd: elsewhere });
  expect(await laptop.call('sync/upload')).toMatchObject({ total: 3, copied: 2, private: 1 });
  expect(await desktop.call('sync/restore')).toMatchObject({ copied: 2 });

  await laptop.call('config/set', { name: 'sync.backup', value: false });
  await laptop.data(['history', 'private', secret.id]);
  await expect.poll(() => backedUp(db)).toBe(1);
  expect(await spare.call('sync/restore')).toMatchObject({ total: 1, copied: 1 });
  expect(JSON.stringify(await spare.data(['history', 'show', fork.id]))).toContain('Numbat');
  expect(filesHolding(spare.home, 'wombat')).toEqual([]);
  const isPrivateOnDesktop = async () =>
    (await desktop.call('history/list')).conversations.find(({ id }) => id === secret.id).private;
  await desktop.sync();
  expect(await isPrivateOnDesktop()).toBe(true);
  expect(await desktop.call('sync/upload')).toMatchObject({ private: 1 });
  expect(await backedUp(db)).toBe(1);

  // The mark is lifted even if the machine was set up again in between.
  await laptop.call('sync/leave', { erase: 'none' });
  await laptop.data(['history', 'private', secret.id, '--undo']);
  await laptop.call('sync/setup', { url: db.url(), passphrase: PASSPHRASE, yes: true });
  await laptop.sync();
  expect(await desktop.call('sync/upload')).toMatchObject({ private: 0 });
  expect(await isPrivateOnDesktop()).toBe(false);
  expect(await backedUp(db)).toBe(2);
});

test('removals reach the servers while memory is off, and so does forgetting a note that another machine shared', async () => {
  const db = await database();
  let sessions;
  const prepare = (box) =>
    (sessions = ['Quokka', 'Bilby'].map((word) => claudeSession(box, { date: '2026-01-05' }).turn(`Why ${word}?`)));
  const [laptop, desktop] = await Promise.all([linked(db), linked(db, { backup: true, prepare })]);
  const joinTeam = (home) =>
    home.call('team/join', { url: db.url(), space: 'shop', author: 'Ana', passphrase: PASSPHRASE });
  const listed = async (home) => (await home.call('team/list')).notes.map(({ name }) => name);
  await desktop.call('sync/upload');
  await desktop.call('config/set', { name: 'sync.memory', value: false });
  await laptop.remember('merger', 'We merge with Wombat in June.');
  await joinTeam(laptop);
  await laptop.call('team/share', { names: ['merger'] });
  await laptop.sync();

  await joinTeam(desktop);
  expect(await listed(desktop)).toEqual(['ana/merger']);
  await desktop.call('config/set', { name: 'sync.memory', value: true });
  await desktop.sync();
  expect(await listed(desktop)).toEqual(['merger']);

  await desktop.data(['off']);
  await desktop.remember('later', 'This was written while memory was off.');
  await desktop.call('notes/forget', { name: 'merger' });
  await desktop.data(['history', 'private', sessions[0].id]);
  await desktop.data(['history', 'delete', sessions[1].id]);
  await expect.poll(() => backedUp(db)).toBe(0);
  await expect.poll(() => countOf(db, 'waymark_team_shop.streams WHERE head = 2')).toBe(1);
  await expect.poll(() => laptop.sync().then(laptop.bodies)).toEqual({});
  for (const { home } of [laptop, desktop]) expect(filesHolding(home, 'wombat')).toEqual([]);

  await desktop.data(['on']);
  await expect.poll(() => laptop.sync().then(laptop.bodies)).toHaveProperty('later');
});

test('leaving a team uses the link that is current when it runs, and nothing is shared meanwhile', async () => {
  const db = await database();
  const [ana, ben, old, moved] = await Promise.all([linked(db), linked(db), wire(), wire()]);
  const joinTeam = (home, author, port = undefined) =>
    home.call('team/join', { url: db.url({ port }), space: 'shop', author, passphrase: PASSPHRASE });
  const share = () => ana.call('team/share', { names: ['merger'] });
  const leave = () => ana.call('team/leave', { erase: true });
  /** Starts a call and waits until it contacts the server. Returns its pending outcome. */
  async function underWay(through, call) {
    const { connections } = through;
    const outcome = call().catch((error) => error);
    await expect.poll(() => through.connections, { interval: 1 }).toBeGreaterThan(connections);
    return { outcome };
  }
  await ana.remember('merger', 'We merge with Wombat in June.');
  await joinTeam(ana, 'Ana', old.port);
  await share();

  old.state = 'silent';
  const leaving = await underWay(old, leave);
  await expect(share()).rejects.toMatchObject({ code: 'not-found' });
  old.state = 'down';
  old.hangUp();
  expect(await leaving.outcome).toMatchObject({ code: 'sync-server' });

  old.state = 'silent';
  const syncing = await underWay(old, ana.sync);
  old.state = 'down';
  const joining = await underWay(moved, () => joinTeam(ana, 'Ana', moved.port));
  expect(await leave()).toEqual({ erased: true });
  await Promise.all([syncing.outcome, joining.outcome]);
  await joinTeam(ben, 'Ben');
  expect((await ben.call('team/list')).notes).toEqual([]);
});

describe('a project that takes a name already on the server', () => {
  const rename = (home, name, cwd = home.project) =>
    home.data(['config', 'set', 'sync.name', name, '--scope', 'project'], { cwd });
  const erase = (home) => home.call('sync/leave', { erase: 'project' });

  async function renamed() {
    const db = await database();
    const [laptop, desktop] = await Promise.all([
      linked(db),
      linked(db, { remote: 'git@example.com:acme/notes.git', prepare: (box) => rename(box, 'notebook') }),
    ]);
    for (const [name, home] of Object.entries({ laptop, desktop })) {
      await home.remember(name, `This is from the ${name}.`);
      await home.sync();
    }
    expect(await countOf(db, 'waymark.streams')).toBe(2);
    return { db, laptop, desktop };
  }

  test('has its earlier uploads erased with the rest, even after a new setup', async () => {
    const { db, laptop } = await renamed();
    await rename(laptop, 'notebook');
    await laptop.sync();
    expect(Object.keys(await laptop.bodies())).toEqual(['desktop', 'laptop']);
    await laptop.call('sync/leave', { erase: 'none' });
    await laptop.call('sync/setup', { url: db.url(), passphrase: PASSPHRASE, yes: true });
    await erase(laptop);
    expect(await countOf(db, 'waymark.streams')).toBe(0);
  });

  test('has them erased before it has synced under that name', async () => {
    const { db, laptop } = await renamed();
    await laptop.data(['off']);
    await rename(laptop, 'notebook');
    await erase(laptop);
    expect(await countOf(db, 'waymark.streams')).toBe(0);
  });

  test('is not erased with the other once it has gone back', async () => {
    const { db, laptop, desktop } = await renamed();
    for (const name of ['notebook', '']) {
      await rename(laptop, name);
      await laptop.sync();
    }
    await erase(desktop);
    expect(await countOf(db, 'waymark.streams')).toBe(1);
    expect(await laptop.sync()).toMatchObject({ warnings: [] });
  });

  test('leaves the earlier uploads to another project here that has come to use them', async () => {
    const { db, laptop } = await renamed();
    await rename(laptop, 'shop');
    await laptop.sync();
    await rename(laptop, 'notebook');
    await laptop.sync();
    const cwd = join(laptop.root, 'heir');
    mkdirSync(cwd);
    await rename(laptop, 'shop', cwd);
    await laptop.data(['sync', 'now'], { cwd });
    expect(await laptop.names([], { cwd })).toEqual(['laptop']);
    await erase(laptop);
    expect(await countOf(db, 'waymark.streams')).toBe(1);
  });
});
