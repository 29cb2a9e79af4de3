import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { openWorkbench, type Workbench } from './workbench';

/** A workspace of two folders, which opens in Restricted Mode. */

let editor: Workbench;
const textOf = (locator) => expect.poll(() => locator.innerText(), { timeout: 45_000 });

beforeAll(async () => {
  editor = await openWorkbench({
    untrusted: true,
    settings: { 'security.workspace.trust.startupPrompt': 'never' },
    prepare(box) {
      box.write('blog/post.txt', 'Hello\n');
      return box.write('both.code-workspace', JSON.stringify({ folders: [{ path: 'shop' }, { path: 'blog' }] }));
    },
  });
});
beforeEach(({ task, onTestFailed }) =>
  onTestFailed(() => editor.screenshot(`failed ${task.name.replace(/\W+/g, ' ')}`)),
);
afterAll(() => editor?.close());

test('nothing is started or stored until the workspace is trusted', async () => {
  await editor.palette('Waymark: Turn Memory On');
  await editor.toast('Restricted Mode').waitFor();
  await editor.pill.click();
  const panel = await editor.view('panel');
  await textOf(panel.locator('.empty')).toContain('Restricted Mode');
  expect(existsSync(editor.box.home)).toBe(false);

  await panel.getByRole('button', { name: 'Manage Workspace Trust' }).click();
  await editor.page
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await expect.poll(() => existsSync(join(editor.box.home, 'run', 'address')), { timeout: 45_000 }).toBe(true);
  await editor.page.keyboard.press('Escape');
});

test('each folder has its own memory, and one that is out of focus is filed too', async () => {
  const { box, pill } = editor;
  const blog = join(box.root, 'blog');
  await box.data(['seat', 'primary', 'builtin']);
  for (const cwd of [blog, box.project]) await box.data(['on'], { cwd });
  await textOf(pill).toContain('0 notes');

  claudeSession(box, { cwd: blog }).turn('Never publish a post without alt text on its images.');
  await expect.poll(() => box.names([], { cwd: blog })).toHaveLength(1);
  await textOf(pill).toContain('0 notes');
  await editor.openFile('post.txt');
  await textOf(pill).toContain('1 note');
});

test('a second window shares the sidecar, and each sees what the other does', async () => {
  const { box, pill } = editor;
  const address = () => readFileSync(join(box.home, 'run', 'address'), 'utf8');
  const before = address();
  const second = await editor.openWindow({ folder: join(box.root, 'blog') });
  await textOf(second.pill).toContain('1 note');
  await second.palette('Waymark: Turn Memory Off');
  await textOf(pill).toContain('Memory off');
  expect(address()).toBe(before);
});
