import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { waymark } from '../support/waymark';
import { countOf, PASSPHRASE, usePostgres } from './support';

const { database, linked, wire } = usePostgres();
const input = `${PASSPHRASE}\n`;

test('setup lists what would go, contacts nobody until the person agrees, and uploads only that', async () => {
  const [db, through, box] = [await database(), await wire(), waymark()];
  const url = db.url({ port: through.port });
  const { call } = await box.window();
  for (const name of ['shop', 'never-on', 'turned-off', 'kept-out']) {
    const target = { cwd: join(box.root, name) };
    mkdirSync(target.cwd, { recursive: true });
    if (name !== 'never-on') await call('projects/on', { target });
    await call('notes/remember', { target, name, body: `This is ${name}.` });
    if (name === 'turned-off') await call('projects/off', { target });
    if (name === 'kept-out')
      await call('config/set', { target: { ...target, scope: 'project' }, name: 'sync.memory', value: false });
  }
  await box.data(['remember', 'tone', 'Be brief.', '--scope', 'user']);
  const listing = [
    'These would go to the server, encrypted:',
    '- User scope: 1 note',
    `- shop (${box.project}): 1 note`,
    '- Any project that you turn on later',
    'Staying on this machine: kept-out, never-on, turned-off.',
  ].join('\n');

  const refusal = {
    code: 'local-only',
    message: expect.stringMatching(/^Local only is on/),
    fix: { action: 'consent-to-sync' },
  };
  const refused = await box.error(['sync', 'setup', url], { input });
  expect(refused).toMatchObject({ exit: 1, ...refusal });
  expect(refused.message).toContain(listing);
  await expect(call('sync/setup', { url, passphrase: PASSPHRASE })).rejects.toMatchObject(refusal);

  const declined = await box.atTerminal(['sync', 'setup', url], [['[y/N]', '']]);
  expect(declined).toContain(`${listing}\n`);
  expect(declined).toContain('Nothing was changed');
  expect([through.connections, (await call('sync/status')).localOnly]).toEqual([0, true]);

  const answers = [
    ['Turn Local only off and set up sync?', 'y'],
    ['Passphrase', PASSPHRASE],
    ['The same again', PASSPHRASE],
  ];
  expect(await box.atTerminal(['sync', 'setup', url], answers)).toContain('Sent 2 changes');
  for (const name of ['never-on', 'turned-off']) {
    const { failures } = await call('sync/now', { target: { cwd: join(box.root, name) } });
    expect(failures).toMatchObject([{ code: 'memory-off', fix: { action: 'turn-on' } }]);
  }
  expect([await countOf(db, 'waymark.streams'), await countOf(db, 'waymark.records')]).toEqual([2, 2]);

  expect(await box.error(['sync', 'setup', url], { input })).toMatchObject({ fix: refusal.fix });
  expect(await box.error(['config', 'set', 'sync.name', 'my shop'])).toMatchObject({
    fix: { action: 'change-setting', setting: 'sync.name', value: 'my shop', scope: 'project' },
  });
});

test('a project that is off fetches and erases, and uploads nothing until it is on', async () => {
  const db = await database();
  const prepare = (box) => claudeSession(box, { date: '2026-01-05' }).turn('Why is the Quokka job slow?');
  const [laptop, desktop] = await Promise.all([linked(db, { backup: true, prepare }), linked(db)]);
  await laptop.call('team/join', { url: db.url(), space: 'shop', author: 'Ana', passphrase: PASSPHRASE });
  await laptop.remember('merger', 'We merge with Wombat in June.');
  await laptop.remember('build', 'The build uses esbuild.');
  await laptop.call('team/share', { names: ['build'] });
  await laptop.sync();
  await desktop.remember('deploys', 'Deploys go out on Tuesdays.');
  await desktop.sync();

  await laptop.call('projects/off');
  await laptop.call('notes/forget', { name: 'merger' });
  await laptop.remember('merger', 'There is no merger.');
  await laptop.remember('build', 'The build uses Vite.');
  expect(await laptop.sync()).toMatchObject({ sent: 0, received: 1 });
  await laptop.call('sync/restore');
  await expect(laptop.call('sync/upload')).rejects.toMatchObject({ code: 'memory-off' });
  await expect(laptop.call('team/share', { names: ['merger'] })).rejects.toMatchObject({ code: 'memory-off' });
  await desktop.sync();
  expect(await desktop.bodies()).toEqual({ build: 'The build uses esbuild.', deploys: 'Deploys go out on Tuesdays.' });
  expect([
    await countOf(db, 'waymark.backup_parts'),
    await countOf(db, 'waymark_team_shop.streams WHERE head = 1'),
  ]).toEqual([0, 1]);

  await laptop.call('projects/on');
  await expect.poll(() => desktop.sync().then(desktop.bodies)).toMatchObject({ merger: 'There is no merger.' });

  await laptop.call('projects/off', { all: true });
  await laptop.remember('tone', 'Be brief.', { target: { cwd: laptop.project, scope: 'user' } });
  expect(await laptop.sync()).toMatchObject({ sent: 0 });
});
