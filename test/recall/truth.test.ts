import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, plain } from '../support/conversations';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';

/** A repository with one commit on main, and calls that ask from it. */
async function repository() {
  const box = waymark();
  const git = (...args) => box.git(box.project, ...args).trim();
  const commit = (file, content) => {
    box.write(`shop/${file}`, content);
    git('add', '-A');
    git('commit', '-m', `Change ${file}`);
  };
  git('init', '-b', 'main');
  commit('db/schema.sql', 'create table orders;\ncreate table refunds;\n');
  const { call } = await box.window();
  return {
    box,
    git,
    commit,
    call,
    carve: (name, body, more = {}) => call('notes/remember', { name, body, ...more }),
    show: (name) => call('notes/show', { name }),
    block: async (query, more = {}) => (await call('recall/inject', { queries: [query], ...more })).results[0].block,
  };
}

/** Gives a way to file a Claude Code transcript with a distiller that answers as told. */
async function distilling({ box, call }) {
  let answer = '';
  const model = await scriptedModel(() => answer);
  await box.data(['model', 'add', 'mock', '--base-url', model.url, '--model', 'mock']);
  return (reply, { date = new Date().toISOString(), ...recorded } = {}) => {
    answer = reply;
    const sessionId = randomUUID();
    const record = (type, message) => ({
      type,
      uuid: randomUUID(),
      sessionId,
      cwd: box.project,
      timestamp: date,
      message,
      ...recorded,
    });
    const path = box.write(
      `${sessionId}.jsonl`,
      jsonLines([
        record('user', { role: 'user', content: 'Let us settle this.' }),
        record('assistant', {
          id: 'm',
          role: 'assistant',
          content: [{ type: 'text', text: 'Settled.' }],
          stop_reason: 'end_turn',
        }),
      ]),
    );
    return call('walk/extract', { input: { path }, distiller: 'mock' });
  };
}

const SCHEMA = 'Refunds have their own table in the schema.';

test('a note records its files, branch and commit, and says when a file has changed or gone', async () => {
  const { box, git, call, carve, show, block } = await repository();
  const db = join(box.project, 'db');
  const note = await box.data(['remember', 'refund-table', SCHEMA, '--file', 'schema.sql'], { cwd: db });
  expect(note).toMatchObject({ files: ['db/schema.sql'], branch: 'main', commit: git('rev-parse', 'HEAD') });
  await carve('migration-passes', 'The refunds migration passes on the schema table.', {
    kind: 'result',
    files: ['db/schema.sql'],
  });
  await carve('mention', 'Never edit db/schema.sql by hand.');
  await carve('namesake', 'The old-schema.sql dump is kept.');
  const about = await call('notes/aboutFile', { file: join(db, 'schema.sql') });
  expect(about.notes.map(({ name }) => name).sort()).toEqual(['mention', 'migration-passes', 'refund-table']);

  const migration = 'Does the refunds migration pass?';
  box.write('shop/db/schema.sql', 'create table orders;\r\ncreate table refunds;\r\n');
  expect(await block(SCHEMA)).not.toContain('stale');
  expect(await block(migration)).toContain('migration-passes');

  box.write('shop/db/schema.sql', 'create table orders;\n');
  expect(await block(SCHEMA)).toContain('may be stale: db/schema.sql has changed');
  expect(await block(migration)).not.toContain('migration-passes');
  expect((await call('recall/why', { name: 'migration-passes' })).because).toBe(
    'it is a result, and db/schema.sql has changed',
  );
  expect((await box.run(['list', '--stale'])).stdout).toMatch(/^migration-passes .*\nrefund-table .*\[stale\].*\n$/);
  await carve('refund-table', SCHEMA);
  expect((await show('refund-table')).stale).toBeUndefined();

  rmSync(join(db, 'schema.sql'));
  expect(await block(SCHEMA)).toContain('db/schema.sql is gone');
  await expect(carve('x', 'y', { files: ['db/schema.sql'] })).rejects.toMatchObject({ code: 'not-found' });
  await expect(carve('x', 'y', { files: [box.write('outside.txt', '')] })).rejects.toMatchObject({ code: 'bad-input' });
});

