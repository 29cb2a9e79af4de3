import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeTurns } from '../../sidecar/wording/turn-agents';
import { hooked } from '../clients/hooks-support';
import { gatewayFixture, user } from '../gateway/fixture';
import { claudeSession, plain } from '../support/conversations';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';

const CENTS = 'We decided to store prices as integer cents, never as floats.';
const titles = ({ conversations }) => conversations.map(({ title }) => title);

/** A project that is on, whose distiller files a note for each "note NAME: BODY" in the new turns. */
async function distilled(answer = undefined) {
  const notesIn = ({ newTurns }) =>
    notesReply(...[...newTurns.matchAll(/note ([\w-]+): (.*)/g)].map(([, name, body]) => ({ name, body })));
  const model = await scriptedModel(answer ?? notesIn);
  const box = waymark();
  await box.data(['on']);
  const { call, request } = await box.window();
  await request('models/add', { name: 'mine', baseUrl: model.url, model: 'm' });
  await call('models/seat', { seat: 'primary', name: 'mine' });
  return { box, call, model, sleep: (conversation) => call('walk/sleep', { conversation }) };
}

test('a conversation shows what was recalled for each prompt, what each turn filed and touched, and the notes at that turn', async () => {
  const { box, call, fire } = await hooked({ seat: 'none' });
  await call('notes/remember', { name: 'refunds', body: 'Refund amounts are rounded half-even in the ledger export.' });
  const session = claudeSession(box).prompt(CENTS);
  session.tool('Read', { file_path: join(box.project, 'a.ts') }).tool('Edit', { file_path: join(box.project, 'b.ts') });
  await fire('Stop', session.reply('Done.'));
  const show = async () => (await call('history/show', { conversation: session.id })).conversation;
  await expect.poll(show).toMatchObject({ owed: true, notices: [{ code: 'no-seat', standing: true }] });
  await call('models/seat', { seat: 'primary', name: 'builtin' });
  await call('walk/sleep');
  const prompt = 'How are refund amounts rounded in the ledger export?';
  await fire('UserPromptSubmit', session, { prompt });
  session.turn(prompt, 'Half-even.').turn('Thanks');

  const { turns, notices } = await show();
  const [filed] = turns[0].chips[0].footprint.created;
  expect(turns[0].files).toEqual([
    { path: 'a.ts', wrote: false },
    { path: 'b.ts', wrote: true },
  ]);
  expect(turns.map(({ chips }) => chips.length)).toEqual([1, 0, 0]);
  expect(turns.map(({ recalls }) => recalls.flatMap(({ notes }) => notes.map(({ name }) => name)))).toEqual([
    [],
    ['refunds'],
    [],
  ]);
  expect(notices).toMatchObject([{ standing: false }]);
  const { stdout } = await box.run(['history', 'show', session.id.slice(0, 8)]);
  expect(stdout).toMatch(/Turn 1[^]*\[Edit\] b\.ts[^]*Filed: 1 new[^]*Turn 2.*\nRecalled: refunds\nYou:/);

  await call('notes/remember', { name: 'later', body: 'Said after it all.' });
  const stood = async (turn) =>
    (await call('history/memory', { conversation: session.id, turn })).notes.map(({ name, change }) => [name, change]);
  expect(await stood(1)).toEqual([
    [filed, 'new'],
    ['refunds', undefined],
  ]);
  expect(await stood(3)).toEqual([
    [filed, undefined],
    ['refunds', undefined],
  ]);
  await expect(stood(4)).rejects.toThrow('It has 3 turns');
});

test('search finds parts of words, phrases, commands and titles, and a title outlives new turns and a lost index', async () => {
  const box = waymark();
  const first = claudeSession(box, { date: '2026-01-01' }).turn(
    'Why does the Cafe\u0301 page say "no\nrows"?',
    '订单表很大',
  );
  claudeSession(box, { date: '2026-02-01' }).prompt('The rows are slow').tool('Bash', { command: 'dir C:\\tmp (x86)' });
  await box.data(['on']);
  await box.data(['history', 'rename', first.id, 'Empty\n', 'menu']);
  const { call } = await box.window();
  const found = async (query) => titles(await call('history/search', { query }));

  expect(await found('ROW')).toEqual(['The rows are slow', 'Empty menu']);
  for (const query of ['café', '"no rows"', '单表', 'menu page']) expect(await found(query)).toEqual(['Empty menu']);
  expect(await found('C:\\tmp (x86')).toEqual(['The rows are slow']);
  for (const query of ['"rows no"', 'menu slow', 'assistant', '.*', '""']) expect(await found(query)).toEqual([]);
  expect(await box.data(['history', 'search', '--query', 'rows', '--limit', '1'])).toMatchObject({
    conversations: [{ source: 'claude-code', excerpt: 'The rows are slow' }],
    more: true,
  });
  await expect(call('history/rename', { conversation: first.id, title: ' ' })).rejects.toThrow('Give a title');

  const { revision } = await call('history/watch');
  await call('notes/remember', { name: 'port', body: 'The server listens on port 8080.' });
  expect(await call('history/watch', { known: revision })).toEqual({ revision });
  first.turn('And now?');
  await call('history/list');
  expect(titles(await call('history/watch', { known: revision }))).toContain('Empty menu');

  await call('config/set', { name: 'recall.budgetBytes', value: 1234 });
  await box.stop();
  const { id } = (await box.data(['status'])).project;
  await box.stop();
  writeFileSync(join(box.home, 'projects', id, 'store.sqlite.d', 'index'), 'damaged');
  expect((await box.data(['search', '--query', 'port'])).hits).toHaveLength(1);
  expect(titles(await box.data(['history', 'search', 'And now']))).toEqual(['Empty menu']);
  expect((await box.run(['config', 'get', 'recall.budgetBytes'])).stdout).toContain('1234');
});

