import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MACHINE_FORMAT } from '../../sidecar/store/machine-format';
import { openStore } from '../../sidecar/store/open';
import { claudeSession } from '../support/conversations';
import { dictated } from '../support/distilling';
import { failing, hanging, withBacklog } from './backlog';

/** Each call costs $0.004. */
const costly = (request) => ({ text: dictated(request), usage: { input: 1500, output: 500 } });
const reworded = (request) => dictated({ newTurns: request.newTurns.replace(/note-(\d) := Fact/g, 'new-$1 := Word') });

test('one budget holds for every part of a run, which shows and is undone as one', async () => {
  const { box, call, state, bodies, finish } = await withBacklog(12, { steps: [costly] });
  await call('run/setBudget', { budgetUsd: 0.015 });
  expect(await call('run/plan')).toMatchObject({ budget: { budgetUsd: 0.015 }, budgetUnit: 'budgetUsd' });
  const first = await finish('run/start');
  expect(first).toMatchObject({ status: 'budget', outcome: 'partial', position: 3, left: 9 });
  expect(first).toMatchObject({ controls: ['continue', 'dismiss', 'undo'], cause: { fix: { raise: 'budgetUsd' } } });
  expect(first.budgetLeft.budgetUsd).toBeCloseTo(0.003);

  expect((await call('run/setBudget', { budgetUsd: 0.023 })).run.cause).toBeUndefined();
  const second = await finish('run/continue');
  expect(second).toMatchObject({ id: first.id, status: 'budget', position: 5, total: 12, tally: { created: 5 } });
  expect(second.tally.usd).toBeCloseTo(0.02);

  await call('run/setBudget', { budgetUsd: 1 });
  expect((await call('run/setBudget', { budgetUsd: 0.01 })).run.cause.message).toContain('all of its budget of $0.010');
  const { stdout, stderr } = await box.run(['run', 'resume', '--budget', '0.031']);
  expect(stderr).toMatch(/To continue: 7 conversations.*Budget: \$0\.031.*has used \$0\.020/s);
  expect(stderr).not.toContain('note-5');
  expect(stdout).toMatch(/at 7 of 12: 7 conversations ingested.*\$0\.028.*waymark run resume --budget/s);
  expect(await box.data(['run', 'resume', '--budget', 'none'])).toMatchObject({
    run: first.id,
    outcome: 'complete',
    ingested: 12,
    calls: 12,
  });

  expect((await call('run/undo')).notes).toBe(12);
  expect(await state()).toMatchObject({ controls: [], tally: { owed: 12 } });
  expect(Object.keys(await bodies())).toEqual([]);
});

test('every kind of run takes the remembered budget, unless it names another', async () => {
  const { box, call, window, taken, finish } = await withBacklog(3, { model: {} });
  await window.request('models/seat', { seat: 'primary', name: 'builtin' });
  await call('run/setBudget', { budgetRequests: 0 });
  expect(await finish('run/start', { limit: 2 })).toMatchObject({ outcome: 'complete', budget: {} });
  await window.request('models/seat', { seat: 'primary', name: 'scripted' });

  for (const selection of [{}, { redo: true }, { redo: true, onlyBuiltin: true }]) {
    expect(await call('run/plan', selection)).toMatchObject({ budgetUnit: 'budgetRequests' });
    expect(await finish('run/start', selection)).toMatchObject({ status: 'budget', budget: { budgetRequests: 0 } });
  }
  expect((await call('run/plan', { missed: true })).budget).toEqual({ budgetRequests: 0 });
  expect((await box.run(['ingest'])).stderr).toContain('Budget: 0 requests.');
  expect(taken()).toEqual([]);
  expect((await finish('run/start', { budgetRequests: null })).outcome).toBe('complete');
});

