import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scriptedChat } from '../chat/scripted-chat';
import { claudeSession } from '../support/conversations';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { driveChat } from './chat-drive';
import { openWorkbench } from './workbench';

/** Retakes the pictures in docs/images, on an invented shop. It runs only when asked. */

const PAYMENTS = `from shop import gateway

attempts = 3
retry_delay = 0.5


def charge(order):
    for attempt in range(attempts):
        if gateway.charge(order.id, order.total_cents):
            return True
        gateway.wait(retry_delay * 2**attempt)
    return False
`;
const rule = (name, body) => ({ name, kind: 'constraint', body, when: 'always' });

/** Oldest first. A conversation with a `file` edits it, and the last three are still to be walked in the run's picture. */
const HISTORY = [
  {
    said: 'Which database for orders? We decided on Postgres 16, because refunds need transactions.',
    note: { name: 'orders-database', kind: 'decision', body: 'Orders live in Postgres 16: refunds need transactions.' },
  },
  {
    said: 'The cart totals are a cent out. Keep money in whole cents, and never in floats.',
    file: 'src/cart.py',
    reply:
      'The cause was that each discount was rounded as a float. The total is now a sum of `cents`:\n\n```python\ntotal = sum(line.cents for line in lines)\n```',
    note: rule('money-in-cents', 'Keep money in whole cents, and never in floats.'),
  },
  {
    said: 'Raise the gateway timeout to a minute for card payments.',
    file: 'src/payments.py',
    reply: 'Raised the timeout to 60 seconds in `charge`.',
    then: 'That made checkout hang for everyone. Revert it.',
  },
  {
    said: 'Card payments fail at night, when the bank restarts. Retry three times, and double the delay.',
    file: 'src/payments.py',
    reply: 'The cause was that one refused connection failed the order. Added three attempts with a doubling delay.',
    note: {
      name: 'payment-retries',
      kind: 'decision',
      body: 'Payments are tried three times, and retry_delay doubles each time, because the bank restarts at night.',
      files: ['src/payments.py'],
    },
  },
  {
    said: 'Tidy up the commit log. Always write short imperative commit subjects.',
    note: rule('commit-style', 'Write short imperative commit subjects.'),
  },
  {
    said: 'Why is product search so slow on long titles?',
    file: 'src/search.py',
    reply: 'The cause was a full scan of `products` for each query. Added a trigram index on the title.',
    note: { name: 'search-index', kind: 'fact', body: 'Product search uses a trigram index on products.title.' },
  },
  {
    said: 'The refund webhook arrives twice. Every webhook must be idempotent.',
    file: 'src/webhooks.py',
    reply: 'The cause was that the bank resends after five seconds. Stored each event id, and skipped repeats.',
    note: rule('idempotent-webhooks', 'Every webhook must be idempotent.'),
  },
  { said: 'Move receipts to a queue' },
  { said: 'Upgrade the tax library' },
  { said: 'Flaky checkout test' },
];

function writeHistory(box) {
  box.write('shop/src/payments.py', PAYMENTS);
  return HISTORY.map(({ said, file, reply = 'Understood.', then }, day) => {
    const session = claudeSession(box, { date: new Date(Date.now() - (12 - day) * 86_400_000).toISOString() });
    session.prompt(said);
    if (file) {
      if (file !== 'src/payments.py') box.write(join('shop', file), '');
      for (const tool of ['Read', 'Edit']) session.tool(tool, { file_path: join(box.project, file) });
      session.tool('Bash', { command: 'pytest' });
    }
    session.reply(reply);
    return then ? session.turn(then, 'Reverted.') : session;
  });
}

