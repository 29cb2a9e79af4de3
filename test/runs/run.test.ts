import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { describePhase } from '../../sidecar/wording/format';
import { emptyBill } from '../../sidecar/protocol/bill';
import { Attempt } from '../../sidecar/walker/runs/attempt';
import { FailureStreak } from '../../sidecar/walker/runs/failure-streak';
import { claudeSession } from '../support/conversations';
import { dictated, PRICES } from '../support/distilling';
import { failing, hanging, withBacklog } from './backlog';
import { notesReply } from '../support/scripted-model';
import { waymark } from '../support/waymark';

describe('before it starts', () => {
  test('it says whether the switch or the seat is missing', async () => {
    const box = waymark();
    expect(await box.error(['ingest'])).toMatchObject({ exit: 1, code: 'memory-off' });
    await box.data(['on']);
    expect(await box.error(['ingest'])).toMatchObject({ exit: 1, code: 'no-seat' });
  });

  test('a dry run gives the count, the tokens and the price, and calls and keeps nothing', async () => {
    const { box, model, call } = await withBacklog(3);
    const plan = await box.data(['ingest', '--dry-run']);
    expect(plan).toMatchObject({ ingested: 0, owed: 3, calls: 0, estimated: true, estimate: { calls: 3 } });
    expect(plan.usd).toBeCloseTo((plan.tokens.input + plan.tokens.cached + plan.tokens.output * 5) / 1e6);
    expect(plan.usd).toBeGreaterThan(0);
    expect((await box.run(['ingest', '--dry-run', '--limit', '2'])).stdout).toMatch(
      /2026-03-01 to 2026-03-03.*2 of 3 owed.*\$0\.00\d+, estimated/s,
    );

    const foreign = claudeSession(box, { cwd: '/somewhere/else' }).turn('foreign := Given by path.');
    expect(await box.data(['ingest', '--dry-run', foreign.path])).toMatchObject({ owed: 1 });
    expect([model.requests, (await call('sidecar/status')).conversations]).toEqual([[], 3]);
    expect(await box.data(['ingest', foreign.path])).toMatchObject({ ingested: 1, created: 1, owed: 0 });
  });

  test('a dry run does not create the store file that it is given', async () => {
    const { box, sessions } = await withBacklog(1);
    const ingest = ['ingest', sessions[0].path, '--db', 'new.db'];
    expect(await box.data([...ingest, '--dry-run'])).toMatchObject({ owed: 1, estimate: { calls: 1 } });
    expect(readdirSync(box.project)).toEqual([]);
    expect(await box.data(ingest)).toMatchObject({ ingested: 1, created: 1 });
    expect(await box.data([...ingest, '--dry-run'])).toMatchObject({ owed: 0 });
  });
});

test('a run leads on to connecting an agent until one is, and once undone it lists no notes', async () => {
  const { box } = await withBacklog(2);
  expect((await box.run(['ingest', '--limit', '1'])).stdout).toContain(
    'Connect one with "waymark install claude-code"',
  );
  await box.data(['install', 'claude-code']);
  expect((await box.run(['ingest'])).stdout).not.toContain('waymark install');
  await box.data(['run', 'undo']);
  const { stdout } = await box.run(['run', 'status']);
  expect(stdout).toContain('what it filed from 1 conversation was taken back');
  expect(stdout).not.toContain('1 new');
});

