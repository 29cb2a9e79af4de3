import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, plain } from '../support/conversations';
import { dictated, withModel } from '../support/distilling';
import { filesHolding } from '../support/files';
import { notesReply } from '../support/scripted-model';
import { waymark } from '../support/waymark';

test('every version of a carve is gone from the whole home when forget returns', async () => {
  const box = waymark();
  await box.data(['on']);
  await box.data(['remember', 'quokka-plan', 'The merger with Wombat closes in June.']);
  await box.data(['remember', 'quokka-plan', 'The merger with Numbat closes in July.']);
  await box.data(['remember', 'other', 'The build uses esbuild.']);
  expect(await box.data(['inject', '--query', 'When does the merger close?'])).toMatchObject({ outcome: 'found' });

  expect(await box.data(['forget', 'quokka-plan'])).toMatchObject({ conversations: [] });
  for (const word of ['quokka', 'wombat', 'numbat']) expect(filesHolding(box.home, word)).toEqual([]);
  expect((await box.data(['search', '--query', 'merger'])).hits).toEqual([]);
  await box.stop();
  expect(await box.names(['--all'])).toEqual(['other']);
  expect(await box.error(['undo', 'quokka-plan'])).toMatchObject({ code: 'not-found' });
});

test("a walked note leaves its siblings' cues and the title, and the conversation that holds it is named", async () => {
  const { box, call, extract } = await withModel();
  await extract(plain(['Wombat first. merger := We merge with Wombat in June. build := The build uses esbuild.']));
  await extract(plain(['Unrelated talk about lunch.']));
  const { conversations } = await call('notes/forget', { name: 'merger' });

  expect(conversations).toMatchObject([{ id: 'talk-1', path: join(box.root, 'talk-1.jsonl') }]);
  expect(filesHolding(box.home, 'wombat').map((path) => join(box.home, path))).toEqual([conversations[0].copy]);
  expect((await call('notes/show', { name: 'build' })).cues).toContain('esbuild');
});

test('no later walk, redo or import brings it back, under its name or another', async () => {
  const { box, model, call, extract, bodies } = await withModel();
  await extract(plain(['merger := We merge with Wombat in June.']));
  const exported = box.write('export.jsonl', (await box.run(['export'])).stdout);
  await call('notes/forget', { name: 'merger' });

  await extract(plain(['Again. merger := Something else entirely. deal := We merge with Wombat in June.']));
  expect(await box.data(['import', exported])).toMatchObject({ created: 0, forgotten: 1 });
  const reworded = { name: 'acquisition', body: 'The company will merge with Wombat in June.' };
  model.script((request) =>
    request.newTurns.includes('Again')
      ? notesReply()
      : notesReply(reworded, { name: 'fresh', body: 'Releases are monthly.' }),
  );
  await box.data(['ingest', '--redo']);
  expect(await bodies()).toEqual({ fresh: 'Releases are monthly.' });
  expect((await call('notes/show', { name: 'fresh' })).cues).not.toContain('Wombat');

  model.script(dictated);
  await call('notes/remember', { name: 'merger', body: 'The person may always write it again.' });
  expect(Object.keys(await bodies())).toEqual(['fresh', 'merger']);
});

test('withdrawn versions are erased too, so that undoing a run cannot bring the text back', async () => {
  const { box, model, call, extract, bodies } = await withModel();
  await extract(plain(['merger := We merge with Wombat in June. other := Numbats eat termites.']));
  model.script(notesReply({ name: 'deal', body: 'We merge with Wombat in June.' }));
  await box.data(['ingest', '--redo']);
  for (const name of ['deal', 'other']) await call('notes/forget', { name });
  await box.data(['run', 'undo']);
  expect(await bodies()).toEqual({});
  for (const word of ['wombat', 'termites'])
    expect(filesHolding(box.home, word)).toEqual([expect.stringContaining('conversations')]);
});

test("its words leave any note's cues, and a note that repeats it is named", async () => {
  const box = waymark();
  const secret = 'The merger codename is Vorpalsnick.';
  const input = jsonLines([
    { name: 'secret', body: secret },
    { name: 'cued', body: 'Lunch is at noon.', cues: `canteen ${secret}` },
    { name: 'echo', body: 'See the description.', description: secret },
  ]);
  await box.data(['import', '-'], { input });
  expect(await box.data(['forget', 'secret'])).toMatchObject({ notes: ['echo'] });
  expect((await box.data(['show', 'cued'])).cues).toBe('canteen The is');
});

test('a like note from another conversation with the same short message ids is still filed', async () => {
  const { call, extract } = await withModel();
  const saying = (content) => extract(jsonLines([{ id: '1', role: 'user', content }]));
  await saying('rotation := The staging database password rotates every Monday.');
  await call('notes/forget', { name: 'rotation' });
  expect(await saying('rebuild := The staging database is rebuilt every Monday night.')).toMatchObject({ created: 1 });
});