test('an unmerged branch is labelled, and displaces nothing until it is merged, by a squash too', async () => {
  const { box, git, commit, carve, show, block } = await repository();
  const database = 'Which Postgres version is the database?';
  await carve('postgres-version', 'The database is Postgres version 15.');
  git('checkout', '-b', 'upgrade');
  await carve('postgres-version', 'The database is Postgres version 16.');
  await carve('queue-broker', 'The job queue broker is Redis.');
  expect(await block(database)).toMatch(/\d\d\): The database is Postgres version 16/);

  const elsewhere = async () => {
    expect(await block(database)).toMatch(/\d\d\): The database is Postgres version 15/);
    expect(await block('Which broker has the job queue?')).toContain('from the unmerged branch upgrade');
  };
  git('checkout', 'main');
  await elsewhere();
  git('checkout', 'upgrade');
  commit('db/version', 'sixteen\n');
  commit('db/schema.sql', 'create table orders;\ncreate table refunds;\ncreate table jobs;\n');
  git('checkout', 'main');
  commit('db/schema.sql', 'create table users;\ncreate table orders;\ncreate table refunds;\n');
  await elsewhere();
  expect((await box.run(['show', 'queue-broker'])).stdout).toContain('Branch: upgrade (not merged)');

  const linked = join(box.root, 'linked');
  git('worktree', 'add', linked, 'upgrade');
  expect(await block(database, { target: { cwd: linked } })).toContain('version 16');
  git('worktree', 'remove', linked);

  git('merge', '--squash', 'upgrade');
  git('commit', '-m', 'Upgrade');
  commit('db/version', 'sixteen point one\n');
  expect(await block(database)).toContain('version 16');
  git('branch', '-D', 'upgrade');
  expect((await show('queue-broker')).unmerged).toBeUndefined();

  git('checkout', '-b', 'trial');
  await carve('postgres-version', 'The database is Postgres version 18.');
  commit('db/version', 'eighteen\n');
  git('checkout', 'main');
  git('branch', '-D', 'trial');
  expect((await show('postgres-version')).unmerged).toBe('deleted');
  expect(await block(database)).toContain('version 16');
});

test("the walker records how things stood when a note was said, and never today's commit for old history", async () => {
  const shop = await repository();
  const { box, git, commit, call, show, block } = shop;
  const file = await distilling(shop);
  const table = { name: 'refund-table', body: SCHEMA, files: ['schema.sql', 'Node.js'] };

  await file(notesReply(table), { cwd: join(box.project, 'db'), gitBranch: 'main' });
  const fresh = await show('refund-table');
  expect(fresh).toMatchObject({ branch: 'main', commit: git('rev-parse', 'HEAD') });
  expect([Object.keys(fresh.hashes), fresh.stale]).toEqual([['db/schema.sql'], undefined]);

  git('checkout', '-b', 'drop');
  commit('README', 'Refunds are going.\n');
  await file(JSON.stringify({ notes: [], retire: ['refund-table'] }), { gitBranch: 'drop' });
  expect(await block(SCHEMA)).toBe('');
  git('checkout', 'main');
  expect(await block(SCHEMA)).toContain(SCHEMA);

  commit('db/schema.sql', 'create table orders;\n');
  const result = { name: 'index-speedup', body: 'The covering index made checkout queries faster.', kind: 'result' };
  await file(notesReply({ ...result, files: ['db/schema.sql'] }), {
    date: '2024-03-04T10:00:00Z',
    gitBranch: 'long-gone',
  });
  const old = await show('index-speedup');
  expect([old.branch, old.commit, old.unmerged]).toEqual(['long-gone', undefined, undefined]);
  expect(await block(result.body)).toBe('');

  // A store file filled from a transcript with no folder has nothing to check, and says so.
  const target = { cwd: box.project, db: join(box.root, 'far.sqlite') };
  await file(notesReply({ ...result, files: ['nowhere.py'] }));
  expect(await block(result.body)).toBe('');
  await call('walk/extract', {
    target,
    input: { path: box.write('far.jsonl', plain(['Did it help?', 'It did.'])) },
    distiller: 'mock',
  });
  expect(await block(result.body, { target })).toContain('not checked against any file');
});

test('in a monorepo, the package that is asked from, or whose file is open, comes first', async () => {
  const { box, call, carve } = await repository();
  for (const name of ['api', 'web']) {
    await carve(`${name}-port`, 'The dev server port is set in the manifest.', {
      files: [box.write(`shop/packages/${name}/package.json`, '{}')],
    });
  }
  const ask = { queries: ['Where is the dev server port set?'], budgetBytes: 256 };
  const first = async (more) =>
    (await call('recall/inject', { ...ask, ...more })).results[0].notes.map(({ name }) => name);
  for (const name of ['api', 'web']) {
    const folder = join(box.project, 'packages', name);
    expect(await first({ target: { cwd: folder } })).toEqual([`${name}-port`]);
    expect(await first({ openFiles: [join(folder, 'index.ts')] })).toEqual([`${name}-port`]);
  }
});

