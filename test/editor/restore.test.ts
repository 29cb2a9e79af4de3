import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scriptedChat } from '../chat/scripted-chat';
import { PATIENT } from '../clients/hooks-support';
import { claudeSession } from '../support/conversations';
import { driveChat } from './chat-drive';
import { openWorkbench, type Workbench } from './workbench';

let editor: Workbench;
let model: Awaited<ReturnType<typeof scriptedChat>>;
beforeAll(async () => {
  model = await scriptedChat();
  editor = await openWorkbench({
    extensions: [resolve('test/editor/stand-in')],
    env: { STAND_IN_URL: model.url },
    settings: { 'files.autoSave': 'off', 'chat.agent.collapseCompletedResponses': true },
    prepare: (box) => void box.write('shop/pay.py', 'retries = 2\n'),
  });
});
afterAll(async () => {
  await editor?.close();
  await model?.close();
});

const call = (name: string, input: object) => ({ calls: [{ name, input }] });
const read = (path: string) => readFileSync(join(editor.box.project, path), 'utf8');

test("with no checkpoint, @waymark's answer can undo its edits, and leaves a file that has changed since", async () => {
  const chat = driveChat(editor);
  const created = ['limits.py', 'mine.py'].map((path) => call('edit_file', { path, new_text: 'pass\n' }));
  model.script(call('edit_file', { path: 'pay.py', old_text: '2', new_text: '9' }), ...created, 'Raised.');
  await chat.send('@waymark Raise the limit.');
  for (const file of ['pay.py', 'limits.py', 'mine.py']) await chat.decide(file);
  await chat.answer(/Raised[^]*Restore Checkpoint does not undo/);
  await editor.openFile('mine.py');
  await editor.lines.getByText('pass').first().waitFor();
  await editor.page.keyboard.type('# ');
  await editor.page.keyboard.press('Control+S');
  await chat.button('Undo Edits').click();
  await expect.poll(() => editor.dialog.innerText()).toMatch(/limits.py will be deleted\s+mine.py has changed since/);
  await editor.screenshot('chat-undo-edits');
  await editor.confirm('Undo 2 Files');
  await expect.poll(() => existsSync(join(editor.box.project, 'limits.py'))).toBe(false);
  expect([read('pay.py'), read('mine.py')]).toEqual(['retries = 2\n', '# pass\n']);
});

test('a restore is previewed, saves unsaved editors first, and can be undone', async () => {
  const { box, page, dialog, confirm, rows } = editor;
  const pay = () => readFileSync(join(box.project, 'pay.py'), 'utf8');
  await box.data(['on']);
  await box.data(['config', 'set', 'checkpoints.waitMs', '30000']);
  await editor.palette('Waymark: Restore Files');
  await confirm('Turn On');
  await editor.toast('The next prompt gets one').waitFor();

  const session = claudeSession(box);
  const prompt = 'Retry payments more often';
  const event = { hook_event_name: 'UserPromptSubmit', session_id: session.id, cwd: box.project, prompt };
  await box.run(['hook', 'claude-code'], { input: JSON.stringify(event), env: PATIENT });
  session.turn(prompt);
  box.write('shop/pay.py', 'retries = 200\n');
  box.write('shop/backoff.py', 'pass\n');
  await editor.openFile('pay.py');
  await editor.lines.getByText('200').waitFor();
  await page.keyboard.type('# ');

  await editor.palette('Waymark: Restore Files');
  await editor.pick(prompt);
  await expect.poll(() => dialog.innerText()).toContain('pay.py');
  await confirm('Save and Continue');
  await expect
    .poll(async () => (await rows.allInnerTexts()).join())
    .toMatch(/Restore 2 files.*backoff.py.*will be deleted/s);
  await editor.pick('will change back');
  await page.locator('.monaco-diff-editor .char-insert, .monaco-diff-editor .char-delete').first().waitFor();
  await editor.screenshot('restore-preview');
  expect(pay()).toBe('# retries = 200\n');

  box.write('shop/later.py', 'pass\n');
  await editor.toast('only a preview').getByRole('button', { name: 'Restore 2 files' }).click();
  await rows.filter({ hasText: 'later.py' }).waitFor();
  await page.keyboard.press('Escape');
  expect(existsSync(join(box.project, 'later.py'))).toBe(true);

  await page.locator('.editor-actions').getByRole('button', { name: 'Restore Files' }).click();
  await editor.pick('Restore 3 files');
  const done = editor.toast('Restored 3 files');
  await done.waitFor();
  expect(await page.locator('.tab').filter({ hasText: 'restored' }).count()).toBe(0);
  expect([pay(), existsSync(join(box.project, 'backoff.py'))]).toEqual(['retries = 2\n', false]);
  await done.getByRole('button', { name: 'Undo' }).click();
  await editor.pick('Undo the restore of 3 files');
  await expect.poll(pay).toBe('# retries = 200\n');
});

test("@waymark's edits wait for their checkpoint, and its answer restores them after naming what stays", async () => {
  const { box, rows } = editor;
  const chat = driveChat(editor);
  await box.data(['config', 'set', 'checkpoints.waitMs', '0']);
  box.write('shop/.gitignore', '.env\n');
  box.write('shop/.env', 'MAIL_HOST=smtp.internal\n');
  model.script(call('edit_file', { path: 'pay.py', old_text: '200', new_text: '5' }), 'Lowered.');
  await chat.fresh();
  await chat.send('@waymark Lower the limit.');
  await chat.decide('pay.py');
  await chat.answer('Lowered.');
  renameSync(join(box.project, '.env'), join(box.project, 'app.env'));

  await chat.button('Restore Files').click();
  await expect
    .poll(async () => (await rows.allInnerTexts()).join())
    .toMatch(/app.env.*only copy.*deleted since.*pay.py/s);
  await editor.screenshot('chat-restore');
  await editor.pick('Restore 1 file');
  await expect.poll(() => read('pay.py')).toBe('# retries = 200\n');
  expect(read('app.env')).toBe('MAIL_HOST=smtp.internal\n');
});
