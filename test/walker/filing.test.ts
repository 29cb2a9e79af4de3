import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claudeSession, plain } from '../support/conversations';
import { dictated, PRICES, withModel } from '../support/distilling';
import { notesReply } from '../support/scripted-model';

test('a call carries the unmarked turns, background and related notes, and nothing unmarked makes no call', async () => {
  const { box, model, call } = await withModel();
  await call('notes/remember', { name: 'cache-store', body: 'The session cache is Redis.' });
  await call('notes/remember', { name: 'logo', body: 'The logo is green.' });
  const extract = (path) => call('walk/extract', { input: { path } });
  const path = box.write('talk.jsonl', plain(['The first question.', 'The first answer.']));
  await extract(path);
  box.append(path, plain(['Should the session cache expire? ttl := Sessions last a day.', 'Yes.']));

  expect(await extract(path)).toMatchObject({
    ingested: 1,
    created: 1,
    calls: 1,
    usd: 0.0002,
    tokens: { input: 100, output: 20, thinking: 0 },
  });
  const [first, second] = model.requests;
  expect(second.newTurns).toContain('session cache expire');
  expect(second.newTurns).not.toContain('first question');
  expect(second.user).toContain('first question');
  expect(second.user).toContain('The session cache is Redis.');
  expect(second.user).toContain('<other_notes>\nlogo\n');
  expect(second.user).not.toContain('green');
  expect(second.system).toBe(first.system);

  copyFileSync(path, join(box.root, 'copy.jsonl'));
  for (const again of [path, join(box.root, 'copy.jsonl')])
    expect(await extract(again)).toMatchObject({ ingested: 0, calls: 0 });
  expect(model.requests).toHaveLength(2);
});

test('conversations that share a file name or an opening message stay apart', async () => {
  const { box, model, call } = await withModel();
  for (const [index, reply] of ['About apples.', 'About pears.'].entries()) {
    await box.data(['extract', '--input', '-'], { input: plain(['Begin.', reply]) });
    await box.data(['extract', '--input', box.write('same.jsonl', plain([`Talk ${index}.`, reply]))]);
  }
  await box.data(['extract', '--input', '-'], { input: plain(['Begin.', 'About pears.', 'Go on.']) });
  expect(model.requests.slice(2).map(({ user }) => user.match(/apples|pears/g))).toEqual([
    ['pears'],
    ['pears'],
    ['pears'],
  ]);
  expect((await call('history/list')).conversations).toHaveLength(4);
});

test('a note has the date and the messages of the turns that it cites, and background yields none', async () => {
  const { box, model, call } = await withModel({ steps: [notesReply()] });
  const texts = ['Checkout hangs at midnight.', 'I see.', 'Second.', 'Yes.', 'Third.', 'Yes.'];
  const path = box.write('talk.jsonl', plain(texts.slice(0, 2), '2026-03-04T10:00:00Z'));
  await call('walk/extract', { input: { path } });
  box.write(path, plain(texts, '2026-03-04T10:00:00Z'));
  model.script(
    notesReply(
      { name: 'old', body: 'From background.', turns: [1] },
      { name: 'cited', body: 'One.', turns: [1, 2] },
      { name: 'all', body: 'Both.' },
    ),
  );
  await call('walk/extract', { input: { path } });

  const [all, cited, ...others] = (await call('notes/list')).notes;
  expect(others).toEqual([]);
  expect(cited).toMatchObject({
    author: 'walker',
    date: '2026-03-04T10:03:00.000Z',
    sources: [{ conversation: 'talk', path }],
  });
  expect([cited.sources[0].messages.length, all.sources[0].messages.length]).toEqual([2, 4]);
  expect((await call('recall/search', { queries: ['checkout hangs'] })).results[0].hits).toHaveLength(2);
});