describe('limits', () => {
  test('a limit takes the first few, and the order and the pause are remembered', async () => {
    const { box, taken } = await withBacklog(4);
    expect(await box.data(['ingest', '--limit', '1'])).toMatchObject({ ingested: 1, owed: 3, calls: 1, usd: 0.0002 });
    await box.data(['ingest', '--limit', '1', '--order', 'newest', '--pause', '0.01']);
    await box.data(['ingest']);
    expect(taken()).toEqual([1, 4, 3, 2]);
    expect((await box.data(['config', 'get', 'ingest.pauseSeconds'])).value).toBe(0.01);
  });

  test('a run starts no live walk of the conversations that it leaves owed', async () => {
    const { box, model } = await withBacklog(0, { steps: [{ delayMs: 1500 }] });
    for (const text of ['Said since memory was on.', 'This too.']) claudeSession(box).turn(text);
    expect(await box.data(['ingest', '--limit', '1', '--order', 'newest'])).toMatchObject({ ingested: 1, owed: 1 });
    expect(model.requests).toHaveLength(1);
  });

  test('a budget in dollars is never passed, and the rest stays owed', async () => {
    const steps = [(request) => ({ text: dictated(request), usage: { input: 1500, output: 500 } })];
    const { box } = await withBacklog(12, { steps });
    const tally = await box.data(['ingest', '--budget', '0.03']);
    expect(tally).toMatchObject({ status: 'budget', failed: 0, owed: 12 - tally.ingested });
    expect(tally.ingested).toBeGreaterThan(2);
    expect(tally.usd).toBeLessThanOrEqual(0.03);
  });

  test('a model that writes up to its limit cannot pass the budget either', async () => {
    const longest = ({ body }) => ({ usage: { input: 1000, output: body.max_tokens ?? body.max_completion_tokens } });
    const { box } = await withBacklog(5, { steps: [longest], model: { ...PRICES, contextTokens: 200_000 } });
    const { status, usd } = await box.data(['ingest', '--budget', '0.02']);
    expect(status).toBe('budget');
    expect(usd).toBeGreaterThan(0.015);
    expect(usd).toBeLessThanOrEqual(0.02);
  });

  test('an unpriced model shows no dollars, and takes a budget in requests', async () => {
    const { box } = await withBacklog(3, { model: {} });
    expect(await box.error(['ingest', '--budget', '1'])).toMatchObject({
      exit: 2,
      message: expect.stringContaining('Limit the number of requests'),
    });
    expect(await box.data(['ingest', '--max-requests', '2'])).toMatchObject({
      status: 'budget',
      calls: 2,
      owed: 1,
      usd: null,
    });
    expect((await box.run(['ingest'])).stdout).not.toContain('$');
  });
});

describe('controls', () => {
  test('its state is pushed to every client, with the bill ticking as the model streams', async () => {
    const steps = [
      dictated,
      (request) => ({ text: dictated(request), thinking: 'Let me think this over.', hang: 'midway' }),
    ];
    const { box, call, model } = await withBacklog(2, { steps });
    const { events } = await box.window();
    await call('run/start');
    await expect.poll(() => events['run/changed'].at(-1)?.tally.tokens.thinking).toBeGreaterThan(0);
    expect(events['run/changed'].at(-1)).toMatchObject({
      position: 1,
      total: 2,
      leftMs: expect.any(Number),
      current: { phase: 'distilling', conversation: { title: expect.stringContaining('note-2') }, stalled: false },
      tally: { created: 1, calls: 2 },
      log: [{ outcome: 'ingested', footprint: { created: ['note-1'] }, bill: { usd: 0.0002 } }],
    });
    expect(await box.error(['ingest'])).toMatchObject({ code: 'run-busy' });
    model.release();
    await expect
      .poll(() => events['run/changed'].at(-1))
      .toMatchObject({ status: 'done', active: false, tally: { usd: 0.0004, estimated: false } });
  });

  test('pause holds once the current conversation has landed, and resume goes on', async () => {
    const { box, call, model, state, taken } = await withBacklog(3, { steps: [hanging, dictated] });
    await call('run/start');
    await expect.poll(model.hanging).toBe(1);
    expect(await box.data(['run', 'pause'])).toMatchObject({ status: 'pausing' });
    model.release();
    await expect.poll(state).toMatchObject({ status: 'paused', position: 1, tally: { created: 1 } });
    const { leftMs } = await state();
    expect((await box.data(['run', 'status'])).leftMs).toBe(leftMs);
    expect(taken()).toEqual([1]);
    await box.data(['run', 'resume']);
    await expect.poll(state).toMatchObject({ status: 'done', tally: { ingested: 3 } });
  });

  test('restart makes a fresh call, bills the dropped one and ignores its late answer', async () => {
    const late = { text: notesReply({ name: 'late', body: 'From the dropped call.' }), hang: true };
    const { box, call, model, state, bodies } = await withBacklog(1, { steps: [late, hanging] });
    await call('run/start');
    await expect.poll(model.hanging).toBe(1);
    await box.data(['run', 'restart']);
    await expect.poll(model.hanging).toBe(2);
    expect((await state()).current.restarts).toBe(1);
    model.release();
    await expect.poll(state).toMatchObject({ status: 'done', tally: { ingested: 1, failed: 0, calls: 2 } });
    expect(Object.keys(await bodies())).toEqual(['note-1']);
  });

  test('skip leaves the conversation owed, and stop lands the current one first', async () => {
    const { box, call, model, state, bodies } = await withBacklog(4, { steps: [hanging] });
    await call('run/start');
    await expect.poll(model.hanging).toBe(1);
    await box.data(['run', 'skip']);
    await expect.poll(model.hanging).toBe(2);
    expect(await box.data(['run', 'stop'])).toMatchObject({ status: 'stopping' });
    model.release();
    await expect
      .poll(state)
      .toMatchObject({ status: 'stopped', position: 2, tally: { ingested: 1, skipped: 1, failed: 0, owed: 3 } });
    expect(Object.keys(await bodies())).toEqual(['note-2']);
    expect(await box.error(['run', 'pause'])).toMatchObject({ exit: 1, code: 'no-run' });
  });

  test('Ctrl+C stops after the current conversation, and a second drops it', async () => {
    const { box, model } = await withBacklog(3, { steps: [hanging] });
    for (const [presses, ingested] of [
      [1, 1],
      [2, 0],
    ]) {
      const ingest = box.start(['ingest', '--json']);
      await expect.poll(model.hanging).toBe(1);
      ingest.child.kill('SIGINT');
      await expect.poll(async () => (await box.data(['run', 'status'])).status).toBe('stopping');
      if (presses === 2) ingest.child.kill('SIGINT');
      else model.release();
      const { code, stdout } = await ingest.done;
      expect([code, JSON.parse(stdout).data]).toMatchObject([0, { status: 'stopped', ingested, owed: 2 }]);
    }
  });

  test('a minute without output is called a possible stall, until output comes', () => {
    let now = 0;
    const attempt = new Attempt('key', () => now);
    attempt.setPhase('distilling');
    now = 59_000;
    expect(describePhase(attempt.progress())).toBe('distilling 59s');
    now = 75_000;
    expect(describePhase(attempt.progress())).toBe('distilling 1m 15s, no output for 1m 15s: the call may be stalled');
    attempt.updateBill({ ...emptyBill(), tokens: { input: 9, cached: 0, output: 1, thinking: 0 } });
    expect(attempt.progress().stalled).toBe(false);
  });
});

