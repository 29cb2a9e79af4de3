import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claudeSession, plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';
import { expectSame, machine } from '../sync/machines';
import { PASSWORD } from './cluster';
import { countOf, PASSPHRASE, readable, usePostgres } from './support';

const { cluster, database, linked, wire } = usePostgres();
const input = `${PASSPHRASE}\n`;

describe('memory sync', () => {
  test('a second machine gets the notes and pays for nothing twice, and the server holds no plain text', async () => {
    const db = await database();
    const [laptop, desktop] = await Promise.all([machine(), machine({ remote: 'https://example.com/acme/shop' })]);
    const talk = plain(['Quokka migration. ledger := Invoices use Numbat rounding.'], '2026-03-04');
    await laptop.extract('talk.jsonl', talk);
    await laptop.data(['remember', 'tone', 'Answer in Esperanto.', '--scope', 'user']);
    expect(await laptop.data(['sync', 'setup', '--yes', db.url(), '--backup'], { input })).toMatchObject({
      created: true,
      localOnly: false,
      memory: true,
      server: { waiting: 0, recognisedBy: 'its remote, example.com/acme/shop' },
    });
    expect(await laptop.data(['sync', 'upload'])).toMatchObject({ copied: 1 });

    const wrong = await desktop.error(['sync', 'setup', '--yes', db.url()], { input: 'incorrect horse\n' });
    expect(wrong).toMatchObject({
      exit: 1,
      code: 'sync-passphrase',
      message: expect.stringContaining('not the passphrase'),
    });
    expect(await desktop.call('sync/status')).toMatchObject({ localOnly: true, server: null });
    await desktop.data(['sync', 'setup', '--yes', '-'], { input: `\ufeff${db.url()}\r\n${PASSPHRASE}\r\n` });
    await expectSame([laptop, desktop]);
    expect(await desktop.names(['--scope', 'user'])).toEqual(['tone']);
    expect(await desktop.extract('copy.jsonl', talk)).toMatchObject({ calls: 0 });
    expect((await desktop.run(['inject', '--query', 'Which rounding do invoices use?'])).stdout).toContain('Numbat');

    // Nobody asks for these.
    await desktop.call('config/set', { name: 'sync.pollSeconds', value: 1 });
    await laptop.remember('deploys', 'Deploys go out on Tuesdays.');
    await expect.poll(desktop.bodies).toHaveProperty('deploys');

    const dump = readable(db.dump());
    expect([await countOf(db, 'waymark.records'), await countOf(db, 'waymark.backup_parts')]).toEqual([4, 1]);
    for (const word of [
      'quokka',
      'numbat',
      'invoices',
      'esperanto',
      'deploys',
      'acme',
      '/shop',
      'example.com',
      'talk.jsonl',
      'horse',
    ])
      expect(dump).not.toContain(word);
    expect(filesHolding(laptop.home, encodeURIComponent(PASSWORD))).toEqual(['sync-keys.json']);
    expect(filesHolding(laptop.home, PASSPHRASE)).toEqual([]);
    expect(statSync(join(laptop.home, 'sync-keys.json')).mode & 0o077).toBe(0);
  });

  test('a forgotten note leaves the server, and an offline machine does not bring it back', async () => {
    const db = await database();
    const [laptop, desktop] = await Promise.all([linked(db), linked(db)]);
    await laptop.remember('merger', `We merge with Wombat in June. ${'It is a long story. '.repeat(100)}`);
    await laptop.sync();
    await desktop.sync();
    await desktop.data(['inject', '--query', 'When do we merge with Wombat?']);
    desktop.wire.state = 'down';
    await desktop.remember('merger', 'We merge with Wombat in July.');
    await laptop.call('notes/forget', { name: 'merger' });
    await laptop.sync();
    expect(await countOf(db, 'waymark.records WHERE length(body) > 500')).toBe(0);

    await laptop.remember('merger', 'There is no merger.');
    await laptop.sync();
    desktop.wire.state = 'up';
    await desktop.sync();
    await laptop.sync();
    expect((await expectSame([laptop, desktop])).notes).toMatchObject([
      { versions: [{ body: 'There is no merger.' }] },
    ]);
    for (const { home } of [laptop, desktop]) expect(filesHolding(home, 'wombat')).toEqual([]);
  });

  test('a project that is kept out stays here, and looking for changes lets the sidecar exit', async () => {
    const db = await database();
    const second = waymark();
    await second.data(['on']);
    await second.data(['remember', 'secret', 'This project stays here.']);
    await second.data(['config', 'set', 'sync.memory', 'false', '--scope', 'project']);
    await second.data(['sync', 'setup', '--yes', db.url()], { input });
    expect(await countOf(db, 'waymark.streams')).toBe(0);
    await second.data(['config', 'set', 'sync.memory', 'true', '--scope', 'project']);
    await second.data(['sync', 'now']);
    expect(await countOf(db, 'waymark.records')).toBe(1);

    // Looking for changes every second does not count as work.
    await second.data(['config', 'set', 'sync.pollSeconds', '1']);
    await second.data(['config', 'set', 'sidecar.idleSeconds', '2']);
    await expect.poll(() => readFileSync(join(second.home, 'sidecar.log'), 'utf8')).toContain('"stopped"');
  });
});

