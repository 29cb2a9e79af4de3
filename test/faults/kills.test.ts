import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { dictated, withModel } from '../support/distilling';
import { isRunning, killSidecar } from '../support/processes';
import { seededRandom } from '../support/random';
import { killedWriter } from '../store/kill-writer';
import { HOUR_MS, times } from './scale';

test.each(Array.from({ length: times(10, 1) }, (_, home) => home + 1))(
  'sidecar %i, killed among writes, erasures, live walks and runs, loses nothing acknowledged and files no turn twice',
  async (home) => {
    // Each answer differs, so a turn that was filed twice would leave its note with two versions.
    let answers = 0;
    const { box } = await withModel({
      steps: [(request) => dictated({ newTurns: request.newTurns.replaceAll(':= ', `:= Answer ${++answers} on `) })],
    });
    await box.data(['config', 'set', 'cap.usd', '1000']);
    const random = seededRandom();
    for (let skipped = 0; skipped < home * 1000; skipped++) random();
    const [kept, forgotten, said] = [new Set(), new Set(), []];
    let serial = 0;
    const word = () => `w${(++serial * 2_654_435_761).toString(36)}`;
    const say = (session) => {
      said.push(`turn-${word()}`);
      return session.turn(`${said.at(-1)} := ${word()} ${word()} ${word()} ${word()} ${word()} ${word()}.`);
    };

    const activities = {
      async carve(call) {
        const name = `carve-${word()}`;
        await call('notes/remember', { name, body: `${word()} ${word()} ${'padding '.repeat(random() * 3000)}` });
        kept.add(name);
      },
      async forget(call) {
        const name = `mistake-${word()}`;
        await call('notes/remember', { name, body: `${word()} ${word()} ${word()}` });
        await call('notes/forget', { name });
        forgotten.add(name);
        await sleep(random() * 200);
      },
      async walk(call, session) {
        await call('walk/wake', { input: { path: say(session).path } });
        await sleep(random() * 60);
      },
      async run(call) {
        say(say(claudeSession(box, { date: '2026-01-01' })));
        await call('run/start');
        while ((await call('run/status')).run.active) await sleep(10);
      },
    };

    for (let kill = 0; kill < times(30, 8); kill++) {
      const { pid, attention } = await box.data(['status']);
      const { call } = await box.window();
      expect(attention).toEqual([]);
      const session = claudeSession(box);
      const busy = Object.values(activities).filter(() => kill === 0 || random() < 0.6);
      const done = new Set();
      const ends = busy.map(async (activity) => {
        try {
          for (; ; done.add(activity)) await activity(call, session);
        } catch (error) {
          return error.code;
        }
      });
      // Counted in work and not in time, so that a slow machine too is killed late as well as early.
      if (kill % 3 === 0) await expect.poll(() => done.size).toBe(busy.length);
      await sleep(random() * 350);
      await killSidecar(box);
      expect([isRunning(pid), await Promise.all(ends)]).toEqual([false, busy.map(() => 'sidecar-unavailable')]);
    }

    expect(await box.data(['ingest'])).toMatchObject({ owed: 0, failed: 0 });
    const versions = new Map((await box.data(['export'])).notes.map((note) => [note.name, note.versions.length]));
    expect([...kept, ...said].filter((name) => versions.get(name) !== 1)).toEqual([]);
    expect([...forgotten].filter((name) => versions.has(name))).toEqual([]);
    expect(Math.min(kept.size, forgotten.size, said.length)).toBeGreaterThan(0);
    expect((await box.data(['doctor'])).checks.filter(({ state }) => state === 'failed')).toEqual([]);
  },
  HOUR_MS,
);

test(
  'a store killed while it migrates and takes snapshots has every row, and has had each step once',
  async () => {
    const { format, killAndCheck } = await killedWriter();
    const random = seededRandom();
    await killAndCheck('after a write', 50);
    for (let kill = 1; kill <= times(200, 10); kill++) {
      format.push(`INSERT INTO totals VALUES (2, 1) ON CONFLICT DO UPDATE SET total = total + 1`);
      await killAndCheck('while opening', random() * 80, (store) =>
        expect(store.count('SELECT total FROM totals WHERE id = 2')).toBe(kill),
      );
    }
  },
  HOUR_MS,
);
