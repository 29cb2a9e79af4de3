import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dataPath } from '../support/data';
import { waymark } from '../support/waymark';

const foldersIn = (...parts) =>
  readdirSync(dataPath('transcripts', ...parts), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? entry.name : [],
  );
const folders = foldersIn().flatMap((agent) => foldersIn(agent).map((folder) => `${agent}/${folder}`));

test.each(folders)('%s ingests, and a second ingest does nothing', async (folder) => {
  const box = waymark();
  const path = dataPath('transcripts', folder);
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  const { conversations, warnings } = await box.data(['read', path]);
  expect(warnings).toEqual([]);

  const first = await box.data(['ingest', path]);
  expect(first).toMatchObject({ failed: 0, owed: 0 });
  expect(first.ingested).toBeGreaterThanOrEqual(conversations.length);
  const notes = await box.data(['export']);
  expect(await box.data(['ingest', path])).toMatchObject({ ingested: 0, created: 0, updated: 0, owed: 0 });
  expect(await box.data(['export'])).toEqual(notes);
});

test('a question about a real project recalls how its tests are run, and small talk recalls nothing', async () => {
  const box = waymark();
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['ingest', dataPath('talks/context-evaluator')]);
  expect((await box.data(['inject', '--query', 'How do I run the tests?'])).notes).toContainEqual(
    expect.objectContaining({ name: 'test-command' }),
  );
  expect((await box.data(['inject', '--query', 'Good morning!'])).notes).toEqual([]);
});