describe('privacy', () => {
  test('Local only contacts nobody, and leaving erases what the person chooses', async () => {
    const db = await database();
    const [laptop, desktop] = await Promise.all([linked(db, { backup: true }), linked(db)]);
    const again = () =>
      laptop
        .call('sync/setup', { url: db.url({ port: laptop.wire.port }), passphrase: PASSPHRASE, yes: true })
        .then(laptop.sync);
    await laptop.remember('build', 'The build uses esbuild.');
    await laptop.remember('tone', 'Be brief.', { target: { cwd: laptop.project, scope: 'user' } });
    await laptop.sync();
    await desktop.sync();

    expect((await laptop.run(['sync', 'leave'])).stdout).toContain('Your uploads stay');
    const { connections } = laptop.wire;
    await laptop.remember('private', 'It stays here.');
    for (const method of ['sync/now', 'sync/upload', 'sync/restore'])
      await expect(laptop.call(method)).rejects.toMatchObject({ code: 'local-only' });
    await laptop.call('config/set', { name: 'sync.localOnly', value: false });
    expect(await laptop.call('sync/status')).toMatchObject({ memory: false, backup: false, server: null });
    await laptop.data(['doctor']);
    expect([laptop.wire.connections, await countOf(db, 'waymark.records')]).toEqual([connections, 2]);

    await again();
    laptop.wire.state = 'down';
    expect(await laptop.error(['sync', 'leave', '--erase', 'project'])).toMatchObject({ code: 'sync-server' });
    laptop.wire.state = 'up';
    await laptop.data(['sync', 'leave', '--erase', 'project']);
    await expect(desktop.sync()).rejects.toThrow('erased from another machine');
    expect(await countOf(db, 'waymark.records')).toBe(1);

    await again();
    await desktop.sync();
    expect(Object.keys(await desktop.bodies())).toEqual(['build', 'private']);
    await laptop.data(['sync', 'leave', '--erase', 'all']);
    await expect(desktop.sync()).rejects.toThrow('has been erased');
    for (const table of ['space', 'streams', 'records']) expect(await countOf(db, `waymark.${table}`)).toBe(0);
    expect(Object.keys(await laptop.bodies())).toEqual(['build', 'private']);
    expect(filesHolding(laptop.home, 'postgres://')).toEqual([]);
  });

  test('a certificate is verified, and each mistake in setting up names its cause', async () => {
    const db = await database();
    const { call } = await machine();
    const setUp = (url) => call('sync/setup', { url, passphrase: PASSPHRASE, yes: true });
    const trusted = `sslrootcert=${cluster().certificate}`;
    const otherName = db.url().replace('127.0.0.1', 'localhost');
    const mistakes = [
      [`${db.url()}?sslmode=require`, "its authority's CA file", 'sslrootcert='],
      [`${db.url()}?sslmode=verify-ca`, "its authority's CA file", 'sslrootcert='],
      [`${otherName}?${trusted}`, 'certificate for another name', 'sslmode=verify-ca'],
      [`${otherName}?sslmode=verify-full&${trusted}`, 'certificate for another name', 'sslmode=verify-ca'],
      [`${db.url()}?${trusted}.missing`, 'does not exist'],
      [db.url().replace(':p%40ss', ':wrong'), 'Check the user and the password'],
      [`${db.url()}x`, 'no such database'],
    ];
    for (const [url, cause, add] of mistakes) {
      const { message, fix } = await setUp(url).catch((error) => error);
      expect(message).toContain(cause);
      expect(message).not.toContain('w0rd');
      if (add) expect([message, fix]).toEqual([expect.stringContaining(add), { action: 'edit-connection-string' }]);
    }
    expect(await setUp(`${db.url()}?sslmode=verify-full&${trusted}`)).toMatchObject({ created: true });
    for (const mode of ['verify-ca', 'require'])
      expect(await setUp(`${otherName}?sslmode=${mode}&${trusted}`)).toMatchObject({ created: false });
    const socket = `postgresql://admin:${encodeURIComponent(PASSWORD)}@/${db.name}?host=${cluster().folder}&port=${cluster().port}`;
    expect(await setUp(socket)).toMatchObject({ created: false });
  });

  test('a server that hangs holds up no prompt or walk, shows in the status, and is retried', async () => {
    const db = await database();
    const laptop = await linked(db);
    await laptop.sync();
    laptop.wire.state = 'silent';
    const { connections } = laptop.wire;
    await laptop.remember('rounding', 'Invoices use banker rounding.');
    await expect.poll(() => laptop.wire.connections).toBe(connections + 1);

    expect(await laptop.extract('talk.jsonl', plain(['build := The build uses esbuild.']))).toMatchObject({
      created: 1,
    });
    expect((await laptop.run(['inject', '--query', 'Which rounding do invoices use?'])).stdout).toContain('banker');
    // The attempt has not ended, so neither of those waited for it.
    expect((await laptop.call('sync/status')).server).toEqual(
      expect.not.objectContaining({ failure: expect.anything() }),
    );

    laptop.wire.state = 'down';
    laptop.wire.hangUp();
    await expect
      .poll(async () => (await laptop.call('sidecar/status')).attention)
      .toMatchObject([{ code: 'sync-server' }]);
    expect((await laptop.run(['sync', 'status'])).stdout).toMatch(
      /3 changes waiting.*cannot be reached.*next try is in/s,
    );

    // What is waiting outlives the sidecar, and the next one sends it unasked.
    await laptop.stop();
    laptop.wire.state = 'up';
    await laptop.data(['status']);
    await expect.poll(() => countOf(db, 'waymark.records')).toBe(3);
  });
});

