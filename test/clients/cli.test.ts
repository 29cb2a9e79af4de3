import { copyFileSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession, jsonLines, plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';

test('after an ingest, a new prompt recalls the right note', async () => {
  const box = waymark();
  claudeSession(box, { date: '2026-03-04T10:00:00Z' })
    .turn('Invoices are off by a cent now and then.', 'That is rounding in floating point.')
    .turn('We decided to store all money amounts as integer cents.')
    .turn('Thanks! Can you rename this variable?');
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);

  const first = await box.run(['ingest']);
  expect(first).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 conversation ingested'),
    stderr: expect.stringContaining('] 1 of 1'),
  });
  expect(await box.data(['ingest'])).toMatchObject({ ingested: 0, created: 0, updated: 0, owed: 0, calls: 0 });
  const { stdout } = await box.run(['inject', '--query', 'How do we store money amounts?']);
  expect(stdout).toMatch(
    /^<waymark-memory>\n.*not orders.*\n- .*\(decision, 2026-03-04\): .*integer cents.*\n<\/waymark-memory>\n$/,
  );
  expect((await box.run(['inject', 'How do we store', 'money amounts?'])).stdout).toBe(stdout);
  expect(await box.run(['inject', '--query', 'Draw me a sheep'])).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('bad usage exits 2, a failure 1, and --json is one line either way', async () => {
  const box = waymark();
  for (const args of [
    ['frobnicate'],
    ['remember', 'name', '--jsno'],
    ['search'],
    ['search', 'one', '--query', 'another'],
    ['ingest', '--limit', 'few'],
    ['ingest', '--budget', '1,5'],
    ['list', '--scope', 'world'],
    ['remember', 'a', 'b', '--knd', 'fact'],
  ]) {
    const { code, stdout } = await box.run([...args, '--json']);
    expect([code, stdout.split('\n').length, JSON.parse(stdout)]).toMatchObject([
      2,
      2,
      { ok: false, error: { code: 'bad-usage' } },
    ]);
  }
  expect(await box.run(['show', 'nothing'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('no note named "nothing"'),
  });
  expect(await box.error(['extract', '--input', 'missing.jsonl'])).toMatchObject({
    exit: 1,
    message: expect.stringContaining('missing.jsonl'),
  });
  for (const command of [['read'], ['extract', '--input']]) {
    expect(await box.error([...command, box.write('notes.txt', 'Dear diary\n')])).toMatchObject({
      exit: 1,
      code: 'unknown-format',
    });
  }
  expect(JSON.parse((await box.run(['--json', '--scope', 'user', 'list'])).stdout)).toEqual({
    ok: true,
    data: { scope: 'user', notes: [] },
  });
});

test('help and the version start no sidecar', async () => {
  const box = waymark();
  expect(await box.run(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Getting started') });
  expect(await box.run(['ingest', '--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--dry-run') });
  expect((await box.run(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(existsSync(box.home)).toBe(false);
});

test.each([
  [['seat', 'builtin'], 'waymark seat primary builtin'],
  [['why'], 'waymark why NAME'],
  [['history', 'restore'], 'waymark history checkpoints'],
  [['install'], 'claude-code, codex'],
  [['remember', 'We deploy on Fridays.'], 'Give a name, then the text'],
  [['history', 'rename'], 'Usage: waymark history rename [options] <conversation> <title...>'],
])('the slip %j is answered with the right form', async (args, form) => {
  expect(await waymark().run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(form) });
});

test.each(['--key', '--api-key'])('a key given with %s is neither kept nor echoed', async (flag) => {
  const box = waymark();
  const { code, stderr } = await box.run(['model', 'add', 'm', '--preset', 'openai', '--model', 'm', flag, 'sesame']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Use --key-stdin')]);
  expect(stderr).not.toMatch(/sesame|--no-key/);
  expect((await box.data(['model', 'list'])).models).toEqual([]);
});

test("a person's text stays text, in arguments and on the terminal", async () => {
  const box = waymark();
  await box.data(['remember', "'; DROP TABLE notes; --", '--no-verify is never passed to git \x1b[2J commit.']);
  expect((await box.run(['list'])).stdout).toMatch(/^'; DROP TABLE notes; -- .* --no-verify is never passed/);
  expect((await box.run(['show', "'; DROP TABLE notes; --"])).stdout).toContain('git \ufffd[2J commit');
  expect((await box.data(['search', '--query', '--no-verify'])).hits).toHaveLength(1);
});

test('remember keeps versions, and each undo goes one further back', async () => {
  const box = waymark();
  const { call } = await box.window();
  for (const body of ['One.', 'Two.', 'Three.']) await call('notes/remember', { name: 'Count Up', body });
  expect((await box.data(['undo', 'count-up'])).body).toBe('Two.');
  expect((await box.data(['undo', 'count-up'])).body).toBe('One.');
  expect(await box.error(['undo', 'count-up'])).toMatchObject({
    exit: 1,
    message: expect.stringContaining('no earlier version'),
  });
  expect((await box.data(['show', 'count-up'])).versions.map((version) => version.body)).toEqual([
    'One.',
    'Two.',
    'Three.',
    'Two.',
    'One.',
  ]);

  await box.data(['reject', 'count-up', '--reason', 'Wrong.']);
  expect((await box.data(['search', '--query', 'count'])).hits).toEqual([]);
  expect(await box.data(['undo', 'count-up'])).toMatchObject({ state: 'active', body: 'One.' });
});

test('no credential reaches the disk, by any way in', async () => {
  const box = waymark();
  const key = `sk-ant-api03-${'Zq8x'.repeat(20)}`;
  const url = `postgres://app:${'hunter'}2hunter@db.internal/shop`;
  claudeSession(box)
    .turn(`${key} is ours. We always connect to ${url} in staging.`)
    .tool('Bash', { command: `API_KEY=${key} npm test` });
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['ingest']);
  await box.data(['remember', 'staging', `Use ${url}.`, '--description', key]);
  await box.data(['import', '-'], { input: jsonLines([{ name: 'imported', body: key, cues: url }]) });
  await box.data(['inject', '--query', `staging ${key}`]);
  await box.stop();
  expect(filesHolding(box.home, 'db.internal')).not.toEqual([]);
  expect([...filesHolding(box.home, 'Zq8x'), ...filesHolding(box.home, '2hunter')]).toEqual([]);
});

test('read shows each turn once across forks, reports bad lines, and stores nothing', async () => {
  const box = waymark();
  const session = claudeSession(box)
    .turn('First, about marmalade.', 'Noted.')
    .tool('Bash', { command: 'ls' }, 'tool output');
  const fork = claudeSession(box);
  copyFileSync(session.path, fork.path);
  box.append(fork.path, 'not json\n');
  fork.turn('Second.', 'Noted again.');

  const { conversations, warnings } = await box.data(['read', dirname(session.path)]);
  expect(conversations.flatMap(({ messages }) => messages.map(({ text }) => text))).toEqual([
    'First, about marmalade.',
    'Noted.',
    'Second.',
    'Noted again.',
  ]);
  expect(conversations[0]).toMatchObject({ source: 'claude-code', cwd: box.project, title: 'First, about marmalade.' });
  expect(warnings).toEqual([expect.stringMatching(/line 5\b/i)]);
  expect(filesHolding(box.home, 'marmalade')).toEqual([]);
});

test('a store file is whole by itself, holds no conversation text, and reads no user scope', async () => {
  const box = waymark();
  await box.data(['remember', 'mine', 'I like the Postgres database.', '--scope', 'user']);
  const input = plain([
    'We decided to use Postgres 16 for the database.',
    'Fine.',
    'What is for lunch, then?',
    'Marmalade sandwiches, I expect.',
  ]);
  const db = ['--db', 'memory/notes.db', '--project', 'any label'];
  expect(await box.data(['inject', '--query', 'Postgres', ...db])).toMatchObject({ block: '' });
  expect(readdirSync(box.project)).toEqual([]);
  expect(await box.data(['extract', '--input', '-', ...db], { input })).toMatchObject({ created: 1 });
  expect(filesHolding(box.root, 'sandwiches')).toEqual([]);

  copyFileSync(join(box.project, 'memory/notes.db'), join(box.project, 'alone.db'));
  expect((await box.data(['search', '--query', 'Postgres database', '--db', 'alone.db'])).hits).toMatchObject([
    { author: 'walker' },
  ]);
  expect(await box.data(['extract', '--input', '-', '--db', 'alone.db'], { input })).toMatchObject({ ingested: 0 });
  expect((await box.data(['project', 'list'])).projects).toEqual([]);
});
