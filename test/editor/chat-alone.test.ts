import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scriptedChat } from '../chat/scripted-chat';
import { driveChat } from './chat-drive';
import { openWorkbench } from './workbench';

test('with no Copilot, a custom model answers and distils, for the folder of the attached file', async () => {
  const model = await scriptedChat();
  onTestFinished(model.close);
  const editor = await openWorkbench({
    async prepare(box) {
      box.write('billing/invoice.ts', 'export const prefix = "INV";\n');
      for (const folder of ['shop', 'billing']) await box.data(['on'], { cwd: join(box.root, folder) });
      await box.data(['model', 'add', 'mine', '--base-url', model.url, '--model', 'm', '--protocol', 'anthropic']);
      return box.write('both.code-workspace', JSON.stringify({ folders: [{ path: 'shop' }, { path: 'billing' }] }));
    },
  });
  onTestFinished(editor.close);
  const chat = driveChat(editor);
  model.distil(() => JSON.stringify({ notes: [{ name: 'invoice-prefix', body: 'Invoice numbers start with INV.' }] }));

  await expect.poll(() => editor.pill.innerText()).toContain('0 notes');
  await chat.attach('invoice.ts');
  await chat.ask('@waymark Invoice numbers always start with INV.', /OK\.[^]*1,200 tokens · context \d+% full/);
  expect(model.requests[0].last).toContain('export const prefix');
  await chat.followup('1 new → project').waitFor();
  expect(await editor.box.names([], { cwd: join(editor.box.root, 'billing') })).toEqual(['invoice-prefix']);
  expect(await editor.box.names()).toEqual([]);
});