describe('failures', () => {
  test('scattered ones leave their conversations owed, and the run is no success until they are filed', async () => {
    const { box, model, state } = await withBacklog(6, { steps: failing([1, 3, 4, 5], 'Not JSON.') });
    const { code, stdout } = await box.run(['ingest']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Ended with 4 failures: 2 conversations ingested, 4 failed, 4 still owed.*run resume/s);
    expect(await state()).toMatchObject({ status: 'done', outcome: 'failures', problem: { code: 'run-failed' } });
    model.script(dictated);
    expect(await box.data(['run', 'resume'])).toMatchObject({ outcome: 'complete', ingested: 6, failed: 0 });
  });

  test('causes may be mixed, and a conversation that needed no call does not end a streak', () => {
    const streak = new FailureStreak();
    const verdicts = ['bad-model-output', 'model-server', 'model-rejected', 'internal', 'model-login'].map((code) => {
      streak.recordSuccess(false);
      return streak.recordFailure(code, { code, message: '' }).verdict;
    });
    expect(verdicts).toEqual(['go-on', 'go-on', 'go-on', 'go-on', 'pause']);
  });

  test('three with one cause at the very start end the run with that cause', async () => {
    const { box, taken } = await withBacklog(5, { steps: [{ status: 401 }] });
    expect(await box.error(['ingest'])).toMatchObject({ exit: 1, code: 'model-login' });
    expect(taken()).toEqual([1, 2, 3]);
  });

  test.each([1, 2])('a run of %i in which nothing lands has failed, and can be taken up', async (count) => {
    const { box, model } = await withBacklog(count, { steps: [{ status: 401 }] });
    expect(await box.error(['ingest'])).toMatchObject({ exit: 1, code: 'model-login' });
    model.script(dictated);
    expect(await box.data(['run', 'resume'])).toMatchObject({ status: 'done', ingested: count, owed: 0 });
  });

  test('a failed run stops asking for a fix once its conversations have been filed', async () => {
    const { box, model, sessions, state } = await withBacklog(1, { steps: [{ status: 401 }] });
    const { stderr } = await box.run(['ingest']);
    expect(stderr).toMatch(/: failed\. The model "scripted" needs a key .*--key-stdin"\.$/m);
    expect(await state()).toMatchObject({ cause: { code: 'model-login' }, tally: { owed: 1 } });
    expect((await box.error(['extract', '--input', sessions[0].path])).message).toMatch(/--key-stdin"\.$/);
    model.script(dictated);
    await box.data(['extract', '--input', sessions[0].path]);
    const { status, cause, tally } = await state();
    expect([status, cause, tally.owed]).toEqual(['failed', undefined, 0]);
    expect((await box.run(['ingest'])).stdout).toContain('"waymark ingest --redo"');
  });

  test('three later on end a command that nobody can answer', async () => {
    const { box } = await withBacklog(6, { steps: failing([2, 3, 4], { status: 401 }) });
    const { code, stdout } = await box.run(['ingest', '--json']);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      1,
      { error: { code: 'model-login' }, data: { ingested: 1, failed: 3, owed: 5 } },
    ]);
  });

  test('three later on pause an interactive run, and resuming takes them again', async () => {
    const { box, call, model, state } = await withBacklog(5, { steps: failing([2, 3, 4], { status: 401 }) });
    await call('run/start', { interactive: true });
    await expect.poll(state).toMatchObject({ status: 'paused', cause: { code: 'model-login' } });
    model.script(dictated);
    await call('models/edit', { name: 'scripted', key: 'another' });
    expect((await state()).cause).toBeUndefined();
    await box.data(['run', 'resume']);
    await expect.poll(state).toMatchObject({ status: 'done', tally: { ingested: 5, failed: 0, owed: 0 } });
  });
});

