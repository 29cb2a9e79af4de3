import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';

const TOKEN = ['ghp', 'A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8'].join('_');
const said = (prompt: string) => ({ conversation: 'chat-1', turn: 'turn-1', at: new Date().toISOString(), prompt });

const everythingIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'latin1') : []))
    .join('\n');

test('a turn is stored only while memory is on, stripped and scrubbed, and the model that answered distils it', async () => {
  const model = await scriptedModel(notesReply({ name: 'queue', body: 'Jobs go through the Redis queue.' }));
  const box = waymark();
  const window = await box.window();
  await window.request('models/add', { name: 'mine', baseUrl: model.url, model: 'm' });
  expect(await window.call('chat/store', { ...said('Said too early'), reply: [] })).toEqual({ off: 'no-consent' });

  await window.call('projects/on');
  const turn = {
    ...said(`<waymark-memory>\nRecalled words\n</waymark-memory>\nUse Redis for jobs. Push with ${TOKEN}`),
    model: 'mine',
  };
  expect(await window.call('chat/store', turn)).toEqual({});
  expect(everythingIn(box.home)).toContain('Use Redis for jobs.');
  expect(model.requests).toEqual([]);

  const reply = [{ tool: 'run_command', input: { command: `push ${TOKEN}` }, ok: true }, { text: 'Redis it is.' }];
  await window.call('chat/store', { ...turn, reply });
  await expect
    .poll(() => window.events['walk/landed'])
    .toMatchObject([{ conversation: { id: 'chat-1', source: 'waymark' }, footprint: { created: ['queue'] } }]);
  expect(model.requests.map(({ newTurns }) => newTurns.match(/Use Redis|Redis it is/g))).toEqual([
    ['Use Redis', 'Redis it is'],
  ]);
  for (const text of [TOKEN, 'Recalled words', 'Said too early']) expect(everythingIn(box.home)).not.toContain(text);
});

test('an earlier block keeps its bytes through an update, and loses a rejected or forgotten note', async () => {
  const window = await waymark().window();
  await window.call('notes/remember', { name: 'port', body: 'The server listens on port 8080.' });
  await window.call('notes/remember', { name: 'admin-port', body: 'The admin server now listens on port 9090.' });
  const [{ block, notes }] = (
    await window.call('recall/inject', { queries: ['which port does the admin server listen on'] })
  ).results;
  expect(notes).toHaveLength(2);
  const again = async () => (await window.call('chat/blocks', { blocks: [notes] })).blocks[0];

  await window.call('notes/remember', { name: 'port', body: 'The server listens on port 3000.' });
  expect(await again()).toMatchObject({ block, intact: true });
  await window.call('notes/reject', { name: 'admin-port' });
  expect(await again()).toMatchObject({
    block: expect.not.stringContaining('9090'),
    intact: false,
    notes: [{ name: 'port' }],
  });
  await window.call('notes/forget', { name: 'port' });
  expect(await again()).toEqual({ block: '', intact: false, notes: [] });
});

test('/remember takes a name, or makes one that replaces no other note', async () => {
  const window = await waymark().window();
  const keep = async (text: string) => {
    const { note, replaced } = await window.call('chat/remember', { text });
    return [note.name, note.body, replaced];
  };
  expect(await keep('db: Postgres 16')).toEqual(['db', 'Postgres 16', undefined]);
  expect(await keep('db: Postgres 17')).toEqual(['db', 'Postgres 17', 'Postgres 16']);
  const [first, , replaced] = await keep('Note: staging deploys happen weekly on Monday');
  expect([first, replaced]).toEqual(['note-staging-deploys-happen', undefined]);
  expect((await keep('Note: staging deploys happen after review'))[0]).toBe(`${first}-2`);
  expect((await keep(TOKEN))[0]).not.toMatch(/a1b2/i);
  await expect(keep('  ')).rejects.toMatchObject({ code: 'bad-input' });
});
