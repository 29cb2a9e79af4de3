import { expect, test } from 'vitest';
import { claudeSession, jsonLines } from '../support/conversations';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';

async function library(notes: object[] = []) {
  const box = waymark();
  const { call } = await box.window();
  if (notes.length > 0) await call('notes/import', { input: { path: box.write('notes.jsonl', jsonLines(notes)) } });
  const user = { target: { cwd: box.project, scope: 'user' } };
  return { box, call, user, act: (action, names, more = {}) => call('library/act', { action, names, ...more }) };
}

test('the list holds both scopes, latest first, and is not sent again while no note changes', async () => {
  const many = Array.from({ length: 600 }, (_, day) => ({
    name: `n${day}`,
    body: `Fact ${day}.`,
    date: new Date(day * 86_400_000).toISOString(),
  }));
  const { box, call, user, act } = await library(many);
  await call('notes/remember', { ...user, name: 'tabs', body: 'Use tabs.' });
  const { notes, revision } = await call('library/list');
  expect(notes.map(({ name }) => name)).toEqual(['tabs', ...many.map(({ name }) => name).reverse()]);
  expect(notes[0]).toMatchObject({ scope: 'user', author: 'user', pinned: false, suggested: false });
  expect(await call('library/list', { known: revision })).toEqual({ revision });

  await act('pin', ['n1']);
  expect((await call('library/list', { known: revision })).notes.filter(({ pinned }) => pinned)).toMatchObject([
    { name: 'n1' },
  ]);

  box.write('shop/src/db.ts', 'one');
  await call('notes/remember', { name: 'pool', body: 'The pool is set up once.', files: ['src/db.ts'] });
  box.write('shop/src/db.ts', 'two');
  expect((await call('library/list')).notes.filter(({ stale }) => stale)).toMatchObject([
    { name: 'pool', stale: [{ file: 'src/db.ts', state: 'changed' }] },
  ]);
});

test('a note that refuses an action does not hold up the rest', async () => {
  const { call, act } = await library([
    { name: 'a', body: 'First.' },
    { name: 'b', body: 'Second.' },
  ]);
  expect(await act('reject', ['a', 'missing'], { reason: 'Wrong.' })).toMatchObject({
    done: ['a'],
    refused: [{ name: 'missing', code: 'not-found' }],
  });
  expect(await call('notes/show', { name: 'a' })).toMatchObject({ state: 'rejected', reason: 'Wrong.' });
  expect(await act('undo', ['b', 'a'])).toMatchObject({ done: ['a'], refused: [{ name: 'b' }] });
  expect((await call('notes/show', { name: 'a' })).state).toBe('active');
});

test('moving to user scope takes nothing else of the project, and overwrites nothing', async () => {
  const { call, user, act } = await library([
    {
      name: 'style',
      body: 'Prefer short names.',
      kind: 'preference',
      pinned: true,
      cues: 'invoice',
      conversation: 'c1',
    },
    { name: 'tabs', body: 'Use spaces.' },
  ]);
  await call('notes/remember', { ...user, name: 'tabs', body: 'Use tabs.' });
  expect(await act('move', ['style', 'tabs'])).toMatchObject({
    done: ['style'],
    refused: [{ name: 'tabs', code: 'forbidden' }],
  });
  expect((await call('notes/list', user)).notes).toMatchObject([
    { name: 'style', body: 'Prefer short names.', kind: 'preference', pinned: true, cues: '', sources: [] },
    { name: 'tabs', body: 'Use tabs.' },
  ]);
  expect((await call('notes/list')).notes).toMatchObject([{ name: 'tabs', body: 'Use spaces.' }]);
  await expect(act('move', ['tabs'], user)).rejects.toMatchObject({ code: 'bad-usage' });
});

test('forgetting many erases them from every file, the recall log included', async () => {
  const { box, call, act } = await library([
    { name: 'a', body: 'The staging host is zanzibar.', pinned: true },
    { name: 'b', body: 'The backup host is quagga.' },
    { name: 'c', body: 'The build host is okapi.' },
    { name: 'twin', body: 'The build host is okapi, still.' },
    { name: 'd', body: 'Lunch is at noon.' },
  ]);
  await call('recall/inject', { queries: ['which staging host?'] });
  expect((await call('recall/log')).recalls[0].block).toContain('zanzibar');
  expect((await act('forget', ['a', 'b'])).done).toEqual(['a', 'b']);
  expect([...filesHolding(box.home, 'zanzibar'), ...filesHolding(box.home, 'quagga')]).toEqual([]);
  expect((await act('forget', ['c', 'd'])).stillIn).toEqual(['twin']);
  expect(filesHolding(box.home, 'okapi')).not.toEqual([]);
});

test('a note leads to its turn, and the tools that were called are known', async () => {
  const { box, call } = await library([{ name: 'mine', body: 'Written by hand.' }]);
  const { id, path } = claudeSession(box)
    .prompt('Hello.')
    .tool('Bash', { command: 'ls' })
    .reply('Hi.\nThere.')
    .turn('We decided to use Postgres 16 for the orders database.');
  const { footprint } = await call('walk/extract', { input: { path } });
  const source = await call('library/source', { name: footprint.created[0] });
  const { turns } = (await call('history/show', { conversation: id })).conversation;
  expect(source).toEqual({ conversation: `claude-code:${id}`, message: turns[1].messages[0].id });
  await expect(call('library/source', { name: 'mine' })).rejects.toMatchObject({ code: 'not-found' });
  expect(await call('library/tools')).toEqual({ tools: ['Bash'] });
});
