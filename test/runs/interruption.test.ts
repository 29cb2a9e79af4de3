import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { dictated, PRICES, withModel } from '../support/distilling';
import { killSidecar } from '../support/processes';
import { seededRandom } from '../support/random';
import { hanging, withBacklog } from './backlog';

test('a run outlasts the client that began it, and ends as interrupted when nobody is left to see it', async () => {
  const { box, call, model, window, taken } = await withBacklog(4, { steps: [hanging] });
  const [other, hook] = [await box.window(), await box.window('background')];
  const state = async () => (await hook.call('run/status')).run;
  await call('run/start');
  await expect.poll(model.hanging).toBe(1);
  window.close();
  model.release();
  await expect.poll(taken).toEqual([1, 2]);

  other.close();
  await expect.poll(state).toMatchObject({ status: 'stopping' });
  model.release();
  await expect.poll(state).toMatchObject({ status: 'interrupted', position: 2, tally: { ingested: 2, owed: 2 } });
});

test('after a crash it says where it stopped and what it spent, and goes on within its budget', async () => {
  const { box, call, model, taken } = await withBacklog(6, { steps: [dictated, dictated, hanging, dictated] });
  await call('run/start', { budgetRequests: 5 });
  await expect.poll(model.hanging).toBe(1);
  await killSidecar(box);

  expect((await box.run(['status'])).stdout).toMatch(/Interrupted, 2 of 6 .*\$0\.00.*3 calls.*waymark run resume/s);
  expect((await box.run(['ingest', '--dry-run'])).stdout).toMatch(/cut short at 2 of 6.*4 owed/s);
  expect(await box.data(['run', 'resume'])).toMatchObject({ status: 'budget', ingested: 4, owed: 2 });
  expect(taken()).toEqual([1, 2, 3, 3, 4]);
});

test('a run that is killed at random points ends with the same notes as an unbroken one', async () => {
  const CONVERSATIONS = 24;
  const KILLS = Number(process.env.WAYMARK_KILLS ?? 6);
  const options = {
    model: { ...PRICES, contextTokens: 8000 },
    before(box) {
      for (let number = 0; number < CONVERSATIONS; number++) {
        const session = claudeSession(box, {
          id: `talk-${number}`,
          date: new Date(Date.UTC(2026, 0, number + 1)).toISOString(),
        });
        for (const turn of [0, 1, 2])
          session.turn(
            `shared-${(number + turn) % 5} := Said in ${number} at ${turn}. own-${number}-${turn} := Once. ${'filler words '.repeat(400)}`,
          );
      }
    },
  };
  const notesOf = async (box) =>
    (await box.data(['export'])).notes.map(({ name, body, date, versions }) => ({
      name,
      body,
      date,
      versions: versions.map((version) => version.body),
    }));

  const unbroken = await withModel(options);
  const { calls } = await unbroken.box.data(['ingest']);
  expect(calls).toBeGreaterThan(CONVERSATIONS);

  const { box, model } = await withModel(options);
  const random = seededRandom();
  for (let kill = 0; kill < KILLS; kill++) {
    const reached = model.requests.length + 1 + Math.floor((random() * calls) / KILLS / 2);
    const ingest = box.start(['ingest']);
    while (model.requests.length < reached && ingest.child.exitCode === null) await sleep(1);
    await sleep(random() * 15);
    await killSidecar(box);
    await ingest.done;
  }
  expect(await box.data(['ingest'])).toMatchObject({ owed: 0, failed: 0 });
  expect(await notesOf(box)).toEqual(await notesOf(unbroken.box));
  expect(model.requests.length).toBeLessThanOrEqual(calls + KILLS);
}, 180_000);
