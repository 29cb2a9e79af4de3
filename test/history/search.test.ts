import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';

/** A project with one conversation for each list of texts, the first the oldest. */
async function withHistory(...talks) {
  const box = waymark();
  const sessions = talks.map((texts, at) =>
    claudeSession(box, { date: new Date(Date.UTC(2026, 0, 1, at)).toISOString() }).turn(...[texts].flat()),
  );
  const { id } = (await box.data(['on'])).project;
  let { call } = await box.window();
  const search = async (query) => (await call('history/search', { query })).conversations;
  const folder = join(box.home, 'projects', id, 'store.sqlite.d', 'conversation-index');
  return {
    box,
    sessions,
    folder,
    search,
    call: (method, params) => call(method, params),
    /** The positions of the conversations found, best first. */
    found: async (query) => (await search(query)).map((one) => sessions.findIndex((session) => session.id === one.id)),
    passages: async (query) => (await call('tools/searchConversations', { cwd: box.project, query })).passages,
    onDisk: (word) =>
      statSync(folder, { throwIfNoEntry: false }) !== undefined && filesHolding(folder, word).length > 0,
    async restart(meanwhile = () => {}) {
      await box.stop();
      meanwhile();
      ({ call } = await box.window());
    },
  };
}

test('a question is ranked by its rarer words, and keywords and phrases must all be there', async () => {
  const { found, search, passages } = await withHistory(
    ['Refunds are a cent short', 'The refund was rounded half up in src/pay/roundMoney.ts. It now goes half even.'],
    ['Add a refund button', 'It is on the order page, which is even better than half of the others.'],
    ['Import the reports', 'Support for importing reports is in. Imports export it too, in c++.'],
    ['Which port?', 'It listens on 8080, with MAX_RETRIES of 3.'],
    ['Rename the tablet view', 'The view is called c now.'],
  );
  expect(await found('Why did we change how refunds are rounding, back in March?')).toEqual([0, 1]);
  expect(await found('What did the walrus eat?')).toEqual([]);
  expect(await found('refund')).toEqual([1, 0]);
  expect(await found('rounding of refunds')).toEqual([0]);
  expect(await found('refund button')).toEqual([1]);
  expect(await found('refund button colour')).toEqual([1]);
  expect(await found('port')).toEqual([3, 2]);
  expect(await found('tables')).toEqual([]);
  for (const query of ['maxRetries', 'retry']) expect(await found(query)).toEqual([3]);
  for (const query of ['pay/roundMoney.ts', 'money', 'what about the order page and "half even"?'])
    expect(await found(query)).toEqual([0]);
  expect(await found('c++')).toEqual([2]);
  expect(await search('rounds')).toMatchObject([{ match: 'rounded', excerpt: expect.stringContaining('half up') }]);
  expect(await search('"HALF  even"')).toMatchObject([{ match: 'half even' }]);
  expect((await passages('"half even"')).map(({ role }) => role)).toEqual(['assistant']);
  expect((await passages('how are refunds rounding?'))[0].text).toMatch(/rounded half up/);
});

test('words match across their endings in many languages', async () => {
  const pairs = [
    ['Die Häuser fehlen', 'hauses'],
    ['Bitte die Rechnung prüfen', 'Rechnungen'],
    ['Les journaux sont vides', 'journal'],
    ['Cambia la configuración', 'configuraciones'],
    ['Precisamos validar o pedido', 'validações'],
    ['Controlla le fatture', 'fattura'],
    ['De bestelling ontbreekt', 'bestellingen'],
    ['Ошибка в платежах', 'платежей'],
    ['Kitapları listele', 'kitaplar'],
    ['Το αρχείο χάθηκε', 'αρχείων'],
    ['الملفات مفقودة', 'ملفات'],
    ['किताबें गायब हैं', 'किताबों'],
    ['주문이 사라졌다', '주문을'],
    ['订单表的索引太大了', '为什么订单表很大？'],
  ];
  const { found } = await withHistory(...pairs.map(([said]) => said));
  const results = [];
  for (const [, asked] of pairs) results.push([asked, await found(asked)]);
  expect(results).toEqual(pairs.map(([, asked], at) => [asked, [at]]));
});

test('the index follows changes, is kept between starts, and is made anew if it is damaged or gone', async () => {
  // Enough for two segments.
  const manyWords = Array.from({ length: 55_000 }, (_, at) => at).join(' ');
  const talks = [0, 1, 2].map((at) => [`Task ${at}`, `It was about item${at}x. ${manyWords}`]);
  const { found, folder, restart, sessions, call } = await withHistory(...talks);
  expect(await found('item1x')).toEqual([1]);
  sessions[1].turn('And the narwhal?');
  await call('history/rename', { conversation: sessions[2].id, title: 'Narwhals' });
  expect((await found('narwhal')).sort()).toEqual([1, 2]);

  const files = () => readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mtimeMs]);
  const before = files();
  expect(before).toHaveLength(2);
  await restart();
  expect(await found('item1x narwhal')).toEqual([1]);
  expect(files()).toEqual(before);

  const first = join(folder, before[0][0]);
  const damages = [
    () => writeFileSync(first, readFileSync(first).fill(0, 100, 900)),
    () => rmSync(folder, { recursive: true }),
  ];
  for (const damage of damages) {
    await restart(damage);
    expect(await found('item')).toHaveLength(3);
  }
});

test('what is deleted, private or forgotten leaves the index on disk at once, and stays out', async () => {
  const { box, found, onDisk, passages, restart, sessions, call } = await withHistory(
    'Plan the quokka launch',
    'My wombat salary is low',
    ['Hello', 'The merger is codenamed Vorpalsnick. The build is slow.'],
    ['Hello', 'The gate password hint is Bandersnatch.'],
  );
  const fork = claudeSession(box);
  box.write(fork.path, readFileSync(sessions[1].path, 'utf8').replaceAll(sessions[1].id, fork.id));
  await call('notes/remember', { name: 'codename', body: 'The merger is codenamed Vorpalsnick.' });
  const user = { target: { cwd: box.project, scope: 'user' } };
  await call('notes/remember', { ...user, name: 'hint', body: 'The gate password hint is Bandersnatch.' });
  const erasures = {
    quokka: () => call('history/delete', { conversation: sessions[0].id }),
    wombat: () => call('history/private', { conversation: sessions[1].id, private: true }),
    vorpalsnick: () => call('notes/forget', { name: 'codename' }),
    bandersnatch: () => call('notes/forget', { ...user, name: 'hint' }),
  };
  for (const [word, erase] of Object.entries(erasures)) {
    expect(await passages(word)).toHaveLength(1);
    expect(onDisk(word)).toBe(true);
    if (word === 'quokka') await restart();
    await erase();
    expect(onDisk(word)).toBe(false);
    expect(await passages(word)).toEqual([]);
    expect(await found(word)).toHaveLength(word === 'wombat' ? 2 : 0);
    expect([onDisk(word), onDisk('slow')]).toEqual([false, true]);
  }
  await call('history/private', { conversation: sessions[1].id, private: false });
  expect(await passages('wombat')).toHaveLength(1);
});