test('gc archives unused, stale and duplicate notes, spares carved and pinned ones, and can be undone', async () => {
  const { box, call, block } = await repository();
  const note = (name, body, more = {}) => ({ name, body, author: 'walker', date: '2020-01-01', ...more });
  const date = new Date().toISOString();
  const notes = [
    note('unused', 'The fax gateway listens on the second modem.'),
    note('asked-for', 'Invoice numbers restart every fiscal year.'),
    note('rule', 'Indent with tabs.', { kind: 'preference' }),
    note('carved', 'The mascot is a heron.', { author: 'user', files: ['gone.ts'] }),
    note('pinned', 'The office printer jams.', { pinned: true, files: ['gone.ts'] }),
    note('stale', 'The importer skips blank rows.', { date, files: ['gone.ts'] }),
    note('twin', 'Our mascot is the heron', { date }),
    note('rival', 'The mascot is not a heron.', { date }),
  ];
  await call('notes/import', { input: { path: box.write('notes.jsonl', jsonLines(notes)) } });
  await block('Do invoice numbers restart every fiscal year?');
  const before = await call('notes/list');

  const causes = ({ archived }) => archived.map(({ name, cause }) => `${name} ${cause}`);
  const expected = ['stale stale', 'twin duplicate', 'unused unused'];
  expect(causes(await box.data(['gc', '--dry-run']))).toEqual(expected);
  expect(await call('notes/list')).toEqual(before);
  expect(causes(await box.data(['gc']))).toEqual(expected);
  expect(await block(notes[0].body)).not.toContain('fax');
  expect((await call('notes/show', { name: 'unused' })).state).toBe('archived');

  expect((await box.data(['gc', '--undo'])).restored).toEqual(['stale', 'twin', 'unused']);
  expect(await call('notes/list')).toEqual(before);
  await expect(call('notes/undoGc')).rejects.toMatchObject({ code: 'not-found' });
});

test("a harness's store file, an agent's carve and a large import all record what they rest on", async () => {
  const shop = await repository();
  const { box, git, call, block } = shop;
  await (
    await distilling(shop)
  )(notesReply({ name: 'refund-table', body: SCHEMA, files: ['db/schema.sql'] }));
  const target = { cwd: box.project, db: join(box.root, 'own.sqlite') };
  await call('walk/extract', {
    target,
    input: { path: box.write('own.jsonl', plain(['Where?', 'There.'])) },
    distiller: 'mock',
  });
  box.write('shop/db/schema.sql', '');
  expect(await block(SCHEMA, { target })).toContain('db/schema.sql has changed');

  await box.data(['on']);
  const cwd = box.project;
  expect((await call('tools/recall', { cwd, query: SCHEMA })).block).toContain('db/schema.sql has changed');
  expect((await call('tools/remember', { cwd, name: 'a', body: 'b' })).commit).toBe(git('rev-parse', 'HEAD'));

  const many = Array.from({ length: 100 }, (_, n) => ({ name: `n${n}`, body: `word${n} `.repeat(3000).trim() }));
  await call('notes/import', { input: { path: box.write('many.jsonl', jsonLines(many)) } });
  for (const { name, body } of many) expect((await shop.show(name)).body).toBe(body);
});

test('a large file that changes without changing size makes its note stale', async () => {
  const { box, carve, call } = await repository();
  const rows = 'a'.repeat(5 * 1024 * 1024);
  box.write('shop/rates.csv', `${rows}1`);
  await carve('rates', 'The rates file ends with the default.', { files: ['rates.csv'] });
  const recorded = { name: 'old', body: 'It was sized alone.', files: ['rates.csv'] };
  const line = jsonLines([{ ...recorded, hashes: { 'rates.csv': `${rows.length + 1} bytes` } }]);
  await call('notes/import', { input: { base64: btoa(line), name: '-' } });
  expect(await box.names(['--stale'])).toEqual([]);
  box.write('shop/rates.csv', `${rows}2`);
  expect(await box.names(['--stale'])).toEqual(['rates']);
});
