import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { claudeSession, jsonLines } from '../support/conversations';
import { filesHolding } from '../support/files';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { openWorkbench, type Workbench } from './workbench';

/** One person's first hour, in order: each test starts from where the last one left the window. */

const DECISION = 'We decided to use Postgres 16 for the orders database.';
const HOSTILE =
  '<img src="https://example.invalid/a.png" onerror="document.title=1"><b>bold</b> ![x](https://example.invalid/b.png) ' +
  '[run](command:workbench.action.closeWindow) $(bug) about retryDelay in src/pay.py';

let editor: Workbench;
const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n'));
const button = (frame, name) => frame.getByRole('button', { name, exact: true });
const setting = async (name) => JSON.stringify(await editor.box.data(['config', 'get', name]));

beforeAll(async () => {
  editor = await openWorkbench({
    extensions: ['test/editor/offered-model'],
    prepare(box) {
      claudeSession(box, { date: '2026-03-04T10:00:00Z' })
        .turn('Hello there.')
        .tool('Bash', { command: 'ls' })
        .turn(DECISION);
      box.write('shop/src/pay.py', '# Payments\n\nretryDelay = 2\n');
    },
  });
});
beforeEach(({ task, onTestFailed }) =>
  onTestFailed(() => editor.screenshot(`failed ${task.name.replace(/\W+/g, ' ')}`)),
);
afterAll(() => editor?.close());

test('nothing is read before consent, and the panel says why it cannot ingest', async () => {
  await textOf(editor.pill).toContain('Memory off');
  await editor.pill.click();
  const panel = await editor.view('panel');
  await textOf(panel.locator('#ingest-note')).toContain('Memory is off');
  expect(await button(panel, 'Ingest into memory').isDisabled()).toBe(true);

  await panel.getByRole('switch', { name: 'Memory' }).click();
  await textOf(editor.dialog).toContain('credentials scrubbed');
  await editor.confirm('Cancel');
  expect((await editor.box.data(['status'])).consent).toBe(false);
  expect(filesHolding(editor.box.home, 'Postgres')).toEqual([]);
});

test('the palette turns memory on, seats a distiller and ingests', async () => {
  const panel = await editor.view('panel');
  await editor.palette('Waymark: Turn Memory On');
  await editor.confirm('Turn On');
  await textOf(panel.locator('#ingest-note')).toContain('No seat is set');
  expect(await button(panel, 'Ingest 1 into memory').isDisabled()).toBe(true);

  await editor.palette('Waymark: Choose a Distiller');
  await editor.pick('Offered Small');
  await expect.poll(async () => (await editor.box.data(['status'])).seats.primary).toBe('editor:small');
  await editor.palette('Waymark: Choose a Distiller');
  await editor.pick('Built-in extractor');
  await textOf(panel.locator('#ingest-note')).toContain('Free');

  await editor.palette('Waymark: Show Agents and History Found');
  await textOf(editor.dialog).toContain('Claude Code: 1 conversation, 2026-03-04');
  await editor.confirm('OK');
  await editor.palette('Waymark: Preview the Notes');
  await textOf(editor.lines).toMatch(/Postgres.16/);
  expect((await editor.box.data(['status'])).notes).toBe(0);
  await editor.palette('View: Close Editor');

  await editor.palette('Waymark: Ingest History');
  await textOf((await editor.view('panel')).locator('.run')).toContain('Done: 1 of 1');
  await textOf(editor.pill).toContain('1 note');
});

test('a walkthrough that is opened late has ticked the steps that are done', async () => {
  await editor.palette('Waymark: Get Started');
  await expect.poll(() => editor.stepsTicked.count()).toBe(5);
  await editor.pill.click();
});

