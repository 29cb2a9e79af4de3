import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { dictated, PRICES, withModel } from '../support/distilling';

const onlyRightKey = (request) =>
  request.headers.authorization === 'Bearer right' ? dictated(request) : { status: 401 };

/** A project with one conversation owed. Nothing is attached to it, so no walk is tried again unless a test asks. */
async function project(options = {}) {
  const setup = await withModel(options);
  const { box, call } = setup;
  await call('config/set', { name: 'walk.every', value: 1 });
  const session = claudeSession(box).turn('deploys := Deploys happen on Tuesdays.');
  await call('projects/history');
  const problems = async () => (await call('sidecar/status')).attention;
  return {
    ...setup,
    problems,
    codes: async () => (await problems()).map(({ code }) => code),
    wake: () => call('walk/wake', { input: { path: session.path } }),
    sleep: () => call('walk/sleep').catch(({ code }) => code),
    standing: async () =>
      (await call('history/show', { conversation: session.id })).conversation.notices.map(({ standing }) => standing),
  };
}

test('a key refused by a lone sleep is listed, through a restart and a new price, until it is changed', async () => {
  const { box, call, sleep, codes } = await project({ steps: [onlyRightKey], model: { key: 'wrong' } });
  expect(await codes()).toEqual([]);
  expect(await sleep()).toBe('model-login');
  await call('models/edit', { name: 'scripted', ...PRICES });
  await box.stop();

  const refused = {
    message: expect.stringContaining('refused its key'),
    fix: { action: 'edit-model', model: 'scripted', field: 'key' },
  };
  expect((await box.data(['status'])).attention).toMatchObject([refused]);
  const window = await box.window();
  const { checks } = await window.call('sidecar/doctor');
  expect(checks.filter(({ state }) => state !== 'ok')).toEqual([
    { name: 'seat', state: 'warning', detail: refused.message, fix: refused.fix },
  ]);
  await window.request('models/edit', { name: 'scripted', key: 'right' });
  expect((await window.call('sidecar/status')).attention).toEqual([]);
});

test("a live walk's refused key is listed once, and goes everywhere when its variable holds another", async () => {
  const { call, window, wake, codes, standing, model } = await project({
    steps: [onlyRightKey],
    model: { keyEnv: 'MY_KEY' },
  });
  await call('models/keys', { values: { MY_KEY: 'wrong' } });
  await wake();
  await expect.poll(() => window.events['walk/notice']).toHaveLength(1);
  await call('models/keys', { values: { MY_KEY: 'wrong' } });
  expect([await codes(), await standing()]).toEqual([['model-login'], [true]]);

  await call('models/keys', { values: { MY_KEY: 'right' } });
  expect([await codes(), await standing(), model.requests.length]).toEqual([[], [false], 1]);
});

test('a run that gave up is listed until it is continued, and its cause only until that is put right', async () => {
  const { box, call, codes } = await project({ steps: [onlyRightKey], model: { key: 'wrong' } });
  await box.run(['ingest']);
  expect(await codes()).toEqual(['model-login', 'run-failed']);
  await call('models/edit', { name: 'scripted', key: 'right' });
  expect(await codes()).toEqual(['run-failed']);
  expect((await box.run(['status'])).stdout).toMatch(
    /^(?!.*refused).*Needs attention: The last run gave up.*run resume/s,
  );
  await box.data(['run', 'resume']);
  expect(await codes()).toEqual([]);
});

test('a model that is out of credit offers a test, and is no problem once it answers', async () => {
  const { call, wake, problems, model } = await project({ steps: [{ status: 402 }] });
  await wake();
  await expect
    .poll(problems)
    .toMatchObject([{ code: 'model-quota', fix: { action: 'test-model', model: 'scripted' } }]);
  expect((await call('models/list')).faults).toMatchObject([{ name: 'scripted', code: 'model-quota' }]);
  model.script(dictated);
  await call('models/test', { name: 'scripted' });
  expect((await call('models/list')).faults).toEqual([]);
  expect(await call('sidecar/status')).toMatchObject({ owed: 1, attention: [] });
});

test('a seated model that was removed is listed at once, and only while memory is on', async () => {
  const { call, problems, codes, wake, window } = await project();
  await call('models/remove', { name: 'scripted' });
  expect(await problems()).toMatchObject([{ code: 'not-found', fix: { action: 'choose-distiller', seat: 'primary' } }]);
  await wake();
  await expect.poll(() => window.events['walk/notice']).toHaveLength(1);
  expect(await codes()).toEqual(['not-found']);
  await call('projects/off');
  expect(await codes()).toEqual([]);
  await call('projects/on');
  expect(await codes()).toEqual(['not-found']);
  await call('models/seat', { seat: 'primary', name: 'builtin' });
  expect(await codes()).toEqual([]);
});

test.each([
  [
    'no-seat',
    ['models/seat', { seat: 'primary', name: 'none' }],
    ['models/seat', { seat: 'secondary', name: 'builtin' }],
  ],
  ['cap-reached', ['config/set', { name: 'cap.usd', value: 0 }], ['config/set', { name: 'cap.usd', value: 5 }]],
  [
    'no-window',
    ['models/seat', { seat: 'primary', name: 'editor:small' }],
    ['editor/models', { models: [{ id: 'small', name: 'Small', contextTokens: 32_000 }] }],
  ],
])('%s goes with its cause, though the turns are still owed', async (code, cause, cure) => {
  const { call, wake, problems } = await project();
  await call(...cause);
  await wake();
  await expect.poll(problems).toMatchObject([{ code, fix: { action: expect.any(String) } }]);
  await call(...cure);
  expect(await call('sidecar/status')).toMatchObject({ owed: 1, attention: [] });
});

test('a store or an embedder that fails hides neither the counts nor the other problems', async () => {
  const { box, call, codes } = await project();
  await call('config/set', { name: 'embedder.name', value: 'gone' });
  const obstacle = box.write(join(box.home, 'user', 'store.sqlite.d'), '');
  box.write(join(box.home, 'user', 'store.sqlite'), '');
  expect(await call('sidecar/status')).toMatchObject({
    conversations: 1,
    attention: [
      { code: 'file-error', fix: { action: 'run-doctor' } },
      { code: 'not-found', fix: { action: 'choose-embedder' } },
    ],
  });
  for (const path of [obstacle, join(box.home, 'user', 'store.sqlite')]) rmSync(path);
  await call('embedder/choose', { name: 'none' });
  expect(await codes()).toEqual([]);
});
