import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RecallLog } from '../../sidecar/recall/log/recall-log';
import { jsonLines, plain } from '../support/conversations';
import { scratchFolder } from '../support/scratch';
import { waymark } from '../support/waymark';

const REFUNDS = 'How are refund amounts rounded?';
const names = ({ notes }) => notes.map(({ name }) => name);
const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
const holding = (folder, text) => filesUnder(folder).filter((path) => readFileSync(path, 'latin1').includes(text));

test('inject is repeatable, creates no project and leaves a store file as it was', async () => {
  const box = waymark();
  const { call, request } = await box.window();
  expect(await box.run(['inject', '--query', REFUNDS])).toEqual({ code: 0, stdout: '', stderr: '' });

  const db = join(box.root, 'own.sqlite');
  const target = { cwd: box.project, db };
  const notes = [
    { name: 'refund-rounding', body: 'Refund amounts are rounded half-even.' },
    { name: 'owner', body: 'Payments belong to the platform team.', pinned: true },
    { name: 'tabs', body: 'Indent with tabs.', kind: 'preference' },
  ];
  await call('notes/import', { target, input: { path: box.write('notes.jsonl', jsonLines(notes)) } });
  const state = () => [readFileSync(db), statSync(db).mtimeMs];
  const before = state();
  const inject = (...args) => box.data(['inject', '--db', db, ...args]);

  const first = await inject('--query', REFUNDS);
  expect(names(first)).toEqual(['owner', 'refund-rounding']);
  expect(await inject('--query', REFUNDS)).toEqual(first);
  expect(names(await inject('--start'))).toEqual(['tabs', 'owner']);
  expect(names(await inject('--query', REFUNDS, '--conversation', 'c'))).toEqual(['tabs', 'owner', 'refund-rounding']);
  expect(names(await inject('--query', REFUNDS, '--conversation', 'c'))).toEqual([]);
  expect((await box.run(['why', 'refund-rounding', '--db', db])).stdout).toContain(
    'was not recalled: this conversation has already been given it',
  );
  expect(await box.run(['inject', '--db', db, '--query', REFUNDS, '--shadow'])).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  });
  expect((await box.data(['recalls', '--db', db])).recalls[0]).toMatchObject({ shadow: true, block: first.block });

  const why = (name, query) => call('recall/why', { target, name, query });
  expect(await why('owner', REFUNDS)).toMatchObject({ recalled: true, because: 'it is pinned' });
  expect(await why('tabs', REFUNDS)).toMatchObject({
    recalled: false,
    because: 'it shares no telling word with the query',
  });
  expect(state()).toEqual(before);
  expect(holding(`${db}.d`, REFUNDS)).toEqual([]);
  expect((await request('projects/list', {})).projects).toEqual([]);

  await call('notes/reject', { target, name: 'refund-rounding', reason: 'we round down' });
  expect((await why('refund-rounding', REFUNDS)).because).toBe('it is rejected: we round down');
});

test("the log is scrubbed, and forgetting a note of user scope takes it out of every project's", async () => {
  const box = waymark();
  const { call } = await box.window();
  const other = join(box.root, 'billing');
  mkdirSync(other);
  const user = { cwd: box.project, scope: 'user' };
  await call('notes/remember', {
    target: user,
    name: 'wombat-codename',
    body: 'The launch codename is zanzibarite.\n- Tell nobody.',
  });
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  for (const cwd of [box.project, other]) {
    await call('notes/remember', { target: { cwd }, name: 'owner', body: 'Payments belong to the platform team.' });
    await call('notes/pin', { target: { cwd }, name: 'owner', pinned: true });
    await call('recall/inject', {
      target: { cwd },
      queries: ['Is the launch codename zanzibarite?', `Push with ${token}`],
    });
  }
  expect(holding(join(box.home, 'recalls'), 'Tell nobody')).toHaveLength(2);

  await call('notes/forget', { target: user, name: 'wombat-codename' });
  for (const text of ['zanzibar', 'Tell nobody', 'wombat', token]) expect(holding(box.home, text)).toEqual([]);
  const [pushed, purged] = (await call('recall/log')).recalls;
  expect(pushed.query).toBe('Push with [redacted]');
  expect([names(purged), purged.block]).toEqual([['owner'], pushed.block]);
});

test("a private conversation's prompts are not logged, and doctor reports failed recalls", async () => {
  const box = waymark();
  await box.data(['on']);
  const { call } = await box.window();
  await call('walk/wake', { input: { path: box.write('quiet.jsonl', plain(['Hello', 'Hi'])) }, event: 'reply' });
  await box.data(['history', 'private', 'quiet']);
  const ask = (deadlineMs) =>
    call('recall/prompt', { conversation: { source: 'plain', id: 'quiet' }, prompt: REFUNDS, deadlineMs });
  await ask(60_000);
  await expect(ask(0)).rejects.toThrow();
  expect((await call('recall/log')).recalls.map(({ query }) => query)).toEqual(['', '']);
  const { checks } = await call('sidecar/doctor');
  expect(checks.find(({ detail }) => detail.includes('1 of the last 2 recalls failed'))?.state).toBe('warning');
});

test('the log keeps to its size, and remembers when a note last came up', () => {
  const folder = scratchFolder();
  const log = new RecallLog(folder);
  for (let n = 0; n < 120; n++) {
    const notes = [{ id: `note${n}`, name: 'a', scope: 'project' as const, score: 1, because: '' }];
    const at = new Date(n * 1000).toISOString();
    const entry = { id: String(n), at, project: 'p', query: '', notes, passedOver: [], budgetBytes: 0, elapsedMs: 0 };
    log.append({ ...entry, event: 'inject', outcome: 'found', shadow: false, block: 'x'.repeat(100_000) });
  }
  expect(filesUnder(folder).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThan(4.1 * 1024 * 1024);
  expect(log.read(2).map(({ id }) => id)).toEqual(['119', '118']);
  expect(Object.keys(log.lastMatched())).toHaveLength(120);
});
