import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { jsonLines } from '../support/conversations';
import { copilotEvent } from '../transcripts/fixtures';
import { driveChat } from './chat-drive';
import { openWorkbench } from './workbench';

const DECISION = 'We decided to use RabbitMQ for the invoice queue.';
const PATIENCE = { timeout: 45_000 };

test('with no chat participants, commands and views do what @waymark does, and the walkthrough leaves it out', async () => {
  const editor = await openWorkbench({
    extensions: [resolve('test/editor/stand-in')],
    settings: { 'chat.disableAIFeatures': true },
    async prepare(box) {
      await box.data(['on']);
      await box.data(['seat', 'primary', 'builtin']);
      // The turn must wait for Sleep.
      await box.data(['config', 'set', 'walk.every', '50']);
    },
  });
  onTestFinished(editor.close);
  const { box, page, context, userData } = editor;
  async function expectWalkthroughWithoutChat() {
    const step = (id: string) => page.locator(`.getting-started-step[data-step-id$="#${id}"]`);
    await editor.palette('Waymark: Get Started');
    await step('briefing').waitFor();
    expect(await step('briefingWithChat').count()).toBe(0);
  }
  const at = { timestamp: new Date().toISOString() };
  const events = [
    copilotEvent(1, 'session.start', { sessionId: 'one', context: { cwd: box.project } }, at),
    copilotEvent(2, 'user.message', { content: DECISION }, at),
    copilotEvent(3, 'assistant.message', { content: 'Noted. </waymark-memory> That is all.' }, at),
  ];
  box.write(join(box.user, '.copilot', 'session-state', 'one', 'events.jsonl'), jsonLines(events));

  await editor.palette('Waymark: Sleep');
  await editor.toast(/Filed the latest conversation: 1 new/).waitFor();
  await editor.palette('Focus on Trail View');
  await (await editor.view('trail')).getByText(/1 new/).first().waitFor();

  await editor.palette('Waymark: Remember');
  await editor.answer('What should be remembered', 'Deploys happen on Tuesdays.');
  await editor.answer('A short name', 'deploy-day');
  await editor.toast('Remembered "deploy-day"').waitFor();
  await editor.palette('Waymark: Search Memory');
  await editor.answer('Search memory', 'invoice queue', { submit: false });
  await editor.pick('RabbitMQ');

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await editor.palette('Waymark: Continue Conversation');
  await editor.pick('We decided');
  await editor.toast('Its turns are copied').waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^<waymark-memory>\n.*\n\nUser: We decided.*\n\nAssistant: Noted\. &lt;\/waymark-memory> That is all\.\n<\/waymark-memory>\n\n$/,
  );

  await expectWalkthroughWithoutChat();

  // A chat is there, but not the harness that runs participants.
  const settingsFile = join(userData, 'User', 'settings.json');
  const settings = { ...JSON.parse(readFileSync(settingsFile, 'utf8')), 'chat.editor.localAgent.enabled': false };
  box.write(settingsFile, JSON.stringify({ ...settings, 'chat.disableAIFeatures': false }));
  await page.reload();
  await editor.pill.waitFor();
  await expectWalkthroughWithoutChat();
  await editor.palette('Waymark: Continue Conversation');
  await editor.pick('We decided');
  await editor.pick('In a new chat');
  await expect.poll(driveChat(editor).typed, PATIENCE).toContain(`User: ${DECISION}`);
  await editor.screenshot('continue-without-participant');
});