test('the palette remembers and searches, and a note leads to its turn', async () => {
  await editor.palette('Waymark: Remember');
  await editor.answer('What should be remembered', 'Deploys happen on Tuesdays.');
  await editor.answer('A short name', 'deploy-day');
  await textOf(editor.pill).toContain('2 notes');

  await editor.palette('Waymark: Search Memory');
  await editor.answer('Search memory', 'which database do we use', { submit: false });
  await textOf(editor.rows).not.toContain('deploy-day');
  await editor.pick('Postgres');
  const library = await editor.view('library');
  await textOf(library.locator('.note-page')).toContain('Postgres 16');

  await button(library, 'Go to the turn').click();
  await textOf((await editor.view('conversation')).locator('.turn[aria-current=true] .prompt')).toMatch(/^We decided/);
  await button(library, 'Back to Notes').click();
});

test('a live turn leaves a chip, and a recall shows in the trail', async () => {
  const trail = await editor.view('trail');
  claudeSession(editor.box).turn('Never log card numbers, not even in debug builds.');
  const step = trail.locator('.step').filter({ hasText: 'Never log card' });
  await textOf(step.locator('.chip')).toBe('1 new → project');
  await step.locator('summary').click();
  await textOf(step.locator('.names')).toMatch(/card/);

  await editor.box.data(['inject', '--query', 'which Postgres version is the orders database on?']);
  await textOf(trail.locator('.chip.recalled')).toBe('1 recalled');
});

test('the library edits, filters, and acts on many notes from the keyboard', async () => {
  const { box } = editor;
  const library = await editor.view('library');
  const rows = library.locator('.note-row');
  await rows.filter({ hasText: 'deploy-day' }).click();
  await button(library, 'Edit').click();
  await library.getByLabel('Text').fill('Deploys happen on Thursdays.');
  await button(library, 'Save').click();
  await textOf(library.locator('.versions')).toMatch(/Thursdays.*Tuesdays/s);
  await button(library, 'Undo Last Change').click();
  const body = async () => (await box.data(['show', 'deploy-day'])).body;
  await expect.poll(body).toBe('Deploys happen on Tuesdays.');
  await button(library, 'Redo').waitFor();
  await editor.screenshot('undone');
  await button(editor.toast('Undid the edit of "deploy-day".'), 'Redo').click();
  await expect.poll(body).toBe('Deploys happen on Thursdays.');
  await button(editor.toast('Redid the edit of "deploy-day".'), 'Undo').click();
  await expect.poll(body).toBe('Deploys happen on Tuesdays.');
  await library.locator('.note-page').press('Escape');

  await box.data(['reject', 'deploy-day', '--reason', 'We deploy daily.']);
  await library.getByLabel('Search notes').fill('tuesd');
  await editor.screenshot('rejected-search', '.part.sidebar');
  await button(library, '1 no longer recalled').click();
  await rows.filter({ hasText: 'deploy-day' }).click();
  await editor.screenshot('rejected-note', '.part.sidebar');
  await button(library.locator('.note-content'), 'Restore').click();
  await expect.poll(() => box.names()).toContain('deploy-day');
  await button(library, 'Back to Notes').click();
  await library.getByLabel('Show').selectOption('active');
  await library.getByLabel('Search notes').fill('');

  await library.getByLabel('Author').selectOption('walker');
  await expect.poll(() => rows.count()).toBe(2);
  await library.getByRole('listbox').press('Control+a');
  await button(library, 'Pin').click();
  await expect.poll(() => library.getByRole('img', { name: 'Every conversation starts with this' }).count()).toBe(2);
  expect((await box.data(['show', 'deploy-day'])).pinned).toBe(false);

  await library.getByLabel('Author').selectOption('');
  await library.getByLabel('Search notes').fill('tuesd');
  await textOf(rows.locator('.name')).toBe('deploy-day');
  await library.getByRole('listbox').press('Delete');
  await editor.confirm('Forget');
  await textOf(library.locator('.empty')).toContain('No note matches');
  expect(filesHolding(box.home, 'Tuesdays')).toEqual([]);
  await button(library, 'Clear the search and filters').click();
});