test('a copy and a continued conversation pay only for their new turns', async () => {
  const { box, call, model, sleep } = await distilled();
  const session = claudeSession(box).prompt('note db: Postgres 16').tool('Bash', { command: 'psql -V' }).reply('OK');
  session.turn('Second question', 'Second answer');
  await sleep(session.id);
  const [copy] = (await box.data(['history', 'clone', session.id, '--turn', '1'])).conversations;
  expect(copy).toMatchObject({ title: 'note db: Postgres 16 (copy)', source: 'waymark', owed: false });
  const context = await call('history/context', { conversation: copy.id });
  expect(context.turns).toEqual([
    { agent: 'claude-code', prompt: 'note db: Postgres 16', reply: '[Used Bash: psql -V]\n\nOK' },
  ]);
  expect(context.lastSaid).toEqual({ prompt: 'note db: Postgres 16', reply: 'OK' });

  for (const { id, key } of [copy, { id: session.id, key: `claude-code:${session.id}` }]) {
    const turn = { conversation: id, continues: key, turn: 't', at: new Date().toISOString(), prompt: `On in ${id}` };
    await call('chat/store', { ...turn, reply: [{ text: 'Surely.' }] });
    await sleep(id);
    expect(model.requests.at(-1).newTurns.match(/Postgres|Second|On in/g)).toEqual(['On in']);
  }
  expect(model.requests).toHaveLength(3);
  expect((await call('history/context', { conversation: copy.id, through: context.through })).turns).toHaveLength(1);

  session.turn('Back in the agent');
  const { conversation } = await call('history/show', { conversation: session.id });
  expect(conversation).toMatchObject({ source: 'claude-code', path: session.path });
  expect(conversation.turns.map(({ messages }) => messages[0].text.slice(0, 4))).toEqual([
    'note',
    'Seco',
    'On i',
    'Back',
  ]);
  expect(describeTurns(conversation.turns)).toBe('3 turns from Claude Code and 1 from @waymark');

  await call('history/private', { conversation: session.id, private: true });
  await expect(call('history/clone', { conversation: session.id })).rejects.toThrow('private');
  expect((await call('history/context', { conversation: copy.id })).turns).toMatchObject([{ reply: 'Surely.' }]);
  await call('history/delete', { conversation: session.id });
  expect((await call('history/list')).conversations).toMatchObject([{ id: copy.id, private: true }]);
  const { turns } = (await call('history/show', { conversation: copy.id })).conversation;
  expect(turns.map(({ agent }) => agent)).toEqual(['claude-code', 'waymark']);
});

test('deleting erases our copy, its recalls and the notes from it alone, and no resume or ingest brings it back', async () => {
  const { box, call, sleep } = await distilled();
  const doomed = claudeSession(box).turn(
    'Zanzibar, plans!\nnote only: Quokka facts\nnote both: Alpha\nnote edited: Beta',
  );
  await sleep(doomed.id);
  await sleep(claudeSession(box).turn('Other\nnote both: Gamma').id);
  await call('notes/remember', { name: 'edited', body: 'Delta' });
  const recall = () =>
    call('recall/prompt', {
      conversation: { source: 'claude-code', id: doomed.id },
      prompt: 'Zanzibar?',
      deadlineMs: 6e4,
    });
  await recall();
  const before = readFileSync(doomed.path);

  expect(await box.data(['history', 'delete', doomed.id, '--forget-notes'])).toMatchObject({
    conversations: [{ id: doomed.id }],
    notes: ['only'],
    forgotten: true,
  });
  expect(readFileSync(doomed.path)).toEqual(before);
  expect(await box.names()).toEqual(['both', 'edited']);
  expect((await call('recall/log')).recalls).toEqual([]);

  doomed.turn('Zanzibar again');
  await recall();
  const resumed = claudeSession(box);
  box.write(resumed.path, before.toString().replaceAll(doomed.id, resumed.id));
  resumed.turn('Only this is new');
  expect(await box.error(['extract', '--input', doomed.path])).toMatchObject({ code: 'forbidden' });
  expect(await box.data(['ingest', doomed.path])).toMatchObject({ ingested: 0, calls: 0 });
  expect(titles(await call('history/list'))).toEqual(['Only this is new', 'Other note both: Gamma']);
  await box.stop();
  for (const words of ['Zanzibar, plans!', 'Zanzibar again', 'Zanzibar?', 'Quokka facts'])
    expect(filesHolding(box.home, words)).toEqual([]);
});

