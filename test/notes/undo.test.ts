import { expect, test } from 'vitest';
import { plain } from '../support/conversations';
import { withModel } from '../support/distilling';
import { waymark } from '../support/waymark';

test('undo takes back each change in turn, whatever it was, and redo makes each again', async () => {
  const { call, extract } = await withModel();
  const name = 'db';
  const look = async () => {
    const { body, kind, state, pinned, disputed } = await call('notes/show', { name });
    return { body, kind, state, pinned, disputed };
  };
  const steps = [
    ['edit', () => call('notes/remember', { name, body: 'Postgres 15.' })],
    ['pin', () => call('notes/pin', { name, pinned: true })],
    ['edit', () => call('notes/remember', { name, body: 'Postgres 15.', kind: 'decision' })],
    ['dismiss', () => call('notes/dismiss', { name }), 'db := Postgres 16.'],
    ['accept', () => call('notes/accept', { name }), 'db := Postgres 17.'],
    ['unpin', () => call('notes/pin', { name, pinned: false })],
    ['reject', () => call('notes/reject', { name })],
    ['restore', () => call('notes/restore', { name })],
  ];
  await call('notes/remember', { name, body: 'Postgres 14.' });
  const history = [];
  for (const [change, make, said] of steps) {
    if (said) await extract(plain([said]));
    const before = await look();
    await make();
    history.push({ change, before });
  }
  const last = await look();

  for (let round = 0; round < 2; round++) {
    for (const { change, before } of history.toReversed())
      expect([(await call('notes/undo', { name })).change, await look()]).toEqual([change, before]);
    await expect(call('notes/undo', { name })).rejects.toMatchObject({ code: 'not-found' });
    for (const [at, { change }] of history.entries())
      expect([(await call('notes/redo', { name })).change, await look()]).toEqual([
        change,
        history[at + 1]?.before ?? last,
      ]);
    await expect(call('notes/redo', { name })).rejects.toMatchObject({ code: 'not-found' });
  }
});

test('the terminal says what was undone, and a new change ends what can be redone', async () => {
  const box = waymark();
  const say = async (...args) => (await box.run(args)).stdout;
  for (const body of ['One.', 'Two.']) await say('remember', 'count', body);
  await say('pin', 'count');
  expect(await say('undo', 'count')).toMatch(/^Undid the pinning of "count"\.\ncount now says: Two\./);
  expect(await say('undo', 'count')).toMatch(/^Undid the edit of "count"\.\ncount now says: One\./);
  expect(await say('redo', 'count')).toMatch(/^Redid the edit of "count"\.\ncount now says: Two\./);
  await say('remember', 'count', 'Three.');
  expect(await box.error(['redo', 'count'])).toMatchObject({ code: 'not-found' });
});

test("the walker's saying a note again does not come between a pin and its undo", async () => {
  const { call, extract } = await withModel();
  await extract(plain(['db := Postgres 14.'], '2026-01-01T00:00:00Z'));
  await extract(plain(['db := Postgres 15.'], '2026-02-01T00:00:00Z'));
  await call('notes/pin', { name: 'db', pinned: true });
  await extract(plain(['Still db := Postgres 15.'], '2026-03-01T00:00:00Z'));
  expect(await call('notes/undo', { name: 'db' })).toMatchObject({ change: 'pin', pinned: false, author: 'walker' });
  expect(await call('notes/undo', { name: 'db' })).toMatchObject({ change: 'update', body: 'Postgres 14.' });
});

test.each(['project', 'user'])('a move is undone and redone from %s scope', async (scope) => {
  const box = waymark();
  const { call } = await box.window();
  const named = { name: 'tone', target: { cwd: box.project, scope } };
  const active = async () =>
    (await call('library/list')).notes.flatMap((note) => (note.state === 'active' ? [[note.scope, note.pinned]] : []));
  await call('notes/remember', { name: 'tone', body: 'Keep answers short.' });
  await call('notes/pin', { name: 'tone', pinned: true });
  await call('library/act', { action: 'move', names: ['tone'] });
  for (let round = 0; round < 2; round++) {
    expect([(await call('notes/undo', named)).change, await active()]).toEqual(['move', [['project', true]]]);
    expect([(await call('notes/redo', named)).change, await active()]).toEqual(['move', [['user', true]]]);
  }
});

test('a rejected note is listed with its reason, and restored whatever happened to it since', async () => {
  const box = waymark();
  const { call } = await box.window();
  for (const name of ['kept', 'logo']) await call('notes/remember', { name, body: 'The logo is teal.' });
  await call('notes/reject', { name: 'logo', reason: 'It is red.' });
  await call('notes/pin', { name: 'logo', pinned: true });
  expect((await box.run(['list', '--rejected'])).stdout).toMatch(/^logo .*The logo is teal\. +It is red\.\n$/);
  expect(await box.data(['restore', 'logo'])).toMatchObject({ state: 'active', pinned: true });
  expect(await box.error(['restore', 'logo'])).toMatchObject({ code: 'bad-input' });
  expect(await box.names(['--rejected'])).toEqual([]);
});
