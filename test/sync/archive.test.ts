import { expect, test } from 'vitest';
import { claudeSession, jsonLines, plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';
import { expectSame, machine } from './machines';

const carry = async (from, to) => to.data(['import', '-'], { input: (await from.run(['export', '--all'])).stdout });
const note = (home, fields) =>
  home.call('notes/import', { input: { path: home.write('note.jsonl', jsonLines([fields])) } });

test('a file carries notes, rejections, forgetting and the ledger, and merges by the version order', async () => {
  const [laptop, desktop] = await Promise.all([machine(), machine()]);
  const talk = plain([
    'Here are three things to keep. merger := We merge with Wombat in June. build := The build uses esbuild. lint := We lint.',
  ]);
  await laptop.extract('talk.jsonl', talk);
  await laptop.call('notes/pin', { name: 'build', pinned: true });
  await desktop.remember('Merger', 'A merger with Wombat is planned.');
  await desktop.data(['inject', '--query', 'When is the merger with Wombat planned?']);
  expect(await carry(laptop, desktop)).toMatchObject({ created: 2, updated: 1, walks: 1 });
  expect((await desktop.run(['trail'])).stdout).toContain('A conversation on another machine: 3 new');
  expect(await desktop.extract('copy.jsonl', talk)).toMatchObject({ calls: 0 });

  // The desktop's clock is years behind, and its edit still follows the version that it was made from.
  await note(laptop, { name: 'database', body: 'It is MySQL.', date: '2090-01-01' });
  await note(desktop, { name: 'database', body: 'It is SQLite.', date: '2095-01-01', author: 'walker' });
  await carry(laptop, desktop);
  await desktop.remember('database', 'It is Postgres.');
  await desktop.call('notes/pin', { name: 'build', pinned: false });
  await desktop.call('notes/reject', { name: 'lint' });
  await desktop.remember('merger', 'The Wombat merger moved to July.');
  await laptop.call('notes/forget', { name: 'merger' });

  expect(await carry(desktop, laptop)).toMatchObject({ updated: 3, forgotten: 1 });
  expect(await carry(laptop, desktop)).toMatchObject({ erased: 1, updated: 0 });
  await carry(desktop, laptop);
  expect((await expectSame([laptop, desktop])).notes).toMatchObject([
    { name: 'build', pinned: false },
    { name: 'database', body: 'It is Postgres.', versions: { length: 3 } },
    { name: 'lint', state: 'rejected' },
  ]);
  expect(filesHolding(desktop.home, 'wombat').filter((path) => !path.includes('conversations'))).toEqual([]);
});

test('undoing a run travels too, so its turns are owed again', async () => {
  const prepare = (box) => claudeSession(box, { date: '2026-01-05' }).turn('build := The build uses esbuild.');
  const [laptop, desktop] = await Promise.all([machine({ prepare }), machine()]);
  await laptop.data(['ingest']);
  const before = (await laptop.run(['export', '--all'])).stdout;
  await carry(laptop, desktop);
  expect(await desktop.bodies()).toHaveProperty('build');
  await laptop.data(['run', 'undo']);
  await carry(laptop, desktop);
  await desktop.data(['import', '-'], { input: before });
  expect(await expectSame([laptop, desktop])).toMatchObject({
    notes: [],
    records: expect.arrayContaining([expect.objectContaining({ walk: null })]),
  });

  // Forgetting a note erases the withdrawn versions that say the same, and no older copy brings them back.
  await laptop.remember('bundler', 'The build uses esbuild.');
  await laptop.call('notes/forget', { name: 'bundler' });
  await carry(laptop, desktop);
  await desktop.data(['import', '-'], { input: before });
  expect(filesHolding(desktop.home, 'esbuild')).toEqual([]);
});

test('a file that is cut short, edited wrongly or too new imports nothing, and a secret in one is scrubbed', async () => {
  const box = waymark();
  for (const name of ['one', 'two']) await box.data(['remember', name, 'The key is HERE.']);
  const text = (await box.run(['export', '--all'])).stdout;
  const into = ['import', '-', '--scope', 'user'];
  const bad = [
    [text.split('\n').slice(0, 2).join('\n'), 'lacks 1 of its lines'],
    [text.slice(0, -40), 'line 3: not JSON'],
    [text.replace('"kind":"fact"', '"kind":"rumour"'), 'line 2: note.versions.0.kind'],
    [text.replace('"format":1', '"format":2'), 'a newer Waymark'],
  ];
  for (const [input, cause] of bad) expect((await box.error(into, { input })).message).toContain(cause);
  expect(await box.names(['--scope', 'user'])).toEqual([]);

  const secret = `ghp_${'a1B2'.repeat(9)}`;
  const edited = `\ufeff${text.replaceAll('HERE', secret).replaceAll('\n', '\r\n')}`;
  expect(await box.data(into, { input: edited })).toMatchObject({ created: 2 });
  expect(filesHolding(box.home, secret)).toEqual([]);
});

test('a forgotten note takes the same statement with it, and spares a different note of its name', async () => {
  const [laptop, desktop] = await Promise.all([machine(), machine()]);
  await laptop.remember('database', 'We use Postgres 15.');
  await desktop.remember('database', 'We moved to MySQL 8.');
  for (const home of [laptop, desktop]) await home.remember('merger', 'We merge with Wombat in June.');
  for (const name of ['database', 'merger']) await laptop.call('notes/forget', { name });
  const before = (await desktop.call('notes/exportAll')).lines;

  expect(await carry(laptop, desktop)).toMatchObject({ erased: 1 });
  await laptop.call('notes/import', { input: { base64: btoa(jsonLines(before)), name: '-' } });
  expect(await laptop.bodies()).toEqual({ database: 'We moved to MySQL 8.' });
  await expectSame([laptop, desktop]);
});
