import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { send } from '../gateway/client';
import { ASK, NOTES } from '../gateway/fixture';
import { mockUpstream } from '../gateway/upstream';
import { openWorkbench, type Workbench } from './workbench';

let editor: Workbench;
beforeAll(async () => {
  editor = await openWorkbench();
});
afterAll(() => editor?.close());

test('Start the Gateway gives a URL that outlives the sidecar, and Stop the Gateway closes it', async () => {
  const { box, page } = editor;
  const upstream = await mockUpstream();
  onTestFinished(upstream.close);
  await box.data(['on']);
  await box.data(['remember', 'orders-database', NOTES['orders-database']]);

  await editor.palette('Waymark: Start the Gateway');
  await editor.answer('base URL', upstream.url);
  const toast = editor.toast('The gateway for shop is listening');
  await toast.waitFor();
  await editor.screenshot('gateway');
  await toast.getByRole('button', { name: 'Copy Base URL' }).click();

  await editor.palette('Waymark: Start the Gateway');
  const input = page.locator('.quick-input-box input');
  await expect.poll(() => input.inputValue()).toBe(upstream.url);
  await input.press('ControlOrMeta+V');
  await expect.poll(() => input.inputValue()).toMatch(/\/wm_\w+$/);
  const url = await input.inputValue();
  await input.press('Escape');

  const ask = () =>
    send(`${url}/responses`, { input: ASK.database }).then(
      () => upstream.last().raw,
      (error) => error.code,
    );
  await expect.poll(ask).toContain('Postgres 16');
  await box.stop();
  await expect.poll(ask, { timeout: 45_000 }).toContain('Postgres 16');

  await editor.palette('Waymark: Stop the Gateway');
  await editor.toast('The gateway has stopped').waitFor();
  expect(await ask()).toBe('ECONNREFUSED');
});