describe('updates', () => {
  const said = { january: 'db := Postgres 14.', february: 'db := Postgres 15.', march: 'db := Postgres 16.' };
  const talk = (month) => plain([said[month]], `2026-0${Object.keys(said).indexOf(month) + 1}-01T00:00:00Z`);

  test.each([
    [['january', 'february', 'march'], 2],
    [['march', 'january', 'february'], 0],
    [['february', 'march', 'january'], 1],
  ])('filed as %s, the latest word stands and undo goes to the one before it', async (months, updates) => {
    const { extract, bodies, call } = await withModel();
    let updated = 0;
    for (const month of months) updated += (await extract(talk(month))).updated;
    expect([await bodies(), updated]).toEqual([{ db: 'Postgres 16.' }, updates]);
    expect((await call('notes/undo', { name: 'db' })).body).toBe('Postgres 15.');
  });

  test('saying it again leaves no footprint, yet outdates what was said between', async () => {
    const { extract, bodies, window } = await withModel();
    await extract(talk('january'));
    expect(await extract(plain(['Still: db := Postgres 14.'], '2026-03-01T00:00:00Z'))).toMatchObject({
      ingested: 1,
      created: 0,
      updated: 0,
    });
    await extract(talk('february'));
    expect(await bodies()).toEqual({ db: 'Postgres 14.' });
    expect(window.events['walk/landed']).toHaveLength(1);
  });

  test('a turn dated in the future counts as said when it was read, so a later one outranks it', async () => {
    const { extract, bodies, call } = await withModel();
    await extract(plain([said.january, 'Yes.'], '2150-01-01T00:00:00Z'));
    const [{ date }] = (await call('history/list')).conversations;
    expect(Date.parse(date)).toBeLessThanOrEqual(Date.now());
    await extract(plain([said.february], new Date().toISOString()));
    expect(await bodies()).toEqual({ db: 'Postgres 15.' });
  });

  test('only a later turn retires a note, and that can be undone', async () => {
    const { extract, bodies, model, call } = await withModel();
    await extract(talk('february'));
    model.script(JSON.stringify({ notes: [], retire: ['db', 'unknown'] }));
    expect(await extract(talk('january'))).toMatchObject({ updated: 0 });
    expect(await extract(talk('march'))).toMatchObject({ updated: 1 });
    expect(await bodies()).toEqual({});
    await call('notes/undo', { name: 'db' });
    expect(await bodies()).toEqual({ db: 'Postgres 15.' });
  });
});

describe('carves', () => {
  async function carved() {
    const setup = await withModel();
    await setup.call('notes/remember', { name: 'db', body: 'The database is Postgres 15.' });
    const block = async () =>
      (await setup.call('recall/inject', { queries: ['Which Postgres database?'] })).results[0].block;
    return { ...setup, block, attention: async () => (await setup.call('sidecar/status')).attention };
  }

  test('a conflicting version is kept as a suggestion, and disputes the carve until it is accepted', async () => {
    const { extract, call, block, attention } = await carved();
    expect(await extract(plain(['db := The database is Postgres 16.']))).toMatchObject({
      protected: 1,
      updated: 0,
      footprint: { protected: ['db'] },
    });
    expect(await block()).toMatch(/disputed.*Postgres 15/);
    expect(await attention()).toMatchObject([{ code: 'disputed' }]);

    expect(await call('notes/accept', { name: 'db' })).toMatchObject({
      body: 'The database is Postgres 16.',
      author: 'user',
      disputed: false,
    });
    expect([await block(), await attention()]).toEqual([expect.not.stringContaining('disputed'), []]);
  });

  test('what was said before a carve does not dispute it, and hides no later dispute', async () => {
    const { extract, call, model, attention } = await carved();
    const shown = () => call('notes/show', { name: 'db' });
    await extract(plain(['db := The database is Postgres 12.'], '2020-01-01T00:00:00Z'));
    expect(await shown()).toMatchObject({ suggestion: expect.any(String), disputed: false });
    model.script(JSON.stringify({ notes: [], retire: ['db'] }));
    await extract(plain(['We have no database now.'], '2020-02-01T00:00:00Z'));
    expect(await attention()).toEqual([]);

    model.script(dictated);
    await extract(plain(['db := The database is Postgres 16.']));
    await extract(plain(['db := The database is Postgres 13.'], '2020-03-01T00:00:00Z'));
    expect(await shown()).toMatchObject({ disputed: true });
  });

  test('added detail is a suggestion and no dispute', async () => {
    const { extract, call, attention } = await carved();
    expect(await extract(plain(['db := The database is Postgres 15 with PostGIS.']))).toMatchObject({ protected: 1 });
    expect(await call('notes/show', { name: 'db' })).toMatchObject({ suggestion: expect.any(String), disputed: false });
    expect(await attention()).toEqual([]);
  });

  test('a rejected note does not return under a new name', async () => {
    const { extract, call, bodies } = await carved();
    await call('notes/reject', { name: 'db' });
    await extract(plain(['engine := The database is Postgres 15. store := Our database is Postgres 15, still.']));
    expect(await bodies()).toEqual({});
  });

  test('a carve is never retired, and dismissing ends the dispute', async () => {
    const { extract, call, model } = await carved();
    model.script(JSON.stringify({ notes: [], retire: ['db'] }));
    expect(await extract(plain(['We have no database now.']))).toMatchObject({ protected: 1 });
    expect(await call('notes/show', { name: 'db' })).toMatchObject({ state: 'active', disputed: true });
    expect(await call('notes/dismiss', { name: 'db' })).toMatchObject({
      body: 'The database is Postgres 15.',
      disputed: false,
    });
  });
});

