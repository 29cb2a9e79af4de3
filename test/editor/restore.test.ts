import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PATIENT } from '../clients/hooks-support';
import { claudeSession } from '../support/conversations';
import { openWorkbench, type Workbench } from './workbench';

let editor: Workbench;
beforeAll(async () => {
  editor = await openWorkbench({
    settings: { 'files.autoSave': 'off' },
    prepare: (box) => void box.write('shop/pay.py', 'retries = 2\n'),
  });
});
afterAll(() => editor?.close());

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
