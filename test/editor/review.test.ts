import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { openWorkbench, type Workbench } from './workbench';

/** The tests share one window, and run in order. */
let editor: Workbench;
let library;

const PNPM = 'Always use pnpm to install packages.';
const RULES = [PNPM, 'Never store prices as floats.', 'Always write commit messages in the imperative.'];
const card = (text: string) => library.locator('.rule').filter({ hasText: text });
const press = (within, name: string | RegExp) => within.getByRole('button', { name }).click();
const tab = (name: RegExp) => library.getByRole('tab', { name });
const screenshot = (name: string) => process.env.WAYMARK_SCREENSHOTS && editor.screenshot(name);

beforeAll(async () => {
  editor = await openWorkbench({
    async prepare(box) {
      box.write('shop/src/upload.txt', 'limit = 1\n');
      box.write('shop/AGENTS.md', '# Shop\n');
      const work = (date, asked, file, report) =>
        claudeSession(box, { date })
          .prompt(asked)
          .tool('Edit', { file_path: join(box.project, file) })
          .tool('Bash', { command: 'npm test' })
          .reply(report);
      work(
        '2025-03-03T10:00Z',
        'Uploads of large videos time out halfway.',
        'src/upload.txt',
        'I raised the timeout to ten minutes, because chunks were slow.',
      ).turn('That did not work, it still times out. Revert it.', 'Reverted the change.');
      work(
        '2025-03-03T14:00Z',
        'Fix the <b>chunk</b> size of video uploads.',
        'src/upload.txt',
        'The size was read in bytes but compared in kilobytes. Converted it once.',
      );
      work(
        '2025-03-05T10:00Z',
        'The invoice total is off by one cent.',
        'src/invoice.ts',
        'Each line was rounded before the sum. Now the total is rounded once.',
      );
      for (const [day, rule] of [...RULES, PNPM].entries())
        claudeSession(box, { date: `2025-04-0${day + 1}` }).turn(rule);
      await box.data(['on']);
      await box.data(['seat', 'primary', 'builtin']);
      await box.data(['ingest']);
      await box.data(['remember', 'limit', 'The upload limit is in bytes.', '--file', 'src/upload.txt']);
    },
  });
}, 200_000);
afterAll(() => editor?.close());

test('episodes have their own timeline and place in the hover, and lead to their conversation and handoff', async () => {
  await editor.openFile('upload.txt');
  await editor.lens.filter({ hasText: /1.note about this file.*2.episodes, 1.dead.end/ }).waitFor();
  await editor.palette('Waymark: Show Episodes');
  library = await editor.view('library');
  const rows = library.getByRole('option').and(library.locator('.list-row'));
  await expect.poll(() => rows.count()).toBe(3);
  expect(await library.locator('.new-day').count()).toBe(2);
  expect(await library.locator('.dead-end').innerText()).toMatch(/Dead end: reverted\s+src\/upload\.txt/);
  await editor.lines.getByText('limit').hover();
  await editor.hover
    .filter({ hasText: /limit is in bytes.*Past work on this file.*<b>chunk<\/b>.*Dead end/s })
    .waitFor();
  await screenshot('timeline');

  await editor.lens.getByText(/episodes/).click();
  await expect.poll(() => rows.count()).toBe(2);
  await rows.last().click();
  await press(library, 'Open the Conversation');
  await (await editor.view('conversation')).getByText('Revert it.').waitFor();
  await screenshot('episode');
  await editor.palette('Waymark: Show Handoff');
  await editor.lines.getByText(/reverted,.a.dead.end/).waitFor();
  await press(library, 'Back to Episodes');
  await tab(/Notes/).click();
  await rows.filter({ hasText: 'upload limit' }).waitFor();
  expect(await rows.filter({ hasText: 'video' }).count()).toBe(0);
});

test('new rules are reviewed, and written to AGENTS.md after a diff', async () => {
  await tab(/Rules 3 new/).click();
  await card('pnpm').getByText('Repeated once, with no recall on record').waitFor();
  await press(library, /^Briefing, \d+ bytes/);
  await editor.lines.getByText(/Follow.them/).waitFor();
  await editor.lens.getByText(/bytes;.the.rules.may.take/).waitFor();
  await screenshot('review');

  await press(card('pnpm'), 'Keep');
  await press(card('floats'), 'Narrow');
  await card('floats').getByRole('textbox').fill('src');
  await editor.page.keyboard.press('Enter');
  await card('floats').waitFor({ state: 'detached' });
  await press(card('imperative'), 'Drop');
  await press(library, 'Undo');
  await press(card('imperative'), 'Edit');
  await library.getByRole('textbox').fill('Write commits in Dutch.');
  await press(library, 'Save');
  await tab(/^Rules\s*$/).waitFor();

  await press(library, 'Write to a file…');
  await editor.pick('AGENTS.md');
  await editor.pick(PNPM);
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await editor.page
    .locator('.monaco-diff-editor')
    .getByText(/Always.use.pnpm/)
    .waitFor();
  await screenshot('rule-diff');
  const agentsFile = () => readFileSync(join(editor.box.project, 'AGENTS.md'), 'utf8');
  expect(agentsFile()).toBe('# Shop\n');
  await press(editor.toast('Write this to AGENTS.md?'), /^Write$/);
  await card('pnpm').getByText('in AGENTS.md').waitFor();
  expect(agentsFile()).toContain(`- ${PNPM}`);

  await press(card('pnpm'), 'Drop');
  await library.getByRole('button', { name: 'Update AGENTS.md…' }).waitFor();
  await screenshot('rule-outdated');
});