test('a tool is shown only while its switch is on, and a deliberate message always', async () => {
  const { box, model, call } = await withModel();
  const walked = async () => {
    const session = claudeSession(box)
      .prompt('Go on.')
      .tool('Bash', { command: `make deploy ${'x '.repeat(3000)}` }, 'SECRET OUTPUT');
    session
      .tool('Edit', { file_path: '/src/hidden.ts' })
      .tool('SendMessage', { to: 'reviewer', message: 'The schema is frozen.' })
      .reply('Done.');
    await call('walk/sleep', { conversation: session.id });
    return model.requests.at(-1).user;
  };
  const off = await walked();
  expect(off).toContain('The schema is frozen.');
  expect(off).not.toMatch(/make deploy|hidden\.ts|SECRET OUTPUT/);

  await call('config/set', { name: 'walk.tools', value: 'Bash' });
  const on = await walked();
  expect(on).toContain('make deploy');
  expect(on).not.toMatch(/hidden\.ts|SECRET OUTPUT/);
  expect(on.length - off.length).toBeLessThan(2100);
});

describe('long conversations', () => {
  const turns = Array.from({ length: 12 }, (_, index) => [
    `note-${index} := Fact ${index}. ${'filler words '.repeat(200)}`,
    'Yes.',
  ]).flat();

  test('each piece is committed as it lands, and a failure marks no turn of its own piece', async () => {
    const steps = [dictated, 'I cannot answer in JSON.'];
    const { box, model, call, bodies } = await withModel({ steps, model: { ...PRICES, contextTokens: 8000 } });
    const extract = () => call('walk/extract', { input: { path: box.write('long.jsonl', plain(turns)) } });
    await expect(extract()).rejects.toMatchObject({ code: 'bad-model-output' });
    const landed = Object.keys(await bodies()).length;
    expect(landed).toBeGreaterThan(0);
    expect(landed).toBeLessThan(12);

    model.script(dictated);
    const before = model.requests.length;
    expect(await extract()).toMatchObject({ created: 12 - landed, updated: 0 });
    expect(
      model.requests
        .slice(before)
        .map((request) => request.newTurns)
        .join(),
    ).not.toContain('Fact 0.');
  });

  test('a request that the model finds too long is halved', async () => {
    const tooLong = {
      status: 400,
      error: {
        error: { code: 'context_length_exceeded', message: "This model's maximum context length is 4096 tokens." },
      },
    };
    const steps = [(request) => (request.newTurns.length > 9000 ? tooLong : dictated(request))];
    const { extract } = await withModel({ steps, model: { ...PRICES, contextTokens: 200_000 } });
    expect(await extract(plain(turns))).toMatchObject({ created: 12 });
  });

  test('one huge paste is cut, keeping both its ends', async () => {
    const { extract, model } = await withModel({ model: { ...PRICES, contextTokens: 8000 } });
    expect(
      await extract(plain([`first := Before it. ${'log line\n'.repeat(100_000)} last := After it.`])),
    ).toMatchObject({ created: 2, calls: 1 });
    expect(model.requests[0].user.length).toBeLessThan(32_000);
  });
});

test('our copy outlives the transcript, and a lost copy is made again', async () => {
  const { box, call, bodies } = await withModel();
  const [purged, kept] = ['purged := It was copied in time.', 'kept := It was copied twice.'].map((text) =>
    claudeSession(box).turn(text),
  );
  await call('projects/history');
  rmSync(purged.path);
  await call('walk/sleep', { conversation: purged.id });

  const folder = join(box.home, 'projects', readdirSync(join(box.home, 'projects'))[0], 'conversations');
  rmSync(folder, { recursive: true });
  await expect(call('walk/sleep', { conversation: kept.id })).rejects.toMatchObject({ code: 'store-damaged' });
  await call('walk/sleep', { conversation: kept.id });
  expect(Object.keys(await bodies())).toEqual(['kept', 'purged']);
});
