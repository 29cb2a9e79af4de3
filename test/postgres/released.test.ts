import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waymark } from '../support/waymark';
import { countOf, usePostgres } from './support';

const { database, linked } = usePostgres();

/**
 * A home and its server as 0.1.0 wrote them. They are never regenerated. `blog` and `wiki` are clones of one template,
 * which it merged. `shop` took the name `notebook`, forgot `merger` and deleted a conversation, then turned its memory
 * sync off and forgot `raise`. All three stayed on the server.
 */
const FIXTURE = 'test/postgres/fixtures/1';

test('after an upgrade, what 0.1.0 left on the server is erased, and the projects that it merged come apart', async () => {
  const [db, box] = [await database(), waymark()];
  db.load(readFileSync(join(FIXTURE, 'server.sql')));
  mkdirSync(box.home);
  execFileSync('tar', ['xzf', join(FIXTURE, 'home.tar.gz'), '-C', box.home]);
  const keys = join(box.home, 'sync-keys.json');
  writeFileSync(keys, readFileSync(keys, 'utf8').replace('URL', db.url()));
  expect(await countOf(db, 'waymark.backup_parts')).toBe(1);

  const window = await box.window();
  const call = (project, method, params = {}) => window.call(method, { target: { cwd: box.root, project }, ...params });
  const names = async (project) => (await call(project, 'notes/list')).notes.map(({ name }) => name).sort();
  await expect.poll(() => countOf(db, 'waymark.backup_parts')).toBe(0);
  await call('blog', 'notes/forget', { name: 'wiki' });
  await call('wiki', 'notes/forget', { name: 'blog' });
  await call('blog', 'notes/remember', { name: 'feeds', body: 'Feeds are Atom.' });
  for (const project of ['blog', 'wiki', 'blog']) await call(project, 'sync/now');
  expect([await names('blog'), await names('wiki')]).toEqual([['blog', 'feeds'], ['wiki']]);

  const fresh = await linked(db);
  await fresh.sync();
  expect(Object.keys(await fresh.bodies())).toEqual(['build']);
  await fresh.data(['config', 'set', 'sync.name', 'notebook', '--scope', 'project']);
  await fresh.sync();
  expect(Object.keys(await fresh.bodies()).sort()).toEqual(['build', 'deploys']);
});
