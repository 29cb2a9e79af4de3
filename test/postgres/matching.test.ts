import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waymark } from '../support/waymark';
import { countOf, PASSPHRASE, usePostgres } from './support';

const { database } = usePostgres();

/** Gives machines that make projects from one template, with no remote. */
async function fromTemplate() {
  const [db, source] = [await database(), waymark()];
  source.git(source.project, 'init', '-q');
  source.git(source.project, 'commit', '-q', '--allow-empty', '-m', 'Template');
  async function newMachine() {
    const box = waymark();
    const window = await box.window();
    const setUp = () => window.call('sync/setup', { url: db.url(), passphrase: PASSPHRASE, yes: true });
    await setUp();
    async function project(name, notes = [name]) {
      const cwd = join(box.root, name);
      box.git(box.root, 'clone', '-q', source.project, cwd);
      box.git(cwd, 'remote', 'remove', 'origin');
      const call = (method, params = {}) => window.call(method, { target: { cwd }, ...params });
      await call('projects/on');
      for (const note of notes) await call('notes/remember', { name: note, body: `This is about ${note}.` });
      const synced = () => call('sync/now').then(() => call('notes/list'));
      return { cwd, call, names: async () => (await synced()).notes.map((note) => note.name).sort() };
    }
    return { ...box, call: window.call, setUp, project };
  }
  return { db, newMachine };
}

test('clones of a template stay apart, here and across machines, and keep their uploads through a new setup', async () => {
  const { db, newMachine } = await fromTemplate();
  const [laptop, desktop] = await Promise.all([newMachine(), newMachine()]);
  const projects = [await laptop.project('blog'), await laptop.project('wiki'), await desktop.project('game')];
  const everyones = async () => [await projects[0].names(), await projects[1].names(), await projects[2].names()];
  await everyones();
  await laptop.call('sync/leave', { erase: 'none' });
  await laptop.setUp();
  expect(await everyones()).toEqual([['blog'], ['wiki'], ['game']]);
  expect(await countOf(db, 'waymark.streams')).toBe(3);
});

test('a project joins one on the server when the person says so, and can be separated again', async () => {
  const { newMachine } = await fromTemplate();
  const [laptop, desktop] = await Promise.all([newMachine(), newMachine()]);
  const blog = await laptop.project('blog', ['theme', 'feeds']);
  await blog.names();
  const clone = await desktop.project('clone', []);
  const { cwd } = clone;
  const fix = { action: 'list-server-projects' };
  expect(await clone.call('sync/now')).toMatchObject({ received: 0, failures: [{ fix }] });
  await expect(clone.call('sync/restore')).rejects.toMatchObject({ fix });
  await expect(clone.call('sync/join', { project: 'blag' })).rejects.toMatchObject({ code: 'not-found', fix });
  expect((await desktop.run(['sync', 'join'], { cwd })).stdout).toMatch(/^\w+ +blog +same first commit.*theme/);

  expect(await desktop.data(['sync', 'join', 'blog'], { cwd })).toMatchObject({ received: 2 });
  await clone.call('notes/remember', { name: 'drafts', body: 'Drafts are in a branch.' });
  await clone.names();
  expect(await blog.names()).toEqual(['drafts', 'feeds', 'theme']);
  const other = await desktop.project('other');
  await expect(other.call('sync/join', { project: 'blog' })).rejects.toMatchObject({ fix: { action: 'link-project' } });

  await desktop.data(['sync', 'separate'], { cwd });
  await clone.call('notes/forget', { name: 'theme' });
  await blog.call('notes/forget', { name: 'drafts' });
  expect([await clone.names(), await blog.names()]).toEqual([
    ['drafts', 'feeds'],
    ['feeds', 'theme'],
  ]);
});
