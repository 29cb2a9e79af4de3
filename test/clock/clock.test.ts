import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ClockRepair } from '../../sidecar/core/clock-repair';
import { MACHINE_FORMAT } from '../../sidecar/store/machine-format';
import { openStore } from '../../sidecar/store/open';
import { PATIENT } from '../clients/hooks-support';
import { openModels, withModel } from '../models/fixture';
import { claudeSession, jsonLines } from '../support/conversations';
import { waymark } from '../support/waymark';

const DAY_MS = 86_400_000;

/** A machine whose clock can be set. The sidecar and the commands read it, from a file, each time that they look. */
async function machine() {
  const shim = resolve('test/clock/set-clock.cjs');
  const box = waymark({ through: ['env', `NODE_OPTIONS=--require ${shim}`] });
  let days = 0;
  const setClock = (ahead) => box.write('home/days-ahead', String((days = ahead)));
  async function restart() {
    await box.stop();
    const args = ['--require', shim, resolve('dist/sidecar.js'), box.home];
    await once(spawn(process.execPath, args, { env: box.env, stdio: ['ignore', 'pipe', 'ignore'] }).stdout, 'data');
  }
  function write(prompt) {
    const now = new Date(Date.now() + days * DAY_MS);
    const session = claudeSession(box, { date: now.toISOString() }).turn(prompt);
    utimesSync(session.path, now, now);
    return session;
  }
  async function say(prompt) {
    const { id, path } = write(prompt);
    const event = { hook_event_name: 'SessionEnd', session_id: id, transcript_path: path, cwd: box.project };
    await box.run(['hook', 'claude-code'], { input: JSON.stringify(event), env: PATIENT });
  }
  setClock(0);
  await restart();
  await box.data(['seat', 'primary', 'builtin']);
  const notes = async () => (await box.data(['list'])).notes;
  return {
    ...{ box, setClock, restart, write, say, notes },
    bodies: async () => (await notes()).map(({ body }) => body).join('\n'),
    doctor: async () => (await box.data(['doctor'])).checks.filter(({ name }) => name === 'clock'),
  };
}

test.each([false, true])(
  'after a clock that was 40 days ahead, later turns are filed and win (restart: %s)',
  async (restarts) => {
    const { box, setClock, restart, write, say, notes, bodies, doctor } = await machine();
    setClock(40);
    write('We use RabbitMQ for the queue.');
    await box.data(['on']);
    await say('We use Postgres 15 as the database.');
    await expect.poll(bodies).toContain('Postgres 15');
    expect(await doctor()).toEqual([]);

    setClock(0);
    if (restarts) await restart();
    await say('We moved to Postgres 16 as the database.');
    await expect.poll(bodies).toContain('Postgres 16');
    expect(await bodies()).not.toMatch(/Postgres 15|RabbitMQ/);
    expect(Date.parse((await notes())[0].date)).toBeLessThan(Date.now() + 60_000);
    expect(await doctor()).toMatchObject([
      { detail: expect.stringContaining('40 days ahead'), fix: { action: 'ingest' } },
    ]);
    expect(await box.data(['ingest', '--redo'])).toMatchObject({ ingested: 3 });
    expect(await bodies()).toContain('Postgres 16');
  },
);

test('a transcript from the future that is first read afterwards loses to a later one', async () => {
  const { box, setClock, write, bodies } = await machine();
  setClock(40);
  write('We use Postgres 15 as the database.');
  setClock(0);
  write('We use Postgres 16 as the database.');
  await box.data(['on']);
  await box.data(['ingest']);
  expect(await bodies()).toMatch(/^[^\n]*Postgres 16[^\n]*$/);
});

test('a clock that is years behind changes no date, and doctor says so', async () => {
  const { box, setClock, notes, doctor } = await machine();
  await box.data(['remember', 'queue', 'We use RabbitMQ.']);
  const before = await notes();
  setClock(-3000);
  expect(await doctor()).toMatchObject([{ state: 'warning', detail: expect.stringContaining('The clock says') }]);
  setClock(0);
  expect(await notes()).toEqual(before);
});

test('an imported note from the future loses to a later one, even when it is imported again', async () => {
  const { box, bodies } = await machine();
  const line = (body, days) =>
    jsonLines([{ name: 'db', author: 'walker', body, date: new Date(Date.now() + days * DAY_MS) }]);
  const input = line('Postgres 15.', 40);
  await box.data(['import', '-'], { input });
  await box.data(['import', '-'], { input: line('Postgres 16.', 0) });
  await box.data(['import', '-'], { input });
  expect(await bodies()).toBe('Postgres 16.');
});

test("what was spent under a future date uses up neither today's cap nor that day's", async () => {
  const { clock, distil, close, home } = await withModel({});
  const ahead = (clock.now = Date.now() + 40 * DAY_MS);
  await distil({ purpose: 'live' });
  close();
  const store = await openStore(join(home, 'machine.db'), MACHINE_FORMAT);
  new ClockRepair(store, () => undefined).check();
  store.close();

  const later = await openModels({}, home);
  for (later.clock.now of [Date.now(), ahead]) expect(later.models.capState().requests.used).toBe(0);
  expect(later.total().calls).toBe(1);
});