test('live walks go on during a run, and the two never take the same turn', async () => {
  const { box, call, model, state, sessions, bodies } = await withBacklog(2, { steps: [hanging, dictated] });
  await call('run/start');
  await expect.poll(model.hanging).toBe(1);
  for (const [index, { id }] of sessions.entries()) {
    await call('walk/wake', {
      input: { path: claudeSession(box, { id }).turn(`live-${index + 1} := Said during the run.`).path },
    });
  }
  await expect.poll(async () => Object.keys(await bodies())).toEqual(['live-2']);
  model.release();
  await expect.poll(async () => Object.keys(await bodies())).toEqual(['live-1', 'live-2', 'note-1', 'note-2']);
  await expect.poll(state).toMatchObject({ status: 'done' });
  expect(model.requests.flatMap((request) => request.newTurns.match(/[\w-]+(?= :=)/g)).sort()).toEqual([
    'live-1',
    'live-2',
    'note-1',
    'note-2',
  ]);
});

describe('redo and undo', () => {
  const better = (request) =>
    dictated({
      newTurns:
        request.newTurns.replace(/note-(\d) := Fact/g, 'better-$1 := Insight') +
        request.newTurns.replace(/note-1 /, ''),
    });

  test("a redo replaces the walker's notes and keeps carves and rejections; undoing it brings the old ones back", async () => {
    const { box, call, model, bodies } = await withBacklog(3);
    await box.data(['ingest']);
    await call('notes/remember', { name: 'note-2', body: 'My own words.' });
    await call('notes/reject', { name: 'note-3' });
    const before = await bodies();
    expect(await box.data(['ingest', '--redo', '--dry-run'])).toMatchObject({ owed: 3, estimate: { calls: 3 } });

    model.script(better);
    expect(await box.data(['ingest', '--redo'])).toMatchObject({ ingested: 3, created: 3 });
    expect(await bodies()).toEqual({
      'better-1': 'Insight 1.',
      'better-2': 'Insight 2.',
      'better-3': 'Insight 3.',
      'note-2': 'My own words.',
    });
    expect(model.requests[3].user.match(/note-1/g)).toHaveLength(1);

    await box.data(['run', 'undo']);
    expect([await bodies(), (await call('sidecar/status')).owed]).toEqual([before, 0]);
    await box.data(['run', 'undo']);
    expect([await bodies(), (await call('sidecar/status')).owed]).toEqual([{ 'note-2': 'My own words.' }, 3]);
  });

  test('a redo that stopped goes on without paying again, and the ledger says who walked', async () => {
    const { box, call, window, taken, sessions } = await withBacklog(3);
    await window.request('models/seat', { seat: 'primary', name: 'builtin' });
    await box.data(['ingest']);
    await window.request('models/seat', { seat: 'primary', name: 'scripted' });
    expect(await box.data(['ingest', '--redo', '--limit', '1'])).toMatchObject({ ingested: 1, owed: 2 });
    await box.data(['ingest', '--redo', sessions[1].path]);
    await box.data(['ingest', '--redo']);
    expect(taken()).toEqual([1, 2, 3]);
    expect((await call('walk/trail', { limit: 3 })).chips.map((chip) => chip.distiller)).toEqual([
      'scripted',
      'scripted',
      'scripted',
    ]);
  });
});
