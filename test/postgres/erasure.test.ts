import { describe, expect, test } from 'vitest';
import { claudeSession, plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { countOf, PASSPHRASE, usePostgres } from './support';

const { database, linked, wire } = usePostgres();

const setHere = (home, name, value) =>
  home.call('config/set', { target: { cwd: home.project, scope: 'project' }, name, value });
const setUp = (home, db, more = {}) =>
  home.call('sync/setup', { url: db.url(), passphrase: PASSPHRASE, yes: true, ...more });
const joinTeam = (home, url, author = 'Ana') =>
  home.call('team/join', { url, space: 'shop', author, passphrase: PASSPHRASE });
const forget = (home, name = 'merger') => home.call('notes/forget', { name });

/** What a new machine gets from the server, under the project's remote or a name. */
async function fetched(db, name = '') {
  const fresh = await linked(db);
  await setHere(fresh, 'sync.name', name);
  await fresh.sync();
  await fresh.call('sync/restore');
  return { names: Object.keys(await fresh.bodies()), wombats: filesHolding(fresh.home, 'wombat') };
}

test("erasing reaches the copies under a project's old and new names, from a machine on either", async () => {
  const db = await database();
  let sessions;
  const prepare = (box) =>
    (sessions = [1, 2].map((day) => claudeSession(box, { date: `2026-01-0${day}` }).turn(`Is Wombat ${day} due?`)));
  const [laptop, desktop, named] = await Promise.all([
    linked(db, { backup: true, prepare }),
    linked(db),
    linked(db, { remote: 'git@example.com:acme/notes.git' }),
  ]);
  await setHere(named, 'sync.name', 'notebook');
  await named.sync();
  await laptop.remember('merger', 'We merge with Wombat in June.');
  await laptop.remember('raise', 'The Wombat raise is due.');
  await laptop.remember('build', 'The build uses esbuild.');
  await laptop.sync();
  await laptop.call('sync/upload');
  await desktop.sync();
  await desktop.remember('deploys', 'Deploys go out on Tuesdays.');

  await laptop.call('sync/leave', { erase: 'none' });
  await setHere(laptop, 'sync.name', 'notebook');
  await setUp(laptop, db);
  await laptop.sync();
  await desktop.sync();
  await laptop.remember('deploys', 'Nothing ships without a review.');
  for (const erasing of [
    () => forget(laptop),
    () => forget(laptop, 'deploys'),
    () => laptop.call('history/delete', { conversation: sessions[0].id }),
    () => laptop.call('history/private', { conversation: sessions[1].id, private: true }),
    () => forget(desktop, 'raise'),
  ])
    await erasing();
  for (const home of [laptop, desktop])
    await expect.poll(() => home.call('sync/status')).toMatchObject({ pending: [] });

  // The desktop's own note of that name was never the laptop's to forget.
  expect(await Promise.all([fetched(db), fetched(db, 'notebook')])).toEqual([
    { names: ['build', 'deploys'], wombats: [] },
    { names: ['build'], wombats: [] },
  ]);
});

test("forgetting reaches the server with the project's sync off, and takes the note's words from other notes' cues", async () => {
  const db = await database();
  const laptop = await linked(db);
  await laptop.extract(
    'talk.jsonl',
    plain(['merger := We merge with Wombat in June. build := The build uses esbuild.']),
  );
  await laptop.sync();
  expect((await laptop.call('notes/show', { name: 'build' })).cues).toMatch(/wombat/i);
  await setHere(laptop, 'sync.memory', false);
  await laptop.remember('later', 'This stays here.');

  laptop.wire.state = 'down';
  expect((await laptop.run(['forget', 'merger'])).stderr).toMatch(/Erasing from .* is still pending.*sync now/);
  await laptop.stop();
  expect((await laptop.data(['sync', 'status'])).pending).toMatchObject([{ code: 'erasure-pending' }]);
  laptop.wire.state = 'up';
  await expect.poll(async () => (await laptop.data(['sync', 'status'])).pending).toEqual([]);
  expect(await fetched(db)).toEqual({ names: ['build'], wombats: [] });
});

test('what is forgotten away from a server is pending, and is erased at the next setup even with everything off', async () => {
  const [db, other] = [await database(), await database()];
  const laptop = await linked(db);
  await laptop.remember('merger', 'We merge with Wombat in June.');
  await laptop.sync();
  await laptop.call('sync/leave', { erase: 'none' });
  await laptop.call('projects/off');
  const { connections } = laptop.wire;
  const pending = [{ message: expect.stringContaining(`/${db.name},`), fix: { action: 'set-up-sync' } }];
  expect(await forget(laptop)).toMatchObject({ pending });
  expect((await laptop.run(['doctor'])).stdout).toContain('still pending');
  expect(laptop.wire.connections).toBe(connections);

  await setUp(laptop, other);
  expect((await laptop.run(['sync', 'leave', '--erase', 'all'])).stdout).toContain(
    'only where this machine was linked',
  );
  expect(await laptop.call('sync/status')).toMatchObject({ pending });

  await setUp(laptop, db, { memory: false });
  await expect.poll(() => laptop.call('sync/status')).toMatchObject({ pending: [] });
  expect(await fetched(db)).toEqual({ names: [], wombats: [] });
  expect(await laptop.call('sync/leave', { erase: 'all' })).toEqual({ erased: 'all' });
});

describe('a team', () => {
  test('gets no share while the machine is leaving and erasing', async () => {
    const db = await database();
    const ana = await linked(db);
    for (const name of ['early', 'late']) await ana.remember(name, `This was shared ${name}.`);
    await joinTeam(ana, db.url());
    await ana.call('team/share', { names: ['early'] });

    const holder = await db.session();
    await holder.query('BEGIN; LOCK waymark_team_shop.space');
    const leaving = ana.call('sync/leave', { erase: 'all' });
    await expect.poll(() => ana.call('sync/status')).toMatchObject({ team: null });
    await expect(ana.call('team/share', { names: ['late'] })).rejects.toMatchObject({ code: 'not-found' });
    await holder.end();
    expect(await leaving).toEqual({ erased: 'all' });
    await ana.call('config/set', { name: 'sync.localOnly', value: false });
    await joinTeam(ana, db.url(), 'Ben');
    expect((await ana.call('team/list')).notes).toEqual([]);
    expect(await countOf(db, 'waymark_team_shop.records')).toBe(1);
  });

  test('is named while it still has a forgotten note, whether it is unreachable or was left', async () => {
    const [db, through] = [await database(), await wire()];
    const ana = await linked(db);
    const url = db.url({ port: through.port });
    for (const name of ['merger', 'raise', 'unshared']) await ana.remember(name, `The Wombat ${name} is due.`);
    await joinTeam(ana, url);
    await ana.call('team/share', { names: ['merger', 'raise'] });
    const message = expect.stringContaining('Erasing from the team shop is still pending');
    through.state = 'down';
    expect((await forget(ana)).pending).toContainEqual(expect.objectContaining({ message }));
    through.state = 'up';
    await ana.sync();

    await ana.call('team/leave', { erase: false });
    await forget(ana, 'unshared');
    await expect.poll(() => ana.call('sync/status')).toMatchObject({ pending: [] });
    expect((await forget(ana, 'raise')).pending).toContainEqual(
      expect.objectContaining({ message, fix: { action: 'join-team' } }),
    );
    await joinTeam(ana, url);
    await expect.poll(() => ana.call('sync/status')).toMatchObject({ pending: [] });
    expect(await countOf(db, 'waymark_team_shop.streams WHERE head = 4')).toBe(1);
  });
});
