import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { scriptedChat } from '../chat/scripted-chat';
import { notesReply } from '../support/scripted-model';
import { driveChat } from './chat-drive';
import { openWorkbench, type Workbench } from './workbench';

/** The tests share one window and one memory, and run in order. */
let editor: Workbench;
let chat: ReturnType<typeof driveChat>;
let model: Awaited<ReturnType<typeof scriptedChat>>;

const DECISION = 'We decided to store prices as integer cents, never as floats.';
const NOTE = {
  name: 'prices-in-cents',
  kind: 'decision',
  body: 'Prices are stored as integer cents, never as floats.',
};
const call = (name: string, input: object) => ({ calls: [{ name, input }] });
const inProject = (path: string) => join(editor.box.project, path);

/** The editor's own record of its chats, which it writes a little after each turn. */
const savedChats = () =>
  readdirSync(join(editor.userData, 'User', 'workspaceStorage'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.parentPath.endsWith('chatSessions'))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));

beforeAll(async () => {
  model = await scriptedChat();
  editor = await openWorkbench({
    extensions: [resolve('test/editor/stand-in')],
    settings: { 'chat.restoreLastPanelSession': true },
    env: { STAND_IN_URL: model.url },
    prepare(box) {
      box.write('shop/src/cart.ts', 'export const total = (prices: number[]) =>\n  prices.reduce((a, b) => a + b);\n');
      symlinkSync(box.write('outside.txt', 'not for the model'), join(box.project, 'link.txt'));
    },
  });
  chat = driveChat(editor);
});
beforeEach(async () => {
  model.script();
  await chat.fresh();
});
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 30)}`);
});
afterAll(async () => {
  await editor?.close();
  await model?.close();
});

test('before consent it answers, stores nothing and offers to turn memory on', async () => {
  await chat.ask(`@waymark ${DECISION}`, /OK\.[^]*memory is off/);
  await chat.button('Turn Memory On').waitFor();
  expect(model.requests[0].tools).not.toContain('waymark_remember');
  expect(await editor.box.data(['status'])).toMatchObject({ project: null, conversations: 0 });
  await editor.screenshot('chat-off');
});

test('a decision said in one chat shows its chip, and is handed to the model in the next', async () => {
  await editor.box.data(['on']);
  await editor.box.data(['config', 'set', 'recall.deadlineMs', '60000']);
  model.distil(({ last }) => (last.includes('We decided to store') ? notesReply(NOTE) : notesReply()));
  model.script('Understood: integer cents.');
  await chat.ask(`@waymark ${DECISION}`, 'Understood');
  await chat.followup('1 new → project').waitFor();
  await editor.screenshot('chat-chip');
  await chat.followup('1 new → project').click();
  await chat.answer('prices-in-cents');
  expect((await editor.box.data(['usage'])).models).toMatchObject([{ model: 'editor:scripted', calls: 1 }]);
  model.distil(() => notesReply());

  await chat.fresh();
  model.script('Use an integer column.', 'Round half up.');
  const question = 'How should I store the prices of discounts: floats or cents?';
  await chat.ask(`@waymark ${question}`, /Recalled prices-in-cents[^]*integer column/);
  const [first] = model.requests;
  expect(first.last).toMatch(/^<waymark-memory>\n[^]*integer cents, never as floats\.\n<\/waymark-memory>\n/);
  expect(first.last.endsWith(question)).toBe(true);
  await chat.link(NOTE.name).click();
  await (await editor.view('library')).getByText(NOTE.body).first().waitFor();

  await chat.ask('@waymark And how do I round prices in cents?', 'Round half up');
  const second = model.requests[1];
  expect(second.texts.slice(0, -1)).toEqual([...first.texts, 'Use an integer column.']);
  expect(second.last).not.toContain('<waymark-memory>');
});

test('slash commands keep, find and erase notes, and markup in a note stays text', async () => {
  const markup = '<b>bold</b> ![logo](https://example.invalid/a.png) [run](command:workbench.action.quit) $(bug)';
  await chat.ask('@waymark /remember banner-markup: The banner is **blue**.', 'Kept banner-markup');
  await chat.ask(`@waymark /remember banner-markup: The banner says ${markup}`, /replaced:\s+The banner is \*\*blue/);
  await chat.ask('@waymark /recall', /1 note kept here\s+banner-markup: The banner says/);
  expect(await editor.box.data(['show', 'banner-markup'])).toMatchObject({ author: 'user' });
  const shown = await chat.ask('@waymark /recall banner', /fact · [^]*The banner says/);
  expect(shown.replaceAll('\u200b', '')).toContain(markup);
  expect(await chat.latest.locator('.rendered-markdown').locator('a, img, b').allInnerTexts()).toEqual([
    'banner-markup',
  ]);
  await editor.screenshot('chat-commands');

  await chat.ask('@waymark What does the banner markup say?', /Recalled.*banner-markup/);
  await chat.ask('@waymark /forget banner', 'nothing was erased');
  await editor.box.data(['review', 'write', 'banner-markup', '--yes']);
  await chat.followup('Forget banner-markup').click();
  await chat.answer(/Forgot banner-markup[^]*still stand in AGENTS\.md/);
  await editor.box.data(['review', 'write', '--yes']);
  expect(await editor.box.names()).not.toContain('banner-markup');
  await chat.ask('@waymark /recall', 'filed nothing yet');
  await chat.ask('@waymark Thanks.', 'OK.');
  expect(model.requests.map(({ texts }) => texts.join().includes('The banner says'))).toEqual([true, false]);
});

test('/memory draws on another project for one conversation', async () => {
  const cwd = join(editor.box.write('billing/README.md', ''), '..');
  await editor.box.data(['on'], { cwd });
  await editor.box.data(['remember', 'invoice-numbers', 'Invoice numbers start with INV and the year.'], { cwd });
  await chat.ask('@waymark /memory', 'billing');
  await chat.followup('Draw on billing').click();
  await chat.answer('also draws on billing');
  await chat.ask('@waymark What do invoice numbers start with?', /Recalled.*invoice-numbers/);
  expect(model.requests[0].last).toContain('start with INV');
  await chat.fresh();
  await chat.ask('@waymark What do invoice numbers start with?', 'OK.');
  expect(model.requests[1].last).not.toContain('start with INV');
});

test('the memory tools serve @waymark and the default participant', async () => {
  model.script(call('waymark_remember', { name: 'deploy-day', body: 'Deploys happen on Tuesdays.' }), 'Noted.');
  await chat.ask('@waymark Please keep in mind when we deploy.', /Kept deploy-day[^]*Noted/);
  expect(await editor.box.data(['show', 'deploy-day'])).toMatchObject({ author: 'agent' });

  await chat.fresh();
  model.script(
    call('waymark_recall', { query: 'when do deploys happen' }),
    call('waymark_remember', { name: 'freeze', body: 'Nothing ships in December.' }),
    'On Tuesdays.',
  );
  await chat.ask('When do we deploy?', 'On Tuesdays.');
  expect(model.requests[0].tools).toEqual(['waymark_remember', 'waymark_recall']);
  expect(model.requests[1].last).toContain('Deploys happen on Tuesdays.');
  expect(await editor.box.names()).toContain('freeze');
});

test("the Local harness loads the extension's hooks, from a file that also has the runtime's events", async () => {
  await chat.ask(
    'Which hooks are there?',
    /Hooks: PostToolUse PreCompact .*SessionStart Stop SubagentStart UserPromptSubmit/,
  );
});

test('it searches and reads inside the workspace, and edits only once confirmed', async () => {
  const edit = call('edit_file', { path: 'src/cart.ts', old_text: 'a + b);', new_text: 'a + b, 0);' });
  model.script(
    call('search_files', { text: 'REDUCE' }),
    call('search_files', { text: 'not for the model' }),
    call('read_file', { path: 'link.txt' }),
    call('read_file', { path: 'src/cart.ts' }),
    edit,
    call('edit_file', { path: 'notes/todo.md', new_text: 'Test the empty cart.\n' }),
    'Fixed.',
  );
  await chat.send('@waymark An empty cart throws.');
  await expect.poll(() => chat.choices.allInnerTexts()).toEqual(['Allow Once', 'Skip']);
  expect(readFileSync(inProject('src/cart.ts'), 'utf8')).toContain('a + b);');
  await editor.screenshot('chat-confirm');
  await chat.decide('src/cart.ts');
  await chat.decide('notes/todo.md', 'Skip');
  await chat.answer(/Edited src\/cart.ts[^]*Skipped[^]*Fixed/);
  expect([await chat.choices.count(), await chat.button('').allInnerTexts()]).toEqual([0, ['Undo Edits']]);
  await editor.screenshot('chat-edited');
  expect(model.requests.slice(1).map(({ last }) => last)).toEqual([
    expect.stringContaining('src/cart.ts:2: prices.reduce'),
    'Nothing found.',
    expect.stringContaining('outside the workspace'),
    expect.stringContaining('export const total'),
    'Done.',
    expect.stringContaining('declined'),
  ]);
  expect(readFileSync(inProject('src/cart.ts'), 'utf8')).toContain('a + b, 0);');
  expect(existsSync(inProject('notes'))).toBe(false);
});

test("a command in the editor's terminal, and a tool named with #, run only once confirmed", async () => {
  const input = {
    command: 'echo made > made.txt',
    explanation: 'Makes it',
    goal: 'A file',
    isBackground: false,
    timeout: 0,
  };
  model.script(call('run_in_terminal', input), call('stand_in_deploy', {}), 'Made it.');
  await chat.send('@waymark #deploy after you make the file.');
  await chat.asked('Run this?');
  expect(await chat.latest.innerText()).toMatch(/echo\smade\s>\smade.txt/);
  expect(existsSync(inProject('made.txt'))).toBe(false);
  await chat.decide('Run this?');
  await chat.decide(/Run .*command\?/);
  await chat.latest.getByText('stand_in_deploy').waitFor();
  await editor.screenshot('chat-terminal');
  expect(model.requests).toHaveLength(2);
  await chat.decide('Run this?');
  await chat.answer('Made it.');
  expect(model.requests[2].last).toBe('Deployed.');
  await expect.poll(() => readFileSync(inProject('made.txt'), 'utf8')).toBe('made\n');
});

test('master off stops recall and takes the tools away, while /sleep still files', async () => {
  await editor.box.data(['config', 'set', 'recall.enabled', 'false']);
  await editor.box.data(['config', 'set', 'walk.every', '50']);
  await chat.ask('@waymark Are prices floats or cents? Also, refunds take five days.', 'recall is off');
  expect(model.requests[0].texts.join()).not.toContain('integer cents');
  expect(model.requests[0].tools.filter((name) => name.startsWith('waymark_'))).toEqual([]);
  model.distil(() => notesReply({ name: 'refund-time', body: 'Refunds take five days.' }));
  await chat.ask('@waymark /sleep', /1 new → project[^]*refund-time/);
  model.distil(() => notesReply());

  await chat.fresh();
  model.script(call('waymark_recall', { query: 'prices' }), 'No memory.');
  await chat.ask('What about prices?', 'No memory.');
  expect(model.requests[0].tools).toEqual([]);
  expect(model.requests[1].last).not.toContain('integer cents');
  await editor.box.data(['config', 'set', 'recall.enabled', 'true']);
  await editor.box.data(['config', 'set', 'walk.every', '1']);
});

test('when recall fails, the answer goes on and says why', async () => {
  const obstacle = editor.box.write(join(editor.box.home, 'user', 'store.sqlite.d'), '');
  try {
    await chat.ask('@waymark Is anything broken?', /Answering without memory[^]*store\.sqlite\.d[^]*OK\./);
  } finally {
    rmSync(obstacle);
  }
});

test('when recall is late, the answer goes on and says so, and the notes come with the next message', async () => {
  const { pid } = await editor.box.data(['status']);
  process.kill(pid, 'SIGSTOP');
  try {
    await chat.ask('@waymark Are prices stored as floats or cents?', /Answering without memory[^]*OK\./);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await editor.screenshot('chat-late');
  await expect
    .poll(async () => (await editor.box.data(['history', 'list'])).conversations[0].title)
    .toMatch(/^Are prices stored/);
  await chat.ask('@waymark Please look again.', /Recalled.*prices-in-cents/);
  expect(model.requests.map(({ last }) => last.includes('integer cents'))).toEqual([false, true]);
});

test('a refusal shows once in a conversation, with a button that fixes it', async () => {
  await editor.box.data(['seat', 'primary', 'editor:gone']);
  await chat.ask('@waymark We ship from Leeds.', 'OK.');
  await chat.followup('Not filed into memory').click();
  await chat.answer(/Not filed into memory[^]*no open window offers it/);
  await editor.screenshot('chat-refusal');
  await chat.button('Choose a Distiller').click();
  await editor.rows.filter({ hasText: 'Guarded' }).waitFor();
  await editor.page.keyboard.press('Escape');
  model.script('Second.');
  expect(await chat.ask('@waymark And from York.', 'Second.')).not.toContain('Not filed');
});

test("an editor model takes a seat, the editor's consent dialog is explained first, and waiting turns are walked", async () => {
  const depots = { name: 'depots', body: 'We ship from Leeds and York.' };
  model.distil(({ last }) => (last.includes('We ship from Leeds') ? notesReply(depots) : notesReply()));
  await editor.box.data(['seat', 'primary', 'editor:guarded']);
  const explanation = editor.toast('distil a conversation into notes with Guarded');
  await explanation.waitFor();
  expect(await editor.dialog.count()).toBe(0);
  await explanation.getByRole('button', { name: 'Continue' }).click();
  await editor.confirm('Allow');
  await expect.poll(() => editor.box.names()).toContain('depots');
  expect((await editor.box.data(['usage'])).models.map((bill) => bill.model)).toContain('editor:guarded');
});

test('a retried turn is handed its notes again, and a walk that meets only a carve reads as protected', async () => {
  await editor.box.data(['remember', 'label-printer', 'Shipping labels are printed on the Zebra printer.']);
  model.script('Hello.', 'First try.', 'Second try.');
  await chat.ask('@waymark Good morning.', 'Hello.');
  await chat.ask('@waymark Which printer prints the shipping labels?', 'First try.');
  model.distil(() =>
    notesReply({ name: 'label-printer', body: 'Shipping labels are printed on the Zebra printer in the loading bay.' }),
  );
  await chat.latest.getByRole('button', { name: 'Retry' }).click();
  await chat.answer('Second try.');
  expect(model.requests.map(({ last }) => last.includes('Zebra'))).toEqual([false, true, true]);
  await chat.followup('1 protected').click();
  await chat.answer('label-printer: your own carve, kept');
  model.distil(() => notesReply());
});

test('a first message that is retried or edited stays in one conversation, and is handed its notes each time', async () => {
  const stored = async () => (await editor.box.data(['history', 'list'])).conversations;
  const before = await stored();
  model.script('One.', 'Two.', 'Three.');
  await chat.ask('@waymark Which printer prints the shipping labels?', 'One.');
  await chat.latest.getByRole('button', { name: 'Retry' }).click();
  await chat.answer('Two.');
  await chat.edit('Which printer', ' Be brief.');
  await chat.answer('Three.');
  expect(model.requests.map(({ texts }) => texts.join().match(/on the Zebra/g)?.length)).toEqual([1, 1, 1]);
  expect(await stored()).toHaveLength(before.length + 1);
});

test('a custom model is in the picker, calls tools, and shows its cost and how full the context is', async () => {
  const terms = ['--price-in', '3', '--price-out', '15', '--context', '24000'];
  await editor.box.data(['model', 'add', 'house-model', '--base-url', model.url, '--model', 'house-1', ...terms]);
  await chat.widen(460);
  await editor.page.setViewportSize({ width: 1400, height: 620 });
  await chat.pickModel('house-model');
  model.script(
    call('read_file', { path: 'src/cart.ts' }),
    'Keep the discount in cents too, and round once at the end:\n\n```ts\nconst off = Math.round(total(prices) * 0.1);\n```',
  );
  model.distil(() => notesReply({ name: 'discount-rounding', body: 'Discounts are rounded once, on the total.' }));
  await chat.ask(
    '@waymark How should I store discount prices? We round once, on the total.',
    '$0.012 · 2,400 tokens · context 5% full',
  );
  expect(model.requests[1].body).toMatchObject({ model: 'house-1', stream: true });
  expect(model.requests[1].body.messages.at(-1)).toMatchObject({
    role: 'tool',
    content: expect.stringContaining('total'),
  });
  const { models } = await editor.box.data(['usage']);
  expect(models.find((bill) => bill.model === 'house-model').usd).toBeGreaterThanOrEqual(0.012);
  await chat.followup('1 new → project').waitFor();
  await editor.screenshot('chat-dark', '.part.auxiliarybar');
  await editor.theme('light');
  await editor.screenshot('chat-light', '.part.auxiliarybar');
  await editor.page.setViewportSize({ width: 1400, height: 900 });
});

test('a model with a small window gets our own command tool, which also waits to be confirmed', async () => {
  model.script(call('run_command', { command: 'echo ours > ours.txt; echo failing; exit 3' }), 'It failed.');
  await chat.send('@waymark Run it.');
  await chat.asked('Run this?');
  expect(existsSync(inProject('ours.txt'))).toBe(false);
  await chat.decide('Run this?');
  await chat.answer(/Exited with code 3[^]*It failed/);
  expect(model.requests[1].last).toBe('Exited with code 3.\nfailing\n');
  expect(existsSync(inProject('ours.txt'))).toBe(true);
});

test("a model's failure is shown with its fix, and the conversation goes on", async () => {
  model.script({ status: 401, error: 'No key' }, 'Back again.');
  await chat.ask('@waymark Is the warehouse open?', 'The model "house-model" needs a key');
  await chat.button('Change the Key').waitFor();
  await editor.screenshot('chat-error');
  await chat.ask('@waymark And now?', 'Back again.');
  expect(model.requests[1].texts.join()).toContain('Is the warehouse open?');
});

test('an answer streams, can be cancelled, and its message was stored before the model was called', async () => {
  model.script({ text: 'Let me think about that for a good while. ', hang: true });
  await chat.send('@waymark Ponder the warehouse.');
  await chat.latest.getByText('Let me think').waitFor();
  expect((await editor.box.data(['history', 'list'])).conversations[0].title).toBe('Ponder the warehouse.');
  await chat.cancel();
  await expect.poll(() => model.requests[0].abandoned).toBe(true);
  await chat.ask('@waymark Never mind.', 'OK.');
  expect(model.requests[1].texts.at(-2)).toContain('Let me think');
});

test('after a reload the block is back in its place, before an attached file and the next message', async () => {
  await chat.ask('@waymark Are prices in this cart floats or cents?', /Recalled.*prices-in-cents[^]*OK\./);
  await expect
    .poll(() => savedChats().some((log) => log.includes('prices-in-cents') && log.includes('in this cart')), {
      timeout: 90_000,
    })
    .toBe(true);
  expect(savedChats().join()).not.toContain('Prices are stored as integer cents');
  await Promise.all([editor.page.waitForEvent('load'), editor.palette('Developer: Reload Window')]);
  await editor.pill.waitFor({ timeout: 90_000 });
  await chat.answer('OK.');
  await chat.attach('cart.ts');
  const [before] = model.requests;
  model.script('Seen.');
  await chat.ask('@waymark Check this file.', 'Seen.');
  expect(model.requests[0].texts.slice(0, -1)).toEqual([...before.texts, 'OK.']);
  expect(before.last).toMatch(/^<waymark-memory>[^]*integer cents[^]*floats or cents\?$/);
  expect(model.requests[0].last).toMatch(/<attachment name="src\/cart.ts">\nexport const total[^]*Check this file\.$/);
});
