import { expect, onTestFinished, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { openWorkbench } from './workbench';

/** Saves every view in every theme under .build/screenshots, for a person to look at. It runs only when asked. */

const HISTORY = [
  [
    'Which database for orders?',
    'orders-database',
    'decision',
    'Orders live in Postgres 16, because refunds need transactions.',
  ],
  [
    'The totals are a cent out',
    'money-in-cents',
    'constraint',
    'Amounts are whole cents in integers. Never use floats for money.',
  ],
  [
    'How do I run the tests?',
    'run-tests',
    'procedure',
    'Run `pnpm test --filter api`. It needs `docker compose up db` first.',
  ],
  [
    'Payments time out at night',
    'payment-retries',
    'decision',
    'Payments retry three times, and retry_delay in src/payments.py doubles each time.',
    ['src/payments.py'],
  ],
  [
    'Tidy up the commit log',
    'commit-style',
    'preference',
    'Prefer short imperative commit subjects, with no ticket numbers.',
  ],
  ['Why is search so slow?', 'search-index', 'fact', 'Product search uses a trigram index on products.title.'],
  ['Webhook arrives twice', 'webhook-keys', 'constraint', 'Webhooks must be idempotent, keyed on the event id.'],
  ['Move receipts to a queue'],
  ['Upgrade the tax library'],
  ['Flaky checkout test'],
];

test.runIf(process.env.WAYMARK_SCREENSHOTS)('every view, in every theme', { timeout: 600_000 }, async () => {
  const model = await scriptedModel(({ newTurns }) => {
    const usage = { input: 4200, output: 180, thinking: 60 };
    if (newTurns.includes('release')) {
      const notes = [
        { name: 'release-day', kind: 'decision', body: 'Releases go out on Wednesdays, before noon.' },
        {
          name: 'release-tags',
          kind: 'procedure',
          body: 'Tag a release with `pnpm version minor`, then push the tag.',
        },
        {
          name: 'orders-database',
          kind: 'decision',
          body: 'Orders live in Postgres 17, because refunds need transactions.',
        },
      ];
      return { usage, text: notesReply(...notes) };
    }
    const [, name, kind, body, files] = HISTORY.find(([title]) => newTurns.includes(title)) ?? [];
    return name ? { usage, text: notesReply({ name, kind, body, files }) } : { hang: 'midway' };
  });
  const editor = await openWorkbench({
    settings: { 'workbench.secondarySideBar.defaultVisibility': 'hidden', 'editor.minimap.enabled': false },
    prepare(box) {
      box.write('shop/src/payments.py', 'from shop import gateway\n\nattempts = 3\nretry_delay = 0.5\n');
      HISTORY.forEach(([title], day) =>
        claudeSession(box, { date: new Date(Date.now() - (20 - day) * 86_400_000).toISOString() })
          .prompt(title)
          .tool('Bash', { command: 'ls' })
          .tool('Read', { file_path: 'src/payments.py' })
          .reply('Done.'),
      );
    },
  });
  onTestFinished(editor.close);
  const { box, page } = editor;
  const shoot = async (name: string, themes = ['dark', 'light', 'contrast'], selector?: string) => {
    await editor.palette('Notifications: Clear All Notifications');
    for (const theme of themes) {
      await editor.theme(theme);
      await page.locator('.part.statusbar').blur();
      await page.mouse.move(200, 15);
      await page.waitForTimeout(1000);
      await editor.screenshot(`${name}-${theme}`, selector);
    }
  };

  await editor.palette('Waymark: Get Started');
  await page.getByText('Nothing is read or stored until you do').waitFor();
  await editor.palette('View: Show Memory');
  const [trail, library] = [await editor.view('trail'), await editor.view('library')];
  await library.getByText('No notes yet').waitFor();
  await shoot('first-run', ['dark']);
  await editor.palette('View: Close All Editors');
  await editor.pill.click();
  const panel = await editor.view('panel');
  await panel.getByText('Turn it on').waitFor();
  await shoot('off', ['light']);

  await box.data(['on']);
  await box.data([
    'model',
    'add',
    'small',
    '--base-url',
    model.url,
    '--model',
    'small-2',
    '--price-in',
    '1',
    '--price-out',
    '5',
  ]);
  await box.data(['seat', 'primary', 'small']);
  await box.data([
    'remember',
    'plain-english',
    'Prefer plain English in comments.',
    '--kind',
    'preference',
    '--scope',
    'user',
  ]);
  await panel.getByText('About $').waitFor();
  await shoot('priced', ['dark']);
  await panel.getByRole('button', { name: 'Ingest 10 into memory' }).click();
  await panel.getByText('7 of 10').waitFor();
  await box.data(['inject', '--query', 'the refund totals use floats for money']);
  claudeSession(box).turn('Plan the next release');
  await trail.getByText('Plan the next release').click();
  await editor.sideBarWidth(340);
  await shoot('run');

  await box.data(['remember', 'release-day', 'Releases go out on Tuesdays.', '--kind', 'decision']);
  claudeSession(box).turn('Move the release day');

  await panel.getByText('Live walks today').scrollIntoViewIfNeeded();
  await library.getByText('release-day', { exact: true }).click();
  await library.getByText('Dismiss').waitFor();
  await shoot('settings');

  await library.getByRole('button', { name: 'Edit' }).click();
  await editor.sideBarWidth(180);
  await shoot('narrow-edit', ['light'], '.part.sidebar');
  await library.getByRole('button', { name: 'Back to Notes' }).click();
  await library.getByRole('listbox').press('Shift+ArrowDown');
  await shoot('narrow', undefined, '.part.sidebar');

  await editor.sideBarWidth(340);
  await library.getByRole('listbox').press('Escape');
  await library.getByText('payment-retries').click();
  await editor.theme('light');
  await editor.openFile('payments.py');
  await editor.lens.waitFor();
  await editor.lines.getByText('retry_delay').hover();
  await expect.poll(() => editor.hover.innerText()).toContain('payment-retries');
  await editor.screenshot('hover-light');
});
