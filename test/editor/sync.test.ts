import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from '../postgres/cluster';
import { countOf, PASSPHRASE } from '../postgres/support';
import { waymark } from '../support/waymark';
import { openWorkbench, type Workbench } from './workbench';

let editor: Workbench;
let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  editor = await openWorkbench();
});
afterAll(async () => {
  await editor?.close();
  await cluster?.stop();
});

test('sync is set up, a note is shared, and returning to Local only erases the uploads', async () => {
  const { box, page, answer, confirm, palette, pick, rows, toast } = editor;
  const db = await cluster.database();
  const tick = async (...labels) => {
    for (const label of labels) await pick(label);
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  };
  /** The workbench shows three notifications in 800 ms at most, and a test is faster than a person. */
  const read = async (text) => {
    await toast(text).waitFor();
    await page.waitForTimeout(800);
  };
  const givePassphrase = async (prompt) => {
    await answer(prompt, PASSPHRASE);
    await answer('Type it again', PASSPHRASE);
  };
  await box.data(['on']);
  await box.data(['remember', 'rounding', 'Invoices use banker rounding.']);
  await box.data(['remember', 'salary', 'My raise is due in June.']);

  await palette('Waymark: Set Up Sync');
  await rows.filter({ hasText: 'Sync memory' }).waitFor();
  await editor.screenshot('sync-choices');
  await tick('Back up conversations');
  await page.locator('.monaco-dialog-box', { hasText: /Turn Local only off.*shop.*2 notes/s }).waitFor();
  await editor.screenshot('sync-consent');
  await confirm('Set Up Sync');
  await answer('connection string', db.url({ role: 'mistyped' }));
  await givePassphrase('A passphrase to encrypt');
  await answer('password authentication failed', db.url());
  await read('Sync is set up');
  expect(await countOf(db, 'waymark.records')).toBe(2);

  await toast('Sync is set up').getByRole('button', { name: 'Name It' }).click();
  await answer('the same name on each machine', 'notebook');
  await expect.poll(async () => (await box.data(['sync', 'status'])).server.recognisedBy).toBe('the name notebook');

  const second = waymark();
  const { stdout } = await second.run(['sync', 'setup', '--yes', db.url()], { input: `${PASSPHRASE}\n` });
  expect(stdout).toMatch(/config set sync\.name.*"waymark sync restore"/s);
  await second.data(['on']);
  await second.data(['config', 'set', 'sync.name', 'notebook', '--scope', 'project']);
  await expect.poll(() => second.data(['sync', 'now']).then(() => second.names())).toContain('rounding');
  await second.data(['config', 'set', 'sync.name', 'journal', '--scope', 'project']);
  await second.data(['sync', 'separate']);
  await second.data(['remember', 'deploys', 'Deploys go out on Tuesdays.']);
  await second.data(['sync', 'now']);
  await second.data(['sync', 'leave']);

  await palette('Waymark: Manage Sync');
  await pick('Join a project on the server');
  await rows.filter({ hasText: 'deploys' }).waitFor();
  await editor.screenshot('sync-join');
  await pick('deploys');
  await confirm('Join');
  await read('Joined');
  expect(await box.names()).toContain('deploys');

  await palette('Waymark: Share Notes');
  await answer('connection string', db.url());
  await answer('name of the team', 'shop');
  await givePassphrase('The team’s passphrase');
  await answer('The name that teammates see', 'Ana');
  await read('Created shop');
  await toast('Created shop').getByRole('button', { name: 'Share Notes' }).click();
  await tick('rounding');
  await read('You share 1 note');
  expect((await box.data(['team', 'list'])).notes).toMatchObject([{ name: 'rounding', author: 'Ana' }]);

  const teammate = await second.window();
  await second.data(['config', 'set', 'sync.localOnly', 'false']);
  await teammate.call('team/join', { url: db.url(), space: 'shop', author: 'Ben', passphrase: PASSPHRASE });
  await second.data(['remember', 'refunds', 'Refunds need a second approval.']);
  await second.data(['team', 'share', 'refunds']);
  await box.data(['sync', 'now']);
  await palette('Waymark: Search Memory');
  await pick('shared by Ben');
  const library = await editor.view('library');
  await library.getByText('only Ben can change it').waitFor();
  expect(await library.locator('.note-page .toolbar button').count()).toBe(1);
  await library.getByRole('button', { name: 'Back to Notes' }).click();
  await library.getByLabel('Author').selectOption('teammate');
  await expect.poll(() => library.locator('.note-row .name').allInnerTexts()).toEqual(['ben/refunds']);
  await second.data(['team', 'leave', '--erase']);
  await box.data(['sync', 'now']);
  await library.getByText('No note matches').waitFor();

  await palette('Waymark: Manage Sync');
  await rows.filter({ hasText: 'Upload everything now' }).waitFor();
  await editor.screenshot('sync-manage');
  await pick('Restore everything');
  await read('nothing to restore');

  await palette('Waymark: Manage Sync');
  await pick('Local only');
  await pick('Erase all my uploads');
  await confirm('Erase');
  await toast('All your uploads were erased').waitFor();
  expect([await countOf(db, 'waymark.records'), await box.data(['sync', 'status'])]).toMatchObject([
    0,
    { localOnly: true },
  ]);
});
