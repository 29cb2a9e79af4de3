import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openWorkbench, type Workbench } from './workbench';

const SETTINGS = '{\n    "model":   "opus"\n}\n';

let editor: Workbench;
let settings: string;
beforeAll(async () => {
  editor = await openWorkbench({
    prepare(box) {
      settings = box.write(join(box.env.CLAUDE_CONFIG_DIR, 'settings.json'), SETTINGS);
    },
  });
});
afterAll(() => editor?.close());

async function choose(command: string) {
  await editor.palette(`Waymark: ${command} Agents`);
  await editor.rows.filter({ hasText: 'Claude Code' }).waitFor();
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
}

test('Connect Agents shows the changes first and ends with the check, and Disconnect takes them back', async () => {
  const { box, dialog, confirm } = editor;
  await editor.palette('Waymark: Get Started');
  // The walkthrough takes the focus as it opens, which would close a list.
  await editor.page.locator('.getting-started-step', { hasText: 'Connect your agents' }).waitFor();
  await editor.palette('Waymark: Connect Agents');
  await editor.rows.filter({ hasText: 'Claude Code' }).waitFor();
  await editor.page.keyboard.press('Escape');
  await choose('Connect');
  await expect.poll(() => dialog.innerText()).toContain('Add hooks for SessionStart, UserPromptSubmit');
  await editor.screenshot('connect-agents');
  expect(readFileSync(settings, 'utf8')).toBe(SETTINGS);
  expect(await editor.stepsTicked.count()).toBe(0);
  await confirm('Connect');
  await expect.poll(() => dialog.innerText()).toContain('Claude Code: recall is automatic');
  await confirm('OK');
  await expect.poll(() => editor.stepsTicked.count()).toBe(1);
  expect(readFileSync(settings, 'utf8')).toContain('hook claude-code');
  expect(readFileSync(join(box.home, 'launcher', 'waymark'), 'utf8')).toContain('waymark.waymark-');
  expect(existsSync(box.env.CODEX_HOME)).toBe(false);

  await choose('Disconnect');
  await confirm('Disconnect');
  await expect.poll(() => dialog.innerText()).toContain('Claude Code: not connected');
  await confirm('OK');
  await expect.poll(() => editor.stepsTicked.count()).toBe(0);
  expect(readFileSync(settings, 'utf8')).toBe(SETTINGS);
});

test('the panel lists the connected agents and disconnects one, wherever a terminal connected it', async () => {
  const { box, confirm } = editor;
  await editor.pill.click();
  const section = (await editor.view('panel')).getByRole('region', { name: 'Agents' });
  await section.getByText('No agent is connected').waitFor();

  const elsewhere = box.write('elsewhere/settings.json', SETTINGS);
  await box.data(['install', 'claude-code'], { env: { CLAUDE_CONFIG_DIR: dirname(elsewhere) } });
  await box.data(['install', 'gemini']);
  const rows = section.getByRole('listitem');
  await expect
    .poll(() => rows.allInnerTexts())
    .toEqual([expect.stringMatching(/^Claude Code: recall is automatic/), expect.stringMatching(/^Gemini CLI/)]);
  await rows.first().getByRole('button', { name: 'Disconnect' }).click();
  await confirm('Disconnect');
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringMatching(/^Gemini CLI/)]);
  expect(readFileSync(elsewhere, 'utf8')).toBe(SETTINGS);
});
