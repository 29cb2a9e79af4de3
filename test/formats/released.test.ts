import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { waymark } from '../support/waymark';

/** Each folder is a home as a release wrote it, with the notes that it exported then. They are never regenerated. */
const FIXTURES = 'test/formats/fixtures';

test.each(readdirSync(FIXTURES))('a home of format %s opens whole', async (format) => {
  const box = waymark();
  cpSync(join(FIXTURES, format, 'home'), box.home, { recursive: true });
  const data = (...args) => box.data([...args, '--project', 'ledger-api']);
  const exported = readFileSync(join(FIXTURES, format, 'notes.jsonl'), 'utf8')
    .trim()
    .split('\n');

  // The upgrade archives what the built-in extractor would no longer file.
  await data('gc', '--undo');
  const episodes = async () => (await data('list', '--kind', 'episode')).notes.map(({ body }) => body).join();
  await expect.poll(episodes).toMatch(/Sydney see invoices[^]*compared UTC calendar days/);
  expect((await data('export')).notes.filter(({ kind }) => kind !== 'episode')).toMatchObject(
    exported.map((line) => JSON.parse(line)),
  );
  expect(await box.names(['--scope', 'user'])).toEqual(['commit-style']);
  expect(await data('status')).toMatchObject({
    on: true,
    conversations: 4,
    owed: 1,
    seats: { primary: 'builtin' },
    run: { status: 'done' },
    attention: [],
  });
  expect((await data('config', 'get', 'walk.every')).value).toBe(3);
  expect((await data('usage')).models).toMatchObject([{ model: 'local', calls: 1 }]);
  expect((await data('model', 'list')).models).toMatchObject([{ name: 'local', prices: { input: 1, output: 5 } }]);
  expect((await data('recalls')).recalls).toMatchObject([{ query: 'When do releases go out?' }]);
  expect((await data('history', 'search', '"first day"')).conversations).toMatchObject([{ title: 'The first day' }]);
  expect((await data('history', 'list')).conversations.map(({ title }) => title)).toEqual([
    'Hi, hope you had a good weekend. We…',
    'Bug from support: customers in Sydney…',
    "Customers who pay late aren't charged…",
    'The first day',
  ]);
  expect((await data('history', 'search', 'ten days of grace')).conversations).toHaveLength(1);
  expect((await data('instructions', 'list')).instructions).toMatchObject([{ text: 'Answer in British English.' }]);

  const forgotten = JSON.stringify({ name: 'mistake', body: 'The staging host is called marmalade.' });
  expect(await box.data(['import', '-', '--project', 'ledger-api'], { input: forgotten })).toMatchObject({
    forgotten: 1,
  });
  const another = JSON.stringify({ name: 'mistake', body: 'Staging moved to a host in Oslo.' });
  expect(await box.data(['import', '-', '--project', 'ledger-api'], { input: another })).toMatchObject({ created: 1 });
  expect(await data('undo', 'releases')).toMatchObject({ change: 'pin', pinned: false });
  expect(await data('ingest')).toMatchObject({ ingested: 1, failed: 0, owed: 0 });
  expect(await data('ingest', resolve('examples/history'))).toMatchObject({ ingested: 0 });
});