test('a finished turn is backed up automatically, and earlier conversations are uploaded and restored on request', async () => {
  const db = await database();
  let old, secret;
  const prepare = (box) => {
    old = claudeSession(box, { date: '2026-01-05' }).turn('Why is the Quokka job slow?', 'It scans the table.');
    old.tool('ExitPlanMode', { plan: 'Add an index.' }, 'User has approved your plan.');
    old.tool('Bash', { command: 'npm test' }).reply('The tests pass.');
    secret = claudeSession(box, { date: '2026-01-06' }).turn('What is my salary?');
  };
  const [laptop, desktop] = await Promise.all([linked(db, { backup: true, prepare }), linked(db, { backup: true })]);
  const backedUp = () => countOf(db, '(SELECT DISTINCT conversation FROM waymark.backup_parts) AS kept');
  const shown = async (home, { id }) => (await home.data(['history', 'show', id])).conversations[0].messages;
  await laptop.sync();
  expect((await desktop.run(['sync', 'restore'])).stdout).toContain('no backups, so there is nothing to restore');

  await laptop.call('projects/attach');
  const live = claudeSession(laptop).turn('Add a Numbat index.', 'Added.');
  await expect.poll(backedUp).toBe(1);
  live.turn('Now drop the old one.', 'Dropped.');
  await expect.poll(() => countOf(db, 'waymark.backup_parts')).toBe(2);

  claudeSession(laptop).prompt('Still thinking about this one');
  expect((await laptop.run(['sync', 'upload'])).stdout).toBe(
    'Uploaded 2 conversations. Already backed up: 1. Left out because a reply was still arriving: 1.\n',
  );
  await laptop.data(['history', 'private', secret.id]);
  await expect.poll(backedUp).toBe(2);

  expect(await desktop.call('sync/restore')).toMatchObject({ total: 2, copied: 2 });
  for (const session of [old, live]) expect(await shown(desktop, session)).toEqual(await shown(laptop, session));
  expect((await desktop.run(['history', 'show', old.id])).stdout).toMatch(/You approved:\s+Add an index/);
  expect(await desktop.call('sync/restore')).toMatchObject({ copied: 0, unchanged: 2 });
  expect(await desktop.call('sync/upload')).toMatchObject({ copied: 0, unchanged: 2 });
  expect(desktop.model.requests).toEqual([]);

  await laptop.data(['history', 'delete', old.id]);
  await expect.poll(backedUp).toBe(1);
  expect(await desktop.call('sync/upload')).toMatchObject({ copied: 0, deleted: 1 });
  expect(await laptop.call('sync/restore')).toMatchObject({ total: 1, copied: 0 });
  expect(filesHolding(laptop.home, 'quokka')).toEqual([]);
});

