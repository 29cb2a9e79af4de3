import { afterAll, beforeAll, expect, test } from 'vitest';
import { openWorkbench, type Workbench } from './workbench';

let editor: Workbench;
beforeAll(async () => {
  editor = await openWorkbench();
});
afterAll(() => editor?.close());

test('a killed sidecar comes back by itself', async () => {
  const { box, pill } = editor;
  await expect.poll(() => pill.innerText()).toContain('Memory off');
  await box.data(['on']);
  await expect.poll(() => pill.innerText()).toContain('0 notes');
  process.kill((await box.data(['status'])).pid, 'SIGKILL');
  await box.data(['remember', 'port', 'The server listens on port 8080.']);
  await expect.poll(() => pill.innerText()).toContain('1 note');
});