test('the palette says what it did to a note, and a lone suggestion opens at once, in a narrow side bar', async () => {
  const { box, toast } = editor;
  const name = 'waymark list';
  await box.data(['remember', name, 'Use yarn as the package manager.']);
  await editor.palette('Waymark: Reject a Note');
  await editor.pick('Use yarn');
  await editor.answer('Why?', '');
  await button(toast(`Rejected "${name}".`), 'Undo').click();
  await expect.poll(() => box.names()).toContain(name);
  await box.data(['forget', name]);

  // A second version adds the Undo button, with which the toolbar wraps.
  for (const tool of ['bun', 'pnpm'])
    await box.data(['remember', 'package-manager', `Use ${tool} as the package manager.`]);
  claudeSession(box).turn('We decided to use npm as the package manager from now on, not pnpm.');
  const library = await editor.view('library');
  await editor.sideBarWidth(170);
  await button(library, 'Review 1 suggestion').click();
  await button(library, 'Accept').waitFor();
  const [bin, title] = await Promise.all(
    [library.locator('.note-page .toolbar button').last(), library.locator('h1')].map((part) => part.boundingBox()),
  );
  expect(bin.y + bin.height).toBeLessThanOrEqual(title.y);
  await editor.screenshot('narrow-suggestion', '.part.sidebar');
  await button(library, 'Accept').click();
  await button(library, 'Back to Notes').click();
  await editor.sideBarWidth(300);
});

test('the panel sets the switches and the pace', async () => {
  await editor.pill.click();
  const panel = await editor.view('panel');
  await panel.getByRole('switch', { name: 'Recall', exact: true }).click();
  await expect.poll(() => setting('recall.enabled')).toContain('false');
  await expect.poll(() => panel.getByRole('switch', { name: 'Recall on each prompt' }).isDisabled()).toBe(true);
  await panel.getByRole('switch', { name: 'Recall', exact: true }).click();

  await panel.getByRole('switch', { name: 'Bash' }).click();
  await expect.poll(() => setting('walk.tools')).toContain('["Bash"]');
  await panel.getByLabel('Turns between walks').fill('7');
  await panel.getByLabel('Turns between walks').press('Enter');
  await expect.poll(() => setting('walk.every')).toMatch(/\b7\b/);
});

