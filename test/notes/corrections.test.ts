import { expect, test } from 'vitest';
import { claudeSession, jsonLines, plain } from '../support/conversations';
import { withModel } from '../support/distilling';
import { notesReply } from '../support/scripted-model';
import { waymark } from '../support/waymark';

async function setUp() {
  const setup = await withModel();
  const { box, window, call } = setup;
  return {
    ...setup,
    tool: (name, params) => window.request(`tools/${name}`, { cwd: box.project, ...params }),
    block: async (query) => (await call('recall/inject', { queries: [query] })).results[0].block,
  };
}

test.each(['forget', 'reject'])('%s bars the statement, and leaves its name and subject free', async (action) => {
  const { call, extract, bodies, tool } = await setUp();
  await extract(plain(['database := We use Postgres 15. installer := Use pnpm, not npm. day := We ship on Mondays.']));
  for (const name of ['database', 'installer', 'day']) await call(`notes/${action}`, { name });

  await extract(plain(['db := The database is Postgres 15. installer := Always use pnpm instead of npm.']));
  await expect(tool('remember', { name: 'pg', body: 'We use Postgres 15.' })).rejects.toMatchObject({
    code: 'forbidden',
  });
  expect(await bodies()).toEqual({});

  await extract(plain(['database := We moved to MySQL 8. installer := Use npm, not pnpm.']));
  await extract(plain(['database := We moved to MySQL 9.']));
  await tool('remember', { name: 'day', body: 'We ship on Fridays.' });
  expect(Object.values(await bodies())).toEqual(['We moved to MySQL 9.', 'We ship on Fridays.', 'Use npm, not pnpm.']);
});

test('an import may use a forgotten name, and a longer note is filed without the forgotten sentence', async () => {
  const { box, call, model, extract, bodies } = await setUp();
  await call('notes/remember', { name: 'database', body: 'We use Postgres 15.' });
  await call('notes/forget', { name: 'database' });
  const input = jsonLines([
    { name: 'database', body: 'We moved to MySQL 8.' },
    { name: 'other', body: 'We use Postgres 15.' },
  ]);
  expect(await box.data(['import', '-'], { input })).toMatchObject({ created: 1, forgotten: 1 });
  model.script(notesReply({ name: 'stack', body: 'We use Postgres 15. Background jobs run on Sidekiq.' }));
  await extract(plain(['About the stack.']));
  expect(await bodies()).toEqual({ database: 'We moved to MySQL 8.', stack: 'Background jobs run on Sidekiq.' });
});

test('a redo brings back no edited, rejected or moved note under a new name, and refiles their siblings', async () => {
  const { box, call, model, extract, bodies } = await setUp();
  await extract(
    plain([
      'port := The API listens on port 8000. admin := The admin site listens on port 8100. ' +
        'cache := Sessions are cached in Redis. tone := Keep answers short.',
    ]),
  );
  await call('notes/remember', { name: 'port', body: 'The API listens on port 9000.' });
  await call('notes/reject', { name: 'cache' });
  await call('library/act', { action: 'move', names: ['tone'] });
  model.script(
    notesReply(
      { name: 'api-address', body: 'Port 8000 is where the API server can be reached.' },
      { name: 'admin-address', body: 'The admin site is served on port 8100.' },
      { name: 'session-store', body: 'Redis holds the cache of login sessions.' },
      { name: 'brevity', body: 'Answers should be short.' },
    ),
  );
  for (let round = 0; round < 2; round++) {
    await box.data(['ingest', '--redo']);
    expect(await bodies()).toEqual({
      'admin-address': 'The admin site is served on port 8100.',
      port: 'The API listens on port 9000.',
    });
  }
  expect((await call('notes/show', { name: 'port' })).suggestion).toBeUndefined();
  expect((await call('notes/undo', { name: 'port' })).body).toBe('The API listens on port 8000.');
});

test('a redo keeps together a note and the later conversation that corrected it', async () => {
  const { box, model, extract, bodies } = await setUp();
  await extract(plain(['db := We use Postgres 15.'], '2026-01-01T00:00:00Z'));
  await extract(plain(['db := We moved to MySQL 8.'], '2026-02-01T00:00:00Z'));
  model.script(({ newTurns }) =>
    notesReply(
      newTurns.includes('MySQL')
        ? { name: 'mysql', body: 'The database is MySQL 8.' }
        : { name: 'postgres', body: 'The database is Postgres 15.' },
    ),
  );
  await box.data(['ingest', '--redo']);
  expect(await bodies()).toEqual({ db: 'The database is MySQL 8.' });
});