test('a stopped redo is continued on another seat, priced afresh, and one undo brings all the old notes back', async () => {
  const { box, call, window, model, state, bodies, finish, ended } = await withBacklog(4);
  await finish('run/start');
  const before = await bodies();
  model.script((request) => ({ text: reworded(request), hang: true }), reworded);
  await call('run/start', { redo: true, budgetUsd: 5 });
  await expect.poll(model.hanging).toBe(1);
  await window.request('models/add', { name: 'other', baseUrl: model.url, model: 'other-1' });
  await window.request('models/seat', { seat: 'primary', name: 'other' });
  model.release();
  expect(await ended()).toMatchObject({ kind: 'redo', left: 3, controls: ['continue', 'dismiss', 'undo'] });
  expect((await box.run(['run', 'status'])).stdout).toMatch(/3 left to redo.*no longer seated.*waymark run resume/s);

  expect(await call('run/planRest')).toMatchObject({
    distiller: 'other',
    conversations: 3,
    estimate: { calls: 3, usd: null },
    budgetUnit: 'budgetRequests',
  });
  await expect(call('run/continue', { pricedFor: 'scripted' })).rejects.toThrow('That price was for scripted');
  await expect(call('run/continue')).rejects.toThrow('a budget in dollars could not stop it');
  expect(await finish('run/continue', { budgetRequests: 9 })).toMatchObject({
    outcome: 'complete',
    distiller: 'other',
    earlierDistillers: ['scripted'],
    unpricedCalls: 3,
    position: 4,
    tally: { ingested: 4, calls: 4, usd: 0.0002 },
  });
  expect(Object.keys(await bodies())).toEqual(['new-1', 'new-2', 'new-3', 'new-4']);
  await call('run/undo');
  expect([await bodies(), (await state()).outcome]).toEqual([before, 'undone']);

  // A redo that is asked for in two commands is undone whole too.
  await finish('run/start', { redo: true, limit: 1 });
  expect((await finish('run/start', { redo: true })).total).toBe(3);
  await call('run/undo');
  expect(await bodies()).toEqual(before);
});

test('five failures in a row pause a run whatever their cause, and resuming takes them last', async () => {
  const { call, model, state, taken, ended } = await withBacklog(8, { steps: failing([2, 3, 4, 5, 6], 'Not JSON.') });
  await call('run/start', { interactive: true });
  await expect.poll(state).toMatchObject({ status: 'paused' });
  expect(await state()).toMatchObject({
    position: 6,
    tally: { ingested: 1, failed: 5 },
    cause: { code: 'bad-model-output' },
    controls: ['resume', 'stop'],
  });
  model.script(dictated);
  await call('run/control', { action: 'resume' });
  expect(await ended()).toMatchObject({ outcome: 'complete', title: 'Done', position: 8 });
  expect(taken()).toEqual([1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 2, 3, 4, 5, 6]);
});

test('with no terminal they end the command with exit 1, and do not keep the next from the others', async () => {
  const { box, call, state, bodies } = await withBacklog(8, { steps: failing([2, 3, 4, 5, 6], 'Not JSON.') });
  const { code, stdout } = await box.run(['ingest', '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { error: { code: 'bad-model-output' }, data: { outcome: 'failures', ingested: 1, failed: 5, calls: 11, left: 7 } },
  ]);
  expect((await state()).problem.message).toBe('The last run gave up at 6 of 8, and has 7 conversations left.');
  await box.run(['ingest']);
  expect(Object.keys(await bodies())).toEqual(['note-1', 'note-7', 'note-8']);
  const { controls, problem, outcome } = await call('run/dismiss');
  expect([controls, problem, outcome]).toEqual([['undo'], undefined, 'failures']);
});

test('what ended a run is not shown once it is put right, and later turns do not reopen a run', async () => {
  const { box, call, model, state, sessions, finish, ended } = await withBacklog(2, {
    steps: [dictated, hanging, dictated],
  });
  await call('run/start');
  await expect.poll(model.hanging).toBe(1);
  const first = (await state()).log[0].conversation.id;
  expect((await call('run/control', { action: 'skip', conversation: first })).tally.skipped).toBe(0);
  await box.data(['off']);
  expect(await ended()).toMatchObject({ cause: { code: 'memory-off' }, controls: ['dismiss', 'undo'], position: 1 });
  await box.data(['on']);
  expect((await state()).cause).toBeUndefined();

  await finish('run/continue');
  claudeSession(box, { id: sessions[0].id, date: '2026-03-09T00:00:00Z' }).turn('One more thing.');
  expect((await call('run/plan')).owed).toBe(1);
  expect(await state()).toMatchObject({ outcome: 'complete', left: 0, controls: ['undo'] });
});

test('a run that version 0.1.0 left, with no queue, goes on within its paths, limit and budget', async () => {
  const { box, sessions, taken } = await withBacklog(5);
  const paths = sessions.slice(1).map(({ path }) => path);
  await box.data(['ingest', ...paths, '--limit', '3', '--max-requests', '1']);
  await box.data(['stop']);
  const machine = await openStore(join(box.home, 'machine', 'store.sqlite'), MACHINE_FORMAT);
  machine.run('DELETE FROM run_queues');
  await machine.close();

  expect(await box.data(['run', 'status'])).toMatchObject({ left: 2, budgetLeft: { budgetRequests: 0 } });
  expect(await box.data(['run', 'resume', '--max-requests', '9'])).toMatchObject({ ingested: 3, owed: 1 });
  expect(taken()).toEqual([2, 3, 4]);
});