test('marking a conversation private takes its prompts out of the recall log, and so does a fork that becomes private', async () => {
  const { box, call } = await distilled();
  const [secret, fork, open] = [claudeSession(box).turn('Payroll'), claudeSession(box), claudeSession(box).turn('Hi')];
  box.write(fork.path, readFileSync(secret.path, 'utf8').replaceAll(secret.id, fork.id));
  fork.turn('Go on');
  for (const [prompt, { id }] of Object.entries({ Wombat: secret, Numbat: fork, Bilby: open }))
    await call('recall/prompt', { conversation: { source: 'claude-code', id }, prompt, deadlineMs: 6e4 });
  const queries = async () => (await call('recall/log')).recalls.map(({ query }) => query);

  await box.data(['history', 'private', open.id, '--undo']);
  await box.data(['history', 'private', secret.id]);
  expect(await queries()).toEqual(['Bilby', 'Numbat']);
  expect(filesHolding(box.home, 'Wombat')).toEqual([]);
  await box.data(['history', 'delete', secret.id]);
  expect(await queries()).toEqual(['Bilby']);
});

test("a deleted conversation does not come back through the gateway, and the gateway's recalls for it go too", async () => {
  const { ask, box, call } = await gatewayFixture();
  const session = claudeSession(box).turn('Zanzibar');
  await call('walk/extract', { input: { path: session.path } });
  const say = (id, text) => ask('chat', [user(text)], { headers: { 'x-waymark-conversation': id } });
  await call('recall/prompt', { conversation: { source: 'gateway', id: session.id }, prompt: 'Zanzibar' });
  await call('history/delete', { conversation: session.id });
  await say(session.id, 'Zanzibar again');
  await say('other', 'Something else');
  await expect.poll(async () => titles(await call('history/list'))).toEqual(['Something else']);
  await box.stop();
  expect(filesHolding(box.home, 'Zanzibar')).toEqual([]);
});

test('a deleted plain transcript is not imported again, and others of the same name get their own keys', async () => {
  const box = waymark();
  const { call } = await box.window();
  const path = join(box.root, 'chat.jsonl');
  const extract = (...texts) => call('walk/extract', { input: { path: box.write(path, plain(texts)) } });
  await extract('Hello', 'One');
  await extract('Hello', 'Two');
  const { conversations } = await call('history/list');
  const first = conversations.find(({ key }) => !key.includes('\n'));
  const { id } = (await call('sidecar/status')).project;
  const folder = join(box.home, 'projects', id, 'conversations');
  const files = readdirSync(folder).map((name) => [join(folder, name), readFileSync(join(folder, name))]);
  await call('history/delete', { conversation: first.key });

  await expect(extract('Hello', 'One', 'Grown')).rejects.toThrow('was deleted');
  await extract('Hello', 'Three');
  const keys = (await call('history/list')).conversations.map(({ key }) => key);
  expect(new Set([...keys, first.key]).size).toBe(3);

  // As a crash between the commit and the removal of the text would leave it.
  const [left, bytes] = files.find(([file]) => !existsSync(file));
  await box.stop();
  writeFileSync(left, bytes);
  await box.data(['remember', 'a', 'b']);
  expect(existsSync(left)).toBe(false);
});

test('a conversation that is deleted in mid-walk files nothing, and is not sent again', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { box, call, model, sleep } = await distilled(() => held.then(() => notesReply({ name: 'a', body: 'b' })));
  const session = claudeSession(box, { date: '2026-01-01' }).turn(CENTS);
  const walking = sleep(session.id);
  await expect.poll(() => model.requests).toHaveLength(1);
  await call('history/delete', { conversation: session.id });
  release();
  await walking;
  expect(model.requests).toHaveLength(1);
  expect((await call('notes/list')).notes).toEqual([]);
});

test("a note that outlives its conversation keeps none of the conversation's other words", async () => {
  const box = waymark();
  const session = claudeSession(box, { date: '2026-01-05' });
  session.turn('The Quokka layoffs are secret. From now on, always log errors as JSON.', 'Understood.');
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['ingest']);
  const [name] = await box.names();
  expect((await box.data(['show', name])).cues).toMatch(/quokka/i);
  await box.data(['history', 'delete', session.id, '--keep-notes']);
  expect(await box.names()).toContain(name);
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
});