test("a team gets only what is shared, with its author, and the database's roles decide who reads and writes", async () => {
  const db = await database();
  for (const role of ['ana', 'ben', 'reader', 'stranger'])
    await db.sql(`CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}'`);
  await db.sql('CREATE SCHEMA waymark_team_shop AUTHORIZATION ana');
  const [ana, ben] = await Promise.all([machine(), machine()]);
  const bensWire = await wire();
  const join = (home, role, passphrase = PASSPHRASE) =>
    home.call('team/join', { url: db.url({ role, port: bensWire.port }), space: 'shop', author: 'Ben', passphrase });
  const recalled = async (home) => (await home.run(['inject', '--query', 'Which rounding do invoices use?'])).stdout;

  await expect(join(ben, 'ben')).rejects.toMatchObject({ code: 'local-only' });
  expect(bensWire.connections).toBe(0);
  for (const home of [ana, ben]) await home.call('config/set', { name: 'sync.localOnly', value: false });
  await ana.data(['team', 'join', db.url({ role: 'ana' }), 'shop', '--as', 'Ana Lima'], { input });
  await ana.extract(
    'talk.jsonl',
    plain(['Quokka complained. rounding := Invoices use banker rounding. pay := My Wombat raise is due.']),
  );
  await ana.data(['team', 'share', 'rounding']);
  expect(await ana.error(['team', 'share', 'rounding', '--scope', 'user'])).toMatchObject({ code: 'bad-usage' });

  await db.sql(
    `GRANT USAGE ON SCHEMA waymark_team_shop TO ben, reader;
    GRANT SELECT ON ALL TABLES IN SCHEMA waymark_team_shop TO ben, reader;
    GRANT INSERT, UPDATE ON waymark_team_shop.streams, waymark_team_shop.records TO ben`,
    'ana',
  );
  await expect(join(ben, 'stranger')).rejects.toMatchObject({ code: 'sync-denied' });
  for (const table of ['space', 'streams', 'records', 'backups', 'backup_parts'])
    await expect(db.sql(`SELECT * FROM waymark_team_shop.${table}`, 'stranger')).rejects.toThrow('permission denied');
  await expect(join(ben, 'ben', 'a guess')).rejects.toMatchObject({ code: 'sync-passphrase' });
  expect(await recalled(ben)).toBe('');

  await join(ben, 'reader');
  expect(await recalled(ben)).toMatch(
    /- ana-lima\/rounding \(fact, [\d-]+, shared by Ana Lima\): Invoices use banker rounding\./,
  );
  expect(await ben.call('tools/read', { cwd: ben.project, name: 'ana-lima/rounding' })).toMatchObject({
    cues: '',
    sources: [],
  });
  for (const word of ['quokka', 'wombat', 'talk.jsonl']) expect(filesHolding(ben.home, word)).toEqual([]);
  expect((await ben.run(['show', 'ana-lima/rounding'])).stdout).toContain('shared by Ana Lima');
  expect((await ben.call('notes/exportAll')).lines).toHaveLength(1);
  await ben.remember('rounding', 'Invoices use rounding to whole cents.');
  expect(await ben.call('team/share', { names: ['rounding'] })).toMatchObject({ failure: { code: 'sync-denied' } });
  await join(ben, 'ben');
  await ana.call('sync/now');
  expect((await ana.data(['team', 'list'])).notes.map(({ name }) => name)).toEqual(['rounding', 'ben/rounding']);
  for (const word of ['banker', 'rounding', 'lima']) expect(readable(db.dump())).not.toContain(word);

  // What the walker adds has not been read by anyone, so only the person's own edit follows.
  const exchange = () => ana.call('sync/now').then(() => ben.call('sync/now'));
  await ana.extract('later.jsonl', plain(['rounding := Invoices use Numbat rounding.']));
  expect(await exchange()).toMatchObject({ received: 0 });
  await ana.remember('rounding', 'Invoices use Bilby rounding.');
  await exchange();
  expect(await recalled(ben)).toContain('Bilby');
  await ana.call('notes/forget', { name: 'rounding' });
  await exchange();
  for (const word of ['bilby', 'banker']) expect(filesHolding(ben.home, word)).toEqual([]);

  await ben.data(['team', 'leave', '--erase']);
  await ana.call('sync/now');
  expect((await ana.call('team/list')).notes).toEqual([]);
});
