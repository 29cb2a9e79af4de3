import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import initSqlJs from 'sql.js';
import { expect, test } from 'vitest';
import { markOff } from '../../sidecar/connect/off-switch';
import { waymark } from '../support/waymark';
import { opencode } from '../transcripts/fixtures';

/** The columns of OpenCode's tables that are read. `test/agents/` reads the database of the real program. */
const SCHEMA = `
  CREATE TABLE session (id PRIMARY KEY, parent_id, directory, permission, time_created, time_updated);
  CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
  CREATE TABLE part (id PRIMARY KEY, message_id, data);
  CREATE TABLE session_message (session_id, type);`;

async function history(box, path = join(box.user, '.local/share/opencode/opencode.db')) {
  const database = new (await initSqlJs()).Database();
  database.exec(SCHEMA);
  let count = 0;
  const run = (sql, values = []) => {
    database.run(sql, values);
    box.write(path, database.export());
  };
  function say(session, text, { directory = box.project, parent = null, began = Date.now() } = {}) {
    for (const [role, words] of Object.entries({ user: text, assistant: 'Noted.' })) {
      const time = { created: began + ++count, completed: began + count };
      const { info, parts } = opencode(count, role, [words], { time });
      database.run('INSERT INTO message VALUES (?, ?, ?, ?)', [
        info.id,
        session,
        info.time.created,
        JSON.stringify(info),
      ]);
      database.run('INSERT INTO part VALUES (?, ?, ?)', [parts[0].id, info.id, JSON.stringify(parts[0])]);
    }
    const values = [session, parent, directory, began, count];
    run('INSERT INTO session VALUES (?, ?, ?, NULL, ?, ?) ON CONFLICT DO UPDATE SET time_updated = ?5', values);
  }
  return { path, run, say };
}

const bodies = async (box) => (await box.data(['list'])).notes.map(({ body }) => body).sort();

test("only the project's own sessions are filed, a window follows them, and a deleted one stays out", async () => {
  const box = waymark();
  box.env.XDG_DATA_HOME = join(box.root, 'data');
  const { path, run, say } = await history(box, join(box.root, 'data/opencode/opencode.db'));
  const [queue, cache] = ['We decided to use NATS for the queue.', 'We decided to use Valkey for the cache.'];
  say('ses_a', queue);
  for (let turn = 0; turn < 15; turn++) say('ses_a', `And step ${turn}?`);
  say('ses_sub', 'We decided to use Kafka for events.', { parent: 'ses_a' });
  say('ses_blog', 'We decided to use Hugo for the blog.', { directory: join(box.root, 'blog') });
  say('ses_off', 'We decided to use Vault for the keys.');
  markOff(box.home, 'ses_off');
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['ingest', '--yes']);
  expect(await bodies(box)).toEqual([queue]);
  const { conversations } = await box.data(['read', `${path}#ses_a`]);
  expect(conversations).toMatchObject([{ id: 'ses_a', source: 'opencode', messages: { length: 32 } }]);

  const window = await box.window();
  await window.call('projects/attach');
  say('ses_b', cache);
  run(`DELETE FROM session WHERE id = 'ses_a'`);
  await expect.poll(() => window.events['walk/landed']).not.toEqual([]);
  expect(await bodies(box)).toEqual([queue, cache]);
  expect((await box.run(['history', 'show', 'ses_a'])).stdout).toContain('And step 14?');

  await box.data(['history', 'delete', 'ses_b']);
  run('UPDATE session SET time_updated = 0');
  await box.data(['ingest', '--yes']);
  expect((await box.run(['history', 'list'])).stdout).not.toContain('We decided to use Valkey');
  expect(await box.error(['read', `${path}#ses_a`])).toMatchObject({ message: expect.stringContaining('no session') });
});

test('damage and a new layout are reported, and the rest is read', async () => {
  const box = waymark();
  const path = join(box.root, 'elsewhere', 'work.sqlite');
  box.env.OPENCODE_DB = path;
  const { run, say } = await history(box, path);
  say('ses_a', 'We decided to use NATS for the queue.');
  run(`UPDATE part SET data = '{"private words' WHERE id = 'prt_2_0'`);
  run(`INSERT INTO session VALUES ('ses_new', NULL, ?, NULL, 1, 1)`, [box.project]);
  run(`INSERT INTO session_message VALUES ('ses_new', 'user')`);
  const damaged = box.write(join(box.user, '.local/share/opencode/opencode.db'), 'Not SQLite at all. '.repeat(99));
  await box.data(['on']);
  const { stdout } = await box.run(['doctor']);
  expect(stdout).toContain(`${damaged} cannot be read (file is not a database)`);
  expect(stdout).toContain(`${path}#ses_a: row prt_2_0 is not a JSON object, and was skipped.`);
  expect(stdout).toMatch(/#ses_new: no message could be read.*"session_message".*changed its format/);
  expect((await box.run(['history', 'list'])).stdout).toContain('We decided to use NATS');
});

test('a session from the folder that had the path before is left out', async () => {
  const box = waymark();
  const { say } = await history(box);
  say('ses_old', 'The old shop.', { began: Date.now() - 60_000 });
  await box.data(['on']);
  renameSync(box.project, join(box.root, 'old'));
  mkdirSync(box.project);
  await box.data(['on']);
  say('ses_new', 'The new shop.');
  const { stdout } = await box.run(['history', 'list']);
  expect([stdout.includes('The old shop'), stdout.includes('The new shop')]).toEqual([false, true]);
});