test.runIf(process.env.WAYMARK_SCREENSHOTS)('the pictures of the manual', { timeout: 600_000 }, async () => {
  const distiller = await scriptedModel(({ newTurns }) => {
    const usage = { input: 4200, output: 180, thinking: 60 };
    if (newTurns.includes('discount prices')) {
      return { usage, text: notesReply({ name: 'discount-rounding', body: 'Discounts are rounded on the total.' }) };
    }
    const talk = HISTORY.find(({ said }) => newTurns.includes(said));
    const text = talk?.note ? notesReply({ ...talk.note, turns: [1] }) : notesReply();
    return { usage, text, hang: talk === HISTORY[7] ? 'midway' : undefined };
  });
  const assistant = await scriptedChat();
  onTestFinished(assistant.close);
  const editor = await openWorkbench({
    extensions: [resolve('test/editor/stand-in')],
    env: { STAND_IN_URL: assistant.url },
    settings: { 'workbench.secondarySideBar.defaultVisibility': 'hidden', 'editor.minimap.enabled': false },
    async prepare(box) {
      writeHistory(box);
      await box.data(['on']);
      await box.data(['config', 'set', 'recall.deadlineMs', '60000']);
      const prices = ['--price-in', '1', '--price-out', '5'];
      await box.data(['model', 'add', 'small', '--base-url', distiller.url, '--model', 'small-2', ...prices]);
      await box.data(['seat', 'primary', 'small']);
      await box.data(['instructions', 'set', 'global', 'Answer briefly.']);
    },
  });
  onTestFinished(editor.close);
  const { box, page } = editor;
  const save = (name: string, part = page) => part.screenshot({ path: join('docs', 'images', `${name}.png`) });
  async function settle(width: number, height: number) {
    await page.setViewportSize({ width, height });
    await editor.palette('Notifications: Clear All Notifications');
    await page.locator('.part.statusbar').blur();
    await page.mouse.move(200, 15);
    await page.waitForTimeout(1500);
  }

  await editor.palette('View: Show Memory');
  const [trail, library] = [await editor.view('trail'), await editor.view('library')];
  await editor.sideBarWidth(360);
  await editor.pill.click();
  const panel = await editor.view('panel');
  await panel.getByRole('button', { name: 'Ingest 10 into memory' }).click();
  await panel.getByText('7 of 10').waitFor();
  await box.data(['inject', '--query', 'why do we use Postgres for orders and refunds?']);
  await trail.getByText('recalled').waitFor();
  await panel.evaluate(() => scrollTo(0, 0));
  await settle(1400, 860);
  await save('run');
  distiller.release();
  await panel.getByText('Done: 10 of 10').waitFor();

  await editor.palette('View: Close All Editors');
  await editor.palette('Waymark: Show the Briefing');
  await library.getByRole('tab', { name: /Rules/ }).click();
  await page.locator('.pane-header', { hasText: 'Trail' }).click();
  await library.getByRole('button', { name: 'Keep all' }).waitFor();
  await editor.lens.waitFor({ state: 'attached' });
  await editor.lines.hover();
  await page.mouse.wheel(0, -200);
  await settle(1400, 680);
  await save('rules');

  await editor.palette('View: Close All Editors');
  await library.getByRole('tab', { name: /Episodes/ }).click();
  await editor.openFile('payments.py');
  await editor.lens.waitFor();
  await settle(1200, 620);
  await editor.lines.getByText('retry_delay').first().hover();
  await expect.poll(() => editor.hover.innerText()).toContain('payment-retries');
  await save('note');

  await editor.palette('View: Close All Editors');
  await editor.palette('Waymark: Show History');
  await (await editor.view('history')).getByRole('option').filter({ hasText: 'The cart totals' }).click();
  await (await editor.view('conversation')).getByText('1 new → project').waitFor();
  await settle(1200, 680);
  await save('history');

  const terms = ['--price-in', '3', '--price-out', '15', '--context', '24000'];
  await box.data(['model', 'add', 'house-model', '--base-url', assistant.url, '--model', 'house-1', ...terms]);
  await page.setViewportSize({ width: 1400, height: 620 });
  await editor.palette('View: Toggle Secondary Side Bar Visibility');
  const chat = driveChat(editor);
  await chat.widen(460);
  await chat.pickModel('house-model');
  assistant.script('Keep them in cents too, and round once:\n\n```python\noff = round(total_cents * 0.1)\n```');
  await chat.ask(
    '@waymark How should I store discount prices? We round once, on the total.',
    /the work of \d{4}[^]*round once/,
  );
  await chat.followup('1 new → project').waitFor();
  await save('chat', page.locator('.part.auxiliarybar'));
});