test("an agent's remember and the walker file a sentence once, whichever is first", async () => {
  const { extract, bodies, tool } = await setUp();
  await tool('remember', { name: 'package-manager', body: 'This project uses npm instead of pnpm for installs.' });
  await extract(plain(['use-npm := From now on use npm, not pnpm. logs := Logs go to stderr.']));
  expect(await tool('remember', { name: 'logging', body: 'Logs always go to stderr.' })).toMatchObject({
    name: 'logs',
    author: 'agent',
  });
  await extract(plain(['audit := Audit logs go to S3.']));
  expect(Object.keys(await bodies())).toEqual(['audit', 'logs', 'package-manager']);
});

test('a note that a later one contradicts is never recalled alone, whoever wrote either', async () => {
  const { call, extract, tool, block } = await setUp();
  await extract(plain(['setup := Run pnpm install to fetch dependencies.'], '2026-01-01T00:00:00Z'));
  await tool('remember', { name: 'validation', body: 'Request bodies are validated with zod.' });
  await call('notes/remember', { name: 'lunch', body: 'Lunch is at noon.' });
  await call('notes/remember', { name: 'tooling', body: 'From now on use npm, not pnpm.' });
  await extract(plain(['cold-start := We dropped zod for valibot.']));

  const query = 'How do I fetch dependencies?';
  for (const given of [await block(query), (await tool('recall', { query })).block]) {
    expect(given).toMatch(/- setup \(.*a later note may replace it\).*\n- tooling \(fact, [\d-]+\)/);
    expect(given).not.toContain('Lunch');
  }
  expect(await block('How are request bodies validated?')).toContain('valibot');
  await call('notes/reject', { name: 'tooling' });
  expect(await block(query)).not.toContain('later note');
});

test('forgetting a moved note erases it from both scopes, from either side', async () => {
  const box = waymark();
  const { call } = await box.window();
  const user = { target: { cwd: box.project, scope: 'user' } };
  for (const name of ['tone', 'tabs', 'mine']) await call('notes/remember', { name, body: `About ${name}.` });
  await call('library/act', { action: 'move', names: ['tone', 'tabs'] });
  await call('notes/remember', { ...user, name: 'mine', body: 'Something else.' });

  expect(await call('notes/forget', { name: 'tone' })).toMatchObject({ scopes: ['project', 'user'] });
  await call('library/act', { target: { cwd: box.root, scope: 'user' }, action: 'forget', names: ['tabs'] });
  expect((await box.run(['forget', 'mine'])).stdout).toContain('User scope has another note of that name');
  expect((await call('library/list')).notes).toMatchObject([{ name: 'mine', scope: 'user' }]);
});

test("a forgotten sentence leaves every title, and what an agent's search is given", async () => {
  const { box, call, tool } = await setUp();
  const secret = 'The merger codename is Vorpalsnick';
  claudeSession(box).turn(`${secret}. The build is slow.`, `Noted: ${secret.toLowerCase()}, and I will not share it.`);
  claudeSession(box).turn('Draft the merger announcement.');
  await call('notes/remember', { name: 'codename', body: `${secret}.` });
  await call('history/list');
  await call('notes/forget', { name: 'codename' });

  const titles = (await call('history/list')).conversations.map(({ title }) => title);
  expect(titles.sort()).toEqual([expect.stringMatching(/^Conversation of/), 'Draft the merger announcement.']);
  claudeSession(box).turn(`${secret}, as I said.`);
  const search = async (query) => (await tool('searchConversations', { query })).passages;
  expect(await search('Vorpalsnick')).toEqual([]);
  expect(JSON.stringify(await call('history/list'))).not.toContain('codename');
  const passages = [...(await search('merger')), ...(await search('slow build'))];
  expect(JSON.stringify(passages)).not.toMatch(/vorpalsnick/i);
  expect(passages.map(({ text }) => text).sort()).toEqual([
    'Draft the merger announcement.',
    '[forgotten] The build is slow.',
  ]);
});

test('deleting a conversation with its notes keeps the pinned and the edited, and says so', async () => {
  const { box, call, extract, bodies } = await setUp();
  await extract(plain(['plain := Lunch is at noon. starred := Logs go to stderr. mended := The logo is teal.']));
  await call('notes/pin', { name: 'starred', pinned: true });
  await call('notes/remember', { name: 'mended', body: 'The logo is red.' });
  const { stdout } = await box.run(['history', 'delete', 'talk-1', '--forget-notes']);
  expect(stdout).toContain('Forgot the notes that came only from it: plain.');
  expect(stdout).toMatch(/Kept .*pinned.*: mended, starred\./);
  expect(Object.keys(await bodies())).toEqual(['mended', 'starred']);
});