test('a run on a model shows its bill, and obeys all four buttons', async () => {
  const { box, pill } = editor;
  const model = await scriptedModel(notesReply({ name: 'sample', body: 'The sample holds one decision.' }));
  const panel = await editor.view('panel');
  await button(panel, 'Add a model').click();
  await editor.pick('Another OpenAI-compatible');
  await editor.answer('address', model.url);
  await editor.answer('id for the model', 'scripted');
  await editor.answer('The key', 'a-test-key');
  await editor.answer('Your name', 'my model');
  await editor.answer('with no spaces', 'scripted');
  await editor.answer('million input tokens', '100');
  await editor.answer('million output tokens', '500');
  await button(panel, 'Test').click();
  await textOf(panel.locator('.models')).toContain('with 1 note');
  expect(model.requests[0].headers.authorization).toBe('Bearer a-test-key');

  await box.data(['seat', 'primary', 'scripted']);
  for (const day of [1, 2, 3, 4, 5])
    claudeSession(box, { date: `2026-04-0${day}T10:00:00Z` }).turn(`Topic ${day}: use queue ${day}.`);
  await box.data(['project', 'history']);
  await textOf(panel.locator('#ingest-note')).toMatch(/About \$[\d.]+ with scripted/);
  model.script(({ newTurns }) => {
    const topic = /Topic (\d)/.exec(newTurns)[1];
    return {
      hang: 'midway',
      text: notesReply({ name: `queue-${topic}`, body: `Topic ${topic} uses queue ${topic}.` }),
    };
  });
  const card = textOf(panel.locator('.run'));
  const calls = (count) => expect.poll(() => [model.requests.length - 1, model.hanging() > 0]).toEqual([count, true]);

  await panel.getByLabel('Budget, in dollars').fill('-1');
  await expect.poll(() => button(panel, 'Ingest 5 into memory').isDisabled()).toBe(true);
  await panel.getByLabel('Budget, in dollars').fill('50');
  await button(panel, 'Ingest 5 into memory').click();
  await calls(1);
  await button(panel, 'Restart this one').click();
  await card.toContain('1 restart');
  await expect.poll(() => model.hanging()).toBe(2);

  await button(panel, 'Pause').click();
  await card.toContain('Pausing after this one');
  model.release();
  await card.toContain('Paused: 1 of 5');
  await textOf(pill).toMatch(/1\/5 · \$0\.\d+/);
  expect(await pill.getAttribute('aria-label')).toMatch(/\d+ in, \d+ out, 0 thinking.*\$100\.00 in, \$500\.00 out/);

  await editor.palette('View: Close All Editors');
  await pill.click();
  const reopened = await editor.view('panel');
  await button(reopened, 'Resume').click();
  await calls(3);
  // The second half of a double click comes when the next call has begun.
  await button(reopened, 'Skip').click();
  await expect.poll(() => model.hanging()).toBe(2);
  await textOf(reopened.locator('.current')).toContain('Topic 3');
  await editor.secondClick();
  await button(reopened, 'Stop after this one').click();
  await textOf(reopened.locator('.run')).toContain('Stopping after this one');
  model.release();

  await textOf(reopened.locator('.run')).toMatch(/Stopped: 3 of 5.*2 ingested.*1 skipped, 3 still owed/s);
  expect((await box.names()).filter((name) => name.startsWith('queue'))).toEqual(['queue-1', 'queue-3']);

  // A budget that is still being typed survives a hidden tab, and holds for the rest of the run.
  await reopened.getByLabel('Budget, in dollars').fill('40');
  await editor.openFile('pay.py');
  await pill.click();
  const shown = await editor.view('panel');
  expect(await shown.getByLabel('Budget, in dollars').inputValue()).toBe('40');
  await button(shown, 'Continue with what is left').click();
  await calls(5);
  await textOf(shown.locator('.run')).toMatch(/Running: 2 of 5.*left of \$40\.00/s);

  // Killed in mid-call, the sidecar comes back, and the panel offers what is left.
  const pid = () => Number(readFileSync(join(box.home, 'run', 'address'), 'utf8').split('\n')[0]);
  const killed = pid();
  process.kill(killed, 'SIGKILL');
  await textOf(shown.locator('.run')).toContain('Interrupted: 2 of 5');
  expect(pid()).not.toBe(killed);
  model.script(notesReply());
  await button(shown, 'Continue with what is left').click();
  await textOf(shown.locator('.run')).toContain('Done: 5 of 5');

  await button(shown, 'Edit scripted').click();
  await editor.pick('Prices');
  await editor.answer('million input tokens', '90');
  await editor.answer('million output tokens', '');
  await editor.answer('Give a number', '450');
  await editor.toast('Saved scripted: $90.00 in, $450.00 out').waitFor();
});

test('history is ingested again with a new model, whose refused key is changed from the run', async () => {
  const model = await scriptedModel(({ headers }) => (headers.authorization === 'Bearer right' ? {} : { status: 401 }));
  await editor.box.data(['model', 'add', 'keyed', '--base-url', model.url, '--model', 'keyed']);
  await editor.box.data(['seat', 'primary', 'keyed']);
  const panel = await editor.view('panel');
  await button(panel, 'Ingest again with keyed…').click();
  await editor.answer('Budget, in requests', '30');
  await button(panel.locator('.run .callout'), 'Change the Key').click();
  await editor.answer('The new key', 'right');
  await button(editor.toast('Saved keyed'), 'Resume the Run').click();
  await editor.answer('which has used 3 requests', '30');
  await textOf(panel.locator('.run')).toMatch(/Done: (\d+) of \1/);
  await editor.box.data(['run', 'undo']);
});

test('the cap’s warning raises the limit that was reached', async () => {
  await editor.box.data(['config', 'set', 'walk.every', '1', '--scope', 'project']);
  await editor.box.data(['config', 'set', 'cap.requests', '0']);
  claudeSession(editor.box).turn('One more thing about the queue.');
  const warnings = button(await editor.view('panel'), 'Change the Daily Cap…');
  await expect.poll(() => warnings.count()).toBe(2);
  await warnings.last().click();
  await editor.answer('Unpriced requests a day', '50');
  await expect.poll(() => warnings.count()).toBe(0);
  expect(await setting('cap.requests')).toContain('"value":50');
});

