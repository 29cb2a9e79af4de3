import { afterAll, beforeAll, expect, test } from 'vitest';
import { loggedIn } from '../agents/logged-in';
import { claudeSession } from '../support/conversations';
import { openWorkbench, type Workbench } from './workbench';

let editor: Workbench;
beforeAll(async () => {
  editor = await openWorkbench();
});
afterAll(() => editor?.close());

test('Claude Code from its extension is offered first, redoes the built-in notes, and shows in the panel', async () => {
  const { box, page } = editor;
  const at = 'editor/extensions/anthropic.claude-code-2.1.358-linux-x64/resources/native-binary/claude';
  const { mock } = await loggedIn('claude-code', { box, at });
  claudeSession(box, { date: '2026-03-01' }).turn(
    'We decided to use Postgres 16. orders := Orders are in Postgres 16.',
  );
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['on']);
  await box.data(['ingest']);

  await editor.palette('Waymark: Choose a Distiller');
  const first = page.locator('.quick-input-list .monaco-list-row').first();
  await expect.poll(() => first.innerText()).toMatch(/Claude Code[^]*dev@example.com \(Claude Max\)/);
  await editor.screenshot('agent-seat-offer');
  await first.click();
  const offer = editor.toast('The built-in extractor filed 1 conversation');
  await expect.poll(() => offer.innerText()).toContain('at list price');
  await editor.screenshot('agent-seat-redo');
  await offer.getByRole('button', { name: 'Redo…' }).click();
  await editor.answer('Budget, in dollars', '1');
  await expect.poll(() => box.names()).toEqual(['orders']);

  const panel = await editor.view('panel');
  const card = panel.getByRole('listitem', { name: 'Claude Code' });
  await card.getByRole('button', { name: 'Change the model' }).click();
  await editor.answer('The model’s id', 'sonnet');
  await expect.poll(() => card.innerText()).toMatch(/claude-sonnet[^]*dev@example.com[^]*List price/);
  await card.getByRole('button', { name: 'Test' }).click();
  await card.getByText('Answered in').waitFor();
  await editor.screenshot('agent-seat-panel');
  expect(mock.calls.map(({ body }) => body.model)).toEqual(['claude-haiku-5-5', 'claude-sonnet-5-6']);
});
