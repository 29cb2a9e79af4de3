import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { scriptedChat } from '../chat/scripted-chat';
import { claudeSession } from '../support/conversations';
import { driveChat } from './chat-drive';
import { openWorkbench, type Workbench } from './workbench';

/** The tests share one window and one history, and run in order. */
let editor: Workbench;
let chat: ReturnType<typeof driveChat>;
let model: Awaited<ReturnType<typeof scriptedChat>>;
let session, list, tab;

const OLDER = 120;
const TITLE = 'Money in the cart';
const MARKUP = '<img src=x onerror="document.title=1"> <b>bold</b>';
const REPLY = `Done. **Totals** are now \`number\` cents:

\`\`\`ts
const total = sum(lines.map(({ cents }) => cents));
\`\`\`

- ${MARKUP}
- [Turn it off](command:waymark.turnOff), ![a chart](http://127.0.0.1:1/chart.png)`;
const row = (text: string) => list.getByRole('option').filter({ hasText: text });
const stored = async () => (await editor.box.data(['history', 'list'])).conversations;
const press = (key: string) => editor.page.keyboard.press(key);

beforeAll(async () => {
  model = await scriptedChat();
  editor = await openWorkbench({
    extensions: [resolve('test/editor/stand-in')],
    env: { STAND_IN_URL: model.url },
    async prepare(box) {
      for (let day = 0; day < OLDER; day++) {
        claudeSession(box, { date: new Date(Date.UTC(2025, 0, 1 + day)).toISOString() }).turn(`Old question ${day}`);
      }
      session = claudeSession(box).prompt('We decided to store prices as integer cents, never as floats.');
      session.tool('Read', { file_path: join(box.project, 'src/tax.ts') });
      session.tool('Edit', { file_path: join(box.project, 'src/cart.ts') }).reply(REPLY);
      await box.data(['on']);
      const settings = { 'recall.deadlineMs': 60_000, 'checkpoints.enabled': true, 'checkpoints.waitMs': 30_000 };
      for (const [name, value] of Object.entries(settings)) await box.data(['config', 'set', name, String(value)]);
      await box.data(['remember', 'refunds', 'Refund amounts are rounded half-even in the ledger export.']);
      await box.data(['extract', '--input', session.path]);
      const prompt = 'How are refund amounts rounded in the ledger export?';
      const hook = { hook_event_name: 'UserPromptSubmit', session_id: session.id, cwd: box.project, prompt };
      await box.run(['hook', 'claude-code'], {
        input: JSON.stringify(hook),
        env: { WAYMARK_HOOK_TIMEOUT_MS: '30000' },
      });
      session.turn(prompt, 'Half-even, once for each refund.').turn('And the zebra case?', 'It is covered.');
    },
  });
  chat = driveChat(editor);
});
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 30)}`);
});
afterAll(async () => {
  await editor?.close();
  await model?.close();
});

test('the list is newest first, draws only what can be seen, searches the text and renames in place', async () => {
  await editor.palette('Waymark: Show History');
  list = await editor.view('history');
  await row('We decided to store prices as')
    .filter({ hasText: /Claude Code.*owed/ })
    .waitFor();
  expect(await list.getByRole('option').count()).toBeLessThan(OLDER / 2);
  await list.getByRole('listbox').press('End');
  await row('Old question 0').waitFor();

  await list.getByRole('searchbox').fill('ZEBR');
  await row('And the zebra case?').waitFor();
  expect(await list.getByRole('option').count()).toBe(1);
  expect(await list.locator('mark').innerText()).toBe('zebra');
  await editor.screenshot('history-search');
  await press('Escape');
  await row(`Old question ${OLDER - 1}`).waitFor();

  await list.getByRole('listbox').press('Home');
  for (const [text, key] of [
    ['Dropped', 'Escape'],
    [TITLE, 'Enter'],
  ]) {
    await press('F2');
    expect(await list.getByLabel(/^Title/).inputValue()).toMatch(/^We decided/);
    await list.getByLabel(/^Title/).fill(text);
    await press(key);
  }
  await row(TITLE).waitFor();
  await editor.box.data(['history', 'rename', (await stored())[1].id, MARKUP]);
  await row(MARKUP).waitFor();
});

test('a rename from the menu does not begin again when the list comes back after an empty search', async () => {
  await row(TITLE).click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: 'Rename Conversation…' }).hover();
  await press('Enter');
  await list.getByLabel(/^Title/).press('Escape');
  await list.getByRole('searchbox').fill('nowhere-to-be-found');
  await list.getByText('No conversation matches').waitFor();
  await press('Escape');
  await row(TITLE).waitFor();
  await list.getByRole('searchbox').and(list.locator(':focus')).press('ArrowDown');
  expect(await list.getByLabel(/^Title/).count()).toBe(0);
});

test('a conversation opens in a tab, as text, with its chips and recalls, and replays by the keyboard', async () => {
  await list.getByRole('listbox').press('Enter');
  tab = await editor.view('conversation');
  const turn = (number: number) => tab.getByRole('article', { name: `Turn ${number}` });
  await turn(1).getByText('1 new → project').waitFor();
  await turn(1).getByText(MARKUP).waitFor();
  expect(await turn(1).locator('img, b, a').count()).toBe(0);
  expect(await turn(1).locator('strong').innerText()).toBe('Totals');
  await turn(2).getByRole('button', { name: 'refunds' }).waitFor();
  await editor.screenshot('history-dark');

  await tab.getByRole('button', { name: 'Replay from Turn 2' }).press('Enter');
  await tab.getByText('Turn 2 of 3').waitFor();
  await press('ArrowLeft');
  await tab.getByRole('region', { name: 'Files' }).getByText('src/cart.ts changed').waitFor();
  await tab.getByRole('region', { name: 'Memory' }).getByText('new', { exact: true }).waitFor();
  await editor.screenshot('history-replay');
  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowRight']) await press(key);
  await tab.getByText('Turn 3 of 3').waitFor();
  await press('Escape');
  await turn(3).and(tab.locator(':focus')).waitFor();

  session.turn('One more thing');
  await turn(4).waitFor();

  editor.box.write('shop/stray.txt', 'Written after the second prompt');
  await tab
    .getByRole('button', { name: /^Restore/ })
    .and(turn(2).getByRole('button'))
    .click();
  await editor.rows.filter({ hasText: 'stray.txt' }).waitFor();
  await press('Escape');
  expect(await tab.getByRole('button', { name: /^Restore/ }).count()).toBe(1);
});

test('a clone goes on in chat from the chosen turn, and a continued conversation grows in place', async () => {
  await tab.getByRole('button', { name: 'Clone up to Turn 1' }).dblclick();
  await chat.answer(/Money in the cart \(copy\): 1 turn from Claude Code[^]*Claude Code\s+Done\. Totals are now/);
  expect(await editor.page.locator('.interactive-request').innerText()).toMatch(
    /continue\sMoney.in.the.cart.\(copy\)\s*$/m,
  );
  expect(await chat.latest.locator('.rendered-markdown').locator('img, b, a[data-href*=turnOff]').count()).toBe(0);
  model.script('In the copy.');
  await chat.ask('@waymark What about tax?', 'In the copy.');
  expect(model.requests[0].texts.slice(1, -1)).toEqual([
    expect.stringMatching(/^We decided/),
    expect.stringMatching(/^\[Used Read: src\/tax\.ts\][^]*Totals/),
  ]);
  await row(`${TITLE} (copy)`).filter({ hasText: '@waymark' }).waitFor();
  expect(await row('(copy').count()).toBe(1);
  await editor.screenshot('history-clone');

  await tab.getByRole('button', { name: 'Continue' }).click();
  await chat.answer(/Continuing Money in the cart: 4 turns from Claude Code/);
  model.script({ text: 'Half a reply', hang: true });
  await chat.send('@waymark Carry on');
  const lastSaid = async () =>
    (await editor.box.data(['history', 'show', session.id])).conversations[0].messages.at(-1);
  await expect.poll(lastSaid).toMatchObject({ turn: 5, text: 'Half a reply' });
  expect(model.requests[0].texts.join()).toMatch(/zebra[^]*One more thing/);
  await chat.cancel();
  await tab.getByText('Half a reply').waitFor();
  await tab.getByText('4 turns from Claude Code and 1 from @waymark').waitFor();
  expect(await stored()).toHaveLength(OLDER + 2);
});

test('a private conversation is unmarked from its tab, after a question', async () => {
  await tab.getByRole('button', { name: 'Mark as Private' }).click();
  await row(TITLE).filter({ hasText: 'private' }).waitFor();
  await tab.getByRole('button', { name: 'Unmark as Private…' }).click();
  await editor.dialog.getByText('can then be sent to your distiller').waitFor();
  await editor.screenshot('history-unmark');
  await editor.confirm('Unmark');
  await row(TITLE).filter({ hasText: 'private' }).waitFor({ state: 'detached' });
});

test('deleting asks about the notes, closes the tab and leaves the agent’s file', async () => {
  const before = readFileSync(session.path);
  await row(TITLE).filter({ hasText: 'Claude Code' }).click({ button: 'right' });
  const item = editor.page.getByRole('menuitem', { name: 'Delete Conversation…' });
  await item.hover();
  await editor.screenshot('history-menu');
  await press('Enter');
  await editor.dialog.getByText(/1 note came only from it/).waitFor();
  await editor.screenshot('history-delete');
  await editor.confirm('Delete and Forget Notes');
  await editor.page.getByRole('tab', { name: TITLE }).waitFor({ state: 'detached' });
  await expect.poll(() => row(TITLE).count()).toBe(1);
  expect(await editor.box.names()).toEqual(['refunds']);
  expect(readFileSync(session.path)).toEqual(before);
});

test('a click opens a preview that the next one reuses, until it is kept', async () => {
  const tabs = () => expect.poll(() => editor.page.locator('.part.editor .tab .label-name').allInnerTexts());
  await row('Old question 118').click();
  await tabs().toEqual(['Preview: Old question 118']);
  await row('Old question 117').click();
  await tabs().toEqual(['Preview: Old question 117']);
  await editor.screenshot('history-preview');
  await (await editor.view('conversation')).getByRole('button', { name: 'Keep Open' }).click();
  await tabs().toEqual(['Old question 117']);
  await row('Old question 116').click();
  await tabs().toEqual(['Old question 117', 'Preview: Old question 116']);
  await row('Old question 115').dblclick();
  await tabs().toEqual(['Old question 117', 'Old question 115']);
});

test('an automatic instruction opens every request, and a manual one joins it once when pulled in', async () => {
  await editor.page.getByRole('treeitem').filter({ hasText: 'Global' }).hover();
  await editor.page.getByRole('button', { name: 'New Instruction…' }).click();
  await editor.answer('A short name', 'review');
  await editor.pick('Manual');
  await editor.lines.getByText('mode: manual').waitFor();
  await editor.page.keyboard.insertText('Look for races.');
  await press('Control+S');
  await editor.box.data(['instructions', 'set', 'global', 'Answer in British English.']);
  await editor.page
    .getByRole('treeitem')
    .filter({ hasText: /review\s*manual$/ })
    .waitFor();

  await chat.fresh();
  model.script('One.', 'Two.', 'Three.');
  await chat.ask('@waymark Hello', 'One.');
  await chat.ask('@waymark /instruction review Check the cart', /Following review[^]*Two\./);
  await chat.ask('@waymark /instruction review And again', /Already following review[^]*Three\./);
  expect(model.requests.map(({ texts }) => texts.join().match(/British|races/g))).toEqual([
    ['British'],
    ['British', 'races'],
    ['British', 'races'],
  ]);
  expect(model.requests[2].texts[0]).toBe(model.requests[1].texts[0]);
  expect(model.requests[1].last).toMatch(/(^|\n)Check the cart$/);
  await editor.screenshot('history-instructions');
});