test('after the sidecar was killed, live turns are still filed', async () => {
  await editor.box.data(['seat', 'primary', 'builtin']);
  claudeSession(editor.box).turn('Always round prices to whole cents.');
  await textOf((await editor.view('trail')).locator('.step').first()).toMatch(/1 new.*Always round/s);
});

test('markup in a note stays text in the library, the picker and the hover', async () => {
  const { box, page } = editor;
  const asked = [];
  page.on('request', (request) => request.url().includes('example.invalid') && asked.push(request.url()));
  await box.data(['remember', '<i>$(bug)</i> [a](command:b)', HOSTILE, '--file', 'src/pay.py']);

  await editor.palette('Waymark: Search Memory');
  await editor.answer('Search memory', 'retryDelay', { submit: false });
  await textOf(editor.rows).toContain('<b>bold</b>');
  expect(await editor.rows.locator('.codicon-bug, img, b').count()).toBe(0);
  await editor.pick('<b>bold</b>');
  const library = await editor.view('library');
  await textOf(library.locator('.note-page .text')).toBe(HOSTILE);
  expect(await library.locator('img, a, b, i').count()).toBe(0);
  expect(await library.locator('meta[http-equiv]').getAttribute('content')).toMatch(/^default-src 'none'/);

  await editor.openFile('pay.py');
  await textOf(editor.lens).toMatch(/1.note.about.this.file/);
  await editor.lines.getByText('retryDelay').hover();
  await textOf(editor.hover).toContain('about retryDelay');
  expect((await editor.hover.innerText()).replaceAll('\u00a0', ' ')).toContain(HOSTILE);
  expect(await editor.hover.locator('img, b, .codicon-bug').count()).toBe(0);
  expect(await editor.hover.locator('a').allInnerTexts()).toEqual(['<i>$(bug)</i> [a](command:b)']);
  expect(asked).toEqual([]);
});

test('saving a file marks the note that rests on it as stale', async () => {
  const library = await editor.view('library');
  await editor.lines.getByText('Payments').click();
  await editor.page.keyboard.type('x');
  await editor.page.keyboard.press('Control+s');
  await textOf(editor.lens).toMatch(/1.stale/);
  await textOf(library.locator('.note-page')).toContain('src/pay.py has changed');
  await button(library, 'Back to Notes').click();
  await library.getByLabel('Show').selectOption('stale');
  await textOf(library.locator('.note-row .name')).toBe('<i>$(bug)</i> [a](command:b)');
  await library.getByLabel('Show').selectOption('active');
});

test('ten thousand notes draw only the rows that can be seen', async () => {
  const notes = Array.from({ length: 10_000 }, (_, index) => ({
    name: `bulk-${index}`,
    body: `Shelf ${index} holds part p${index}x.`,
    date: '2020-01-01T00:00:00Z',
  }));
  await editor.box.data(['import', editor.box.write('bulk.jsonl', jsonLines(notes))]);
  const library = await editor.view('library');
  await textOf(library.locator('.foot')).toMatch(/10,00\d notes/);
  await library.getByRole('listbox').press('End');
  const last = library.locator('.note-row.cursor');
  await expect.poll(() => last.getAttribute('aria-posinset')).toBe(await last.getAttribute('aria-setsize'));
  expect(await library.locator('.note-row').count()).toBeLessThan(50);
  await library.getByLabel('Search notes').fill('p7311x');
  await textOf(library.locator('.note-row .name').first()).toBe('bulk-7311');
});

test('Doctor puts a button above a finding that the editor can fix', async () => {
  for (const seat of ['primary', 'secondary']) await editor.box.data(['seat', seat, 'none']);
  await editor.palette('Waymark: Doctor');
  const lens = editor.page.locator('.codelens-decoration').getByText('Choose a Distiller');
  await lens.waitFor();
  await editor.screenshot('doctor-fix');
  await lens.click();
  await editor.rows.filter({ hasText: 'Built-in extractor' }).waitFor();
  await editor.page.keyboard.press('Escape');
});
