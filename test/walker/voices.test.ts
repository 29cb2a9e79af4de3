import { expect, test } from 'vitest';
import { withModel } from '../support/distilling';
import { claude, jsonLines } from '../transcripts/fixtures';

const HOST = { entrypoint: 'sdk-ts' };
const opening = [
  claude(1, 'user', 'Speed up the exporter. Never load a whole table.', HOST),
  claude(2, 'assistant', 'It streams now.', HOST),
];

test("a program's turn is stored and costs no call, even when its reply grows later", async () => {
  const { box, model, call } = await withModel();
  const path = box.write('talk.jsonl', jsonLines(opening));
  expect(await call('walk/extract', { input: { path } })).toMatchObject({ calls: 0 });
  box.append(path, jsonLines([claude(3, 'assistant', 'And it is tested.', HOST)]));
  expect(await call('walk/extract', { input: { path } })).toMatchObject({ calls: 0 });
  expect(model.requests).toEqual([]);
  expect((await box.run(['history', 'show', 'one'])).stdout).toMatch(/A program:\s+Speed up[^]*It streams now/);
});

test("a lone prompt that turns out to be a person's is walked after all", async () => {
  const { box, model, call } = await withModel();
  const path = box.write('talk.jsonl', jsonLines(opening));
  await call('walk/extract', { input: { path } });
  box.append(path, jsonLines([claude(3, 'user', 'Now the importer.', HOST), claude(4, 'assistant', 'Done.', HOST)]));
  await call('walk/extract', { input: { path } });
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].newTurns).toMatch(/<person>Speed up the exporter[^]*It streams now[^]*Now the importer/);
});

test("an agent's search says whose words it found, and skips a host's wrapper", async () => {
  const { box, call } = await withModel();
  const prompt =
    '<host_notes>\nUse the walrus panel.\n</host_notes>\nIs this right?\n```\nAlways feed the walrus.\n```';
  const records = [
    claude(1, 'user', prompt),
    claude(2, 'assistant', [
      { type: 'tool_use', id: 'c', name: 'ExitPlanMode', input: { plan: 'Retire the walrus.' } },
    ]),
    claude(3, 'user', [{ type: 'tool_result', tool_use_id: 'c', content: 'User has approved your plan.' }]),
  ];
  await call('walk/extract', { input: { path: box.write('talk.jsonl', jsonLines(records)) } });
  const { passages } = await call('tools/searchConversations', { cwd: box.project, query: 'walrus' });
  expect(passages.map(({ voice, text }) => `${voice}: ${text}`).sort()).toEqual([
    'approved: Retire the walrus.',
    'pasted: ```\nAlways feed the walrus.\n```',
  ]);
  expect((await call('history/search', { query: 'panel' })).conversations).toEqual([]);
});

test.each([
  ['in mid-conversation', [claude(4, 'assistant', 'Done.')]],
  ['at its end', []],
])('a plan that an earlier reader missed %s takes its place, and is not owed', async (_, rest) => {
  const { box, model, call } = await withModel();
  const talk = (toolUseResult: object) => [
    claude(1, 'user', 'Plan it.'),
    claude(2, 'assistant', [{ type: 'tool_use', id: 'c', name: 'ExitPlanMode' }]),
    claude(3, 'user', [{ type: 'tool_result', tool_use_id: 'c' }], { toolUseResult }),
    ...rest,
  ];
  const extract = (records: object[]) =>
    call('walk/extract', { input: { path: box.write('talk.jsonl', jsonLines(records)) } });
  await extract(talk({}));
  const path = box.write('talk.jsonl', jsonLines(talk({ plan: 'Retry twice.' })));
  expect((await box.run(['ingest', path, '--dry-run'])).stdout).toMatch(/nothing/i);
  expect(await extract(talk({ plan: 'Retry twice.' }))).toMatchObject({ calls: 0 });
  await extract([...talk({ plan: 'Retry twice.' }), claude(5, 'user', 'Next.'), claude(6, 'assistant', 'Fine.')]);
  expect(model.requests.map(({ newTurns }) => newTurns.includes('Retry twice'))).toEqual([false, false]);
  const { stdout } = await box.run(['history', 'show', 'one']);
  expect(stdout).toMatch(new RegExp(`Plan it[^]*Retry twice[^]*${rest.length > 0 ? 'Done' : ''}[^]*Next`));
});
