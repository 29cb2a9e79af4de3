import { expect, test } from 'vitest';
import { jsonLines, plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { seededRandom } from '../support/random';
import { expectSame } from '../sync/machines';
import { countOf, usePostgres } from './support';

const { database, linked } = usePostgres();
const STEPS = Number(process.env.WAYMARK_STEPS ?? 400);

test('three homes converge under random edits, wrong clocks, offline spells and killed connections', async () => {
  const random = seededRandom();
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const db = await database();
  const homes = await Promise.all([0, 1, 2].map(() => linked(db)));
  const [edited, doomed] = [
    ['alpha', 'Beta note', 'beta-note', 'gamma', 'delta'],
    ['omega', 'sigma'],
  ];
  const carved = new Set();
  const forgotten = new Set();
  let step = 0;

  const word = () => `w${step}x${Math.floor(random() * 1e6)}q`;
  const anyName = () => pick([...edited, ...doomed]);
  const anyDate = () => new Date(Date.UTC(1999 + Math.floor(random() * 60), 0, 1 + step)).toISOString();
  const writing = (write) => async (home) => {
    const [name, body] = [anyName(), `${word()} ${word()} ${word()}.`];
    await write(home, name, body);
    if (edited.includes(name)) carved.add(body);
  };
  const acts = [
    writing((home, name, body) => home.remember(name, body)),
    writing((home, name, body) => {
      const line = jsonLines([{ name, body, date: anyDate(), author: pick(['walker', 'agent', 'user']) }]);
      return home.call('notes/import', { input: { base64: btoa(line), name: '-' } });
    }),
    (home) =>
      home.extract(
        `talk-${step}.jsonl`,
        plain([`${pick(['gamma', 'omega', `own-${step}`])} := ${word()} ${word()}.`], anyDate()),
      ),
    (home) => home.call('notes/pin', { name: anyName(), pinned: random() < 0.5 }),
    (home) => home.call(pick(['notes/reject', 'notes/undo', 'notes/accept']), { name: anyName() }),
    async (home) => {
      if (random() < 0.5) return;
      const { name, versions } = await home.call('notes/show', { name: pick(doomed) });
      await home.call('notes/forget', { name });
      for (const { body, sources } of versions) if (sources.length === 0) forgotten.add(body);
    },
    (home) => (home.wire.state = random() < 0.4 ? 'down' : 'up'),
    (home) => ((home.wire.cutAfter = 6 + Math.floor(random() * 16)), home.sync()),
    (home) => home.sync(),
    () => Promise.allSettled(homes.map((home) => home.sync())),
  ];
  for (; step < STEPS; step++) {
    await Promise.resolve(pick(acts)(pick(homes))).catch((error) =>
      expect(['not-found', 'sync-server']).toContain(error.code),
    );
  }

  for (const { wire } of homes) Object.assign(wire, { state: 'up', cutAfter: Infinity });
  for (let round = 0; round < 3; round++) for (const home of homes) await home.sync();
  const { notes } = await expectSame(homes);
  for (const home of homes) expect(await home.sync()).toMatchObject({ sent: 0, received: 0 });

  const kept = notes.flatMap((note) => note.versions.map(({ body }) => body));
  expect(kept).toEqual(expect.arrayContaining([...carved]));
  expect(Math.min(carved.size, forgotten.size, homes[0].wire.cuts + homes[1].wire.cuts)).toBeGreaterThan(3);
  const late = await linked(db);
  await late.sync();
  await expectSame([homes[0], late]);
  for (const { home } of [...homes, late])
    for (const body of forgotten) expect(filesHolding(home, body.split(' ')[0])).toEqual([]);
});

test('a write that commits late is not passed over, and one that waited behind it does not undo its forgetting', async () => {
  const db = await database();
  const [slow, quick, reader] = await Promise.all([0, 1, 2].map(() => linked(db)));
  await slow.remember('first', 'It was there before.');
  for (const home of [slow, quick, reader]) await home.sync();

  // The next write takes its numbers, and then stalls before it commits.
  const holder = await db.session();
  await holder.query(`SELECT pg_advisory_lock(7); CREATE SEQUENCE writes;
    CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN IF nextval(''writes'') = 1 THEN PERFORM pg_advisory_xact_lock(7); END IF; RETURN NULL; END';
    CREATE TRIGGER stall AFTER INSERT ON waymark.records FOR EACH STATEMENT EXECUTE FUNCTION stall()`);
  const waiting = () => countOf(db, `pg_stat_activity WHERE wait_event_type = 'Lock'`);
  await slow.remember('slow', 'It began first.');
  const writes = [slow.call('notes/forget', { name: 'first' })];
  await expect.poll(waiting).toBe(1);
  await quick.remember('first', 'It was edited while it was being forgotten.');
  await quick.remember('quick', 'It began second.');
  writes.push(quick.sync());
  await expect.poll(waiting).toBe(2);
  expect(await reader.sync()).toMatchObject({ received: 0 });

  await holder.end();
  await Promise.all(writes);
  await reader.sync();
  expect(Object.keys(await reader.bodies())).toEqual(['quick', 'slow']);
});

test('a database that is restored from an older dump, or damaged, is made whole again', async () => {
  const db = await database();
  const [laptop, desktop] = await Promise.all([0, 1].map(() => linked(db)));
  await laptop.remember('merger', 'We merge with Wombat in June.');
  await laptop.sync();
  const older = db.dump();
  await laptop.call('notes/forget', { name: 'merger' });
  await laptop.remember('later', 'Written after the dump.');
  await laptop.sync();

  // The desktop's writes take the head past the laptop's cursor before the laptop looks.
  laptop.wire.state = 'down';
  db.load(older);
  const bodies = { later: 'Written after the dump.' };
  for (const name of ['one', 'two', 'three']) await desktop.remember(name, (bodies[name] = `This is ${name}.`));
  await desktop.sync();
  laptop.wire.state = 'up';
  await laptop.sync();
  await desktop.sync();
  expect(await desktop.bodies()).toEqual(bodies);
  expect(filesHolding(desktop.home, 'wombat')).toEqual([]);

  await db.sql(`UPDATE waymark.records SET body = set_byte(body, 20, get_byte(body, 20) # 1)`);
  const fresh = await linked(db);
  await fresh.sync();
  expect((await fresh.run(['sync', 'status'])).stdout).toContain('5 records could not be decrypted');
  await laptop.data(['sync', 'setup', '--yes', db.url()], { input: 'correct horse battery staple\n' });
  await fresh.sync();
  await expectSame([laptop, fresh]);
});
