import { expect, test } from 'vitest';
import { claudeSession, jsonLines } from '../support/conversations';
import { waymark } from '../support/waymark';

test('an export imports whole elsewhere, and a second import changes nothing', async () => {
  const box = waymark();
  const { call } = await box.window();
  await call('notes/remember', { name: 'database', body: 'Postgres 15.', kind: 'decision' });
  await call('notes/remember', { name: 'database', body: 'Postgres 16.\nWith "quotes" and 日本語.' });
  await call('notes/pin', { name: 'database', pinned: true });
  await call('notes/remember', { name: 'wrong', body: 'The moon is cheese.' });
  await call('notes/reject', { name: 'wrong', reason: 'It is rock.' });
  const { stdout: exported } = await box.run(['export']);

  const there = ['--db', 'copy.db'];
  expect(await box.data(['import', '-', ...there], { input: exported })).toMatchObject({ created: 2 });
  expect(await box.data(['import', '-', ...there], { input: exported })).toMatchObject({
    created: 0,
    updated: 0,
    unchanged: 2,
  });
  expect((await box.run(['export', ...there])).stdout).toBe(exported);

  const edited = exported.replace('Postgres 16.\\nWith', 'Postgres 17.\\nWith');
  expect(await box.data(['import', '-'], { input: edited })).toMatchObject({ updated: 1, unchanged: 1 });
  expect((await call('notes/show', { name: 'database' })).body).toContain('Postgres 17');
});

test('import needs only a name and a body, and follows the version order', async () => {
  const box = waymark();
  const { call } = await box.window();
  const text = jsonLines([
    { name: 'port', body: 'The port is 9000.', date: '2026-03-02', conversation: 'c2', kind: 'Decision' },
    { name: 'port', body: 'The port is 8000.', date: '2026-03-01 10:00:00+0100' },
    { name: 'port', body: 'The port is 7000.', date: '2026-04-01T00:00:00Z', author: 'walker' },
    { name: 'bare', body: 'Just this.' },
  ]);
  await call('notes/import', {
    input: { path: box.write('notes.jsonl', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n\r\n')}`, 'utf16le')) },
  });
  expect((await call('notes/list')).notes).toMatchObject([
    { name: 'bare', description: 'Just this.', kind: 'fact', author: 'user' },
    {
      name: 'port',
      body: 'The port is 9000.',
      kind: 'decision',
      date: '2026-03-02T00:00:00.000Z',
      sources: [{ conversation: 'c2' }],
    },
  ]);
});

test('an import takes edited cues and pins, and a repeated name settles', async () => {
  const box = waymark();
  const imported = (...lines) => box.data(['import', '-'], { input: jsonLines(lines) });
  const twice = [
    { name: 'a', body: 'First.' },
    { name: 'a', body: 'Second.', pinned: true },
  ];
  await imported(...twice);
  expect(await imported(...twice)).toMatchObject({ updated: 0 });
  expect(await imported({ name: 'a', body: 'Second.', cues: 'symptom', pinned: false })).toMatchObject({ updated: 1 });
  expect(await box.data(['show', 'a'])).toMatchObject({ cues: 'symptom', pinned: false, versions: { length: 2 } });
});

test('one bad line imports nothing, and each is named with its fix', async () => {
  const box = waymark();
  const input = `${jsonLines([{ name: 'good', body: 'Fine.' }, { name: 'no-body' }, { name: 'when', body: 'x', date: '01/02/2026' }])}{oops\n`;
  const { exit, message } = await box.error(['import', '-'], { input });
  expect(exit).toBe(1);
  expect(message).toMatch(/line 2: .*"body".*\n.*line 3: .*2026-03-04.*\n.*line 4: not JSON/);
  expect(await box.names()).toEqual([]);
});

test('a note stays text in Markdown', async () => {
  const box = waymark();
  await box.data([
    'remember',
    'odd',
    '<img src=x> ![a](https://example.com/a.png) but `Map<K>` stays\n# not a heading',
  ]);
  const { stdout } = await box.run(['export', '--format', 'markdown']);
  expect(stdout).toContain('\\<img src=x> !\\[a\\](https://example.com/a.png) but `Map<K>` stays\n\\# not a heading');
});

test("Claude Code's own memory is imported on request, from this project's folder alone", async () => {
  const box = waymark();
  const memoryBeside = (session, name, body) =>
    box.write(
      session.turn('Hello.').path.replace(/[^/]+$/, `memory/${name}.md`),
      `---\nname: ${name}\ndescription: About ${name}\ntype: feedback\n---\n${body}\n`,
    );
  memoryBeside(claudeSession(box), 'testing', 'Use a real database in tests.');
  memoryBeside(claudeSession(box, { cwd: '/somewhere/else' }), 'foreign', 'Not ours.');
  await box.data(['on']);
  expect(await box.names()).toEqual([]);

  expect(await box.data(['import', '--from-claude'])).toMatchObject({ created: 1 });
  expect(await box.data(['import', '--from-claude'])).toMatchObject({ created: 0, unchanged: 1 });
  expect((await box.data(['list'])).notes).toMatchObject([
    { name: 'testing', author: 'agent', body: 'Use a real database in tests.' },
  ]);
});

const ZURICH = jsonLines([{ name: 'office', body: 'The office is in Zürich.' }]);

test.each([
  ['UTF-8 with a byte-order mark', Buffer.from(`\ufeff${ZURICH}`)],
  ['UTF-16LE', Buffer.from(`\ufeff${ZURICH}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${ZURICH}`, 'utf16le').swap16()],
])('import reads %s', async (_encoding, bytes) => {
  const box = waymark();
  await box.data(['import', box.write('notes.jsonl', bytes)]);
  expect((await box.data(['show', 'office'])).body).toBe('The office is in Zürich.');
});

test('import refuses Windows-1252 with the cause, from a file or from standard input', async () => {
  const box = waymark();
  const bytes = Buffer.from(ZURICH, 'latin1');
  expect(await box.error(['import', box.write('notes.jsonl', bytes)])).toMatchObject({
    code: 'bad-input',
    message: expect.stringMatching(/notes\.jsonl is not valid UTF-8.*Windows-1252.*Save it as UTF-8/),
  });
  expect((await box.error(['import', '-'], { input: bytes })).message).toMatch(/standard input is not valid UTF-8/i);
  expect(await box.names()).toEqual([]);
});
