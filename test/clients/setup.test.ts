import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyFolders } from '../../sidecar/connect/history-folders';
import { markOff } from '../../sidecar/connect/off-switch';
import { hanging } from '../runs/backlog';
import { claudeSession } from '../support/conversations';
import { dictated, PRICES } from '../support/distilling';
import { filesHolding } from '../support/files';
import { scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';

const [CTRL_C, CTRL_D] = ['\x03', '\x04'];
const SETTINGS = '{ "model": "opus" }\n';
const QUESTIONS = ['on for shop?', 'Which one?', 'Run the preview?', 'Distil the rest?', 'Connect Claude Code?'];
const answering = (...answers) => answers.map((answer, at) => [QUESTIONS[at], answer]);
const CONSENTING = ['yes', '1', 'yes', 'yes', 'yes'];

/** A person with Claude Code, a model of their own, and five conversations of which number N dictates "note-N". */
async function newUser() {
  const box = waymark();
  const model = await scriptedModel(dictated);
  const sessions = [1, 2, 3, 4, 5].map((number) =>
    claudeSession(box, { date: `2026-03-0${number}` })
      .turn(`Talk ${number} about invoices.`)
      .turn(`note-${number} := Zebra fact ${number}.`),
  );
  const settings = box.write(join(box.env.CLAUDE_CONFIG_DIR, 'settings.json'), SETTINGS);
  const window = await box.window();
  await window.request('sidecar/hello', {
    client: 'window',
    historyFolders: historyFolders(box.env, 'linux', box.user),
  });
  await window.request('models/add', { name: 'mine', baseUrl: model.url, model: 'scripted-1', ...PRICES });
  return {
    box,
    model,
    sessions,
    settings,
    call: window.call,
    taken: () => model.requests.map(({ newTurns }) => Number(/note-(\d)/.exec(newTurns)[1])),
    terminal: async (answers, ...flags) => (await box.atTerminal(['setup', ...flags], answers)).replace(/\s+/g, ' '),
    async expectUntouched() {
      const status = await window.call('sidecar/status');
      expect(status).toMatchObject({ consent: false, project: null, seats: { primary: 'none' } });
      expect(existsSync(join(box.home, 'projects'))).toBe(false);
      await expect
        .poll(() => ['Zebra', 'Talk 1', '.jsonl'].flatMap((text) => filesHolding(box.home, text)))
        .toEqual([]);
      expect(readFileSync(settings, 'utf8')).toBe(SETTINGS);
    },
  };
}

test('cancelling at any question changes nothing, and no model is called before its preview is agreed to', async () => {
  const { terminal, expectUntouched, taken } = await newUser();
  for (const [at, key] of ['no', CTRL_D, CTRL_C, 'N', CTRL_D].entries()) {
    const answers = answering(...CONSENTING.slice(0, at), key);
    // By the last time the preview has been paid for, so it is shown with no question.
    const shown = await terminal(at === 4 ? answers.toSpliced(2, 1) : answers);
    expect(shown).toContain('Cancelled. Nothing was changed.');
    expect(shown.includes('5 conversations, 2026-03-01 to 2026-03-05')).toBe(at > 0);
    expect(shown.includes("The preview's cost stays on the bill: $0.00060")).toBe(at === 3);
    expect(taken()).toEqual(at < 3 ? [] : [1, 2, 3]);
    await expectUntouched();
  }
});

test('Ctrl+C during the preview drops the call, and Enter alone agrees to nothing', async () => {
  const { box, model, expectUntouched } = await newUser();
  model.script(hanging);
  const answers = [...answering('yes', '1', ''), ['Answer yes, skip', 'y']];
  const interrupt = [
    'Distilling',
    () =>
      expect
        .poll(model.hanging)
        .toBe(1)
        .then(() => CTRL_C),
  ];
  expect(await box.atTerminal(['setup'], [...answers, interrupt])).toContain('Cancelled. Nothing was changed.');
  await expect.poll(() => model.requests.map(({ abandoned }) => abandoned)).toEqual([true]);
  await expectUntouched();
});

test('going on pays once for each conversation, bills the preview to the run, and leaves nothing for a second time', async () => {
  const { box, call, terminal, taken, settings } = await newUser();
  await call('notes/remember', {
    target: { cwd: box.project, scope: 'user' },
    name: 'tone',
    body: 'Be brief.',
    kind: 'preference',
  });
  const shown = await terminal(answering(...CONSENTING));
  expect(shown).toMatch(/sends 3 conversations.*note-3 \(fact\) Zebra fact 3\..*2 more conversations.*\(2 calls/);
  expect(shown).toMatch(/7\/7 See the briefing.*<waymark-memory>.*Be brief\..*<\/waymark-memory> $/);
  expect(taken()).toEqual([1, 2, 3, 4, 5]);
  expect((await call('notes/list')).notes).toHaveLength(5);
  const bill = { calls: 5, usd: expect.closeTo(0.001, 9) };
  expect((await call('run/status')).run.tally).toMatchObject({ ingested: 5, owed: 0, ...bill });
  expect((await call('spend/usage')).projects).toMatchObject([{ project: 'shop', ...bill }]);
  const connected = readFileSync(settings, 'utf8');
  expect(connected).toContain('hook claude-code');
  expect((await call('setup/state')).done).toEqual(['consent', 'found', 'distiller', 'preview', 'history', 'agents']);

  expect(await box.data(['setup'])).toMatchObject({ changed: [], run: null, distiller: 'mine' });
  expect([taken().length, readFileSync(settings, 'utf8')]).toEqual([5, connected]);
  box.write(settings, SETTINGS);
  box.write(join(box.env.CLAUDE_CONFIG_DIR, '.claude.json'), '{}');
  expect((await call('setup/state')).done).not.toContain('agents');

  await call('run/undo');
  await box.data(['ingest']);
  expect(taken().slice(5)).toEqual([1, 2, 3, 4, 5]);
});

test('skipping the rest keeps what the preview paid for, and a second run does only what is missing', async () => {
  const { box, call, terminal, taken, settings } = await newUser();
  await terminal(answering('y', '', 'y', 'skip', 's'));
  expect([await box.names(), taken()]).toEqual([expect.arrayContaining(['note-1', 'note-2', 'note-3']), [1, 2, 3]]);
  expect(readFileSync(settings, 'utf8')).toBe(SETTINGS);
  expect((await call('setup/state')).done).toEqual(['consent', 'found', 'distiller', 'preview']);
  expect((await box.data(['setup', '--yes'])).changed).toEqual(['history', 'agents']);
  expect(taken()).toEqual([1, 2, 3, 4, 5]);
});

test('a preview that fails leads back to the choice of a distiller, and what it cost is billed to the project', async () => {
  const { call, model, terminal } = await newUser();
  model.script(dictated, { status: 401, error: 'Bad key' });
  const again = [
    ['ended early', '2'],
    ['Distil them?', 'y'],
    ['Connect Claude', 's'],
  ];
  expect(await terminal([...answering('y', '1', 'y'), ...again])).toContain('The distiller is the built-in extractor.');
  expect(await call('sidecar/status')).toMatchObject({ on: true, owed: 0, seats: { primary: 'builtin' } });
  expect((await call('spend/usage')).projects).toMatchObject([{ project: 'shop', usd: expect.closeTo(0.0002, 9) }]);
});

test('a script must agree and name its distiller, and its budget holds', async () => {
  const { box, expectUntouched, taken, settings } = await newUser();
  const refusal = (...flags) => box.error(['setup', ...flags]);
  expect(await refusal()).toMatchObject({ exit: 2, message: expect.stringMatching(/no terminal.*--yes/) });
  expect(await refusal('--yes')).toMatchObject({ exit: 2, message: expect.stringContaining('mine, builtin') });
  expect(await refusal('--yes', '--distiller', 'typo')).toMatchObject({ exit: 1, code: 'not-found' });
  expect((await refusal('--yes', '--agents', 'claude')).message).toContain('claude-code, codex');
  box.write(join(box.env.CODEX_HOME, 'hooks.json'), '{ broken');
  expect((await refusal('--yes', '--distiller', 'mine', '--agents', 'claude-code,codex')).message).toContain(
    'hooks.json',
  );
  const planned = await box.data(['setup', '--dry-run']);
  expect(planned).toMatchObject({ distiller: 'mine', estimate: { calls: 5 }, connect: ['claude-code'] });
  await expectUntouched();
  expect(taken()).toEqual([]);

  const done = await box.data(['setup', '--yes', '--distiller', 'mine', '--max-requests', '2', '--agents', 'none']);
  expect(done).toMatchObject({ changed: ['consent', 'distiller', 'history'], run: { status: 'budget', owed: 3 } });
  expect([taken(), readFileSync(settings, 'utf8')]).toEqual([[1, 2], SETTINGS]);
});

test('a preview is sent nothing that is kept out, private or deleted, and keeps to its budget', async () => {
  const { box, call, sessions, taken } = await newUser();
  markOff(box.home, sessions[0].id);
  expect((await call('setup/survey')).owed).toBe(4);
  const cut = await call('setup/preview', { distiller: 'mine', budgetRequests: 0 });
  expect(cut).toMatchObject({ conversations: [], failure: { code: 'budget-reached' } });

  await box.data(['on']);
  await box.data(['history', 'private', sessions[1].id]);
  await box.data(['history', 'delete', sessions[2].id]);
  await box.data(['off']);
  expect((await call('setup/survey')).owed).toBe(2);
  await call('setup/preview', { distiller: 'mine' });
  expect(taken()).toEqual([4, 5]);
  expect(await call('sidecar/status')).toMatchObject({ on: false, notes: 0 });
});

test('what is found before memory is on is what turning it on copies, worktrees included', async () => {
  const { box, call } = await newUser();
  const [worktree, other] = [join(box.root, 'shop-fix'), join(box.root, 'other')];
  box.git(box.project, 'init');
  box.git(box.project, 'commit', '--allow-empty', '-m', 'Begin');
  box.git(box.project, 'worktree', 'add', worktree);
  rmSync(worktree, { recursive: true });
  for (const cwd of [worktree, other]) claudeSession(box, { cwd, date: '2026-03-09' }).turn('Hello there.');
  const found = await call('setup/survey');
  expect(found).toMatchObject({ owed: 6, unmatched: [{ folder: other }] });
  expect((await call('projects/on')).history).toEqual(found);
});
