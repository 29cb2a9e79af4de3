import { join } from 'node:path';
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { waymark } from '../support/waymark';

const REFUNDS = 'How are refund amounts rounded in the ledger export?';
const names = ({ notes }) => notes.map(({ name }) => name);

/** A project that is on, with two facts and a way to ask as a live conversation. */
async function shop() {
  const box = waymark();
  await box.data(['on']);
  const self = {
    box,
    window: await box.window(),
    carve: (name, body, more = {}) => self.window.call('notes/remember', { name, body, ...more }),
    set: (name, value) => box.data(['config', 'set', name, String(value)]),
    ask: (id, prompt, more = {}) =>
      self.window.call('recall/prompt', {
        conversation: { source: 'claude-code', id },
        prompt,
        deadlineMs: 60_000,
        ...more,
      }),
  };
  await self.carve('refund-rounding', 'Refund amounts are rounded half-even in the ledger export.');
  await self.carve('deploy-day', 'Deploys to staging happen on Tuesday mornings.');
  return self;
}

test('a conversation is given each note once, again when it is updated or after compaction, across restarts', async () => {
  const self = await shop();
  const { box, ask, carve } = self;
  await carve('tabs', 'Indent with tabs.', { kind: 'preference' });

  expect(names(await ask('a', '', { event: 'start' }))).toEqual(['tabs']);
  const both = await Promise.all([ask('a', REFUNDS), ask('a', REFUNDS)]);
  expect(both.flatMap(names)).toEqual(['refund-rounding']);
  expect(names(await ask('b', REFUNDS))).toEqual(['tabs', 'refund-rounding']);

  await box.stop();
  self.window = await box.window();
  await carve('refund-rounding', 'Refund amounts are rounded half-even in the ledger export.');
  expect(await ask('a', REFUNDS)).toMatchObject({ outcome: 'nothing', block: '' });

  await carve('refund-rounding', 'Refund amounts are rounded down in the ledger export.');
  await carve('tabs', 'Indent with two spaces.');
  expect((await ask('a', REFUNDS)).block).toMatch(/two spaces[^]*rounded down/);

  expect(names(await ask('a', '', { event: 'compact', budgetBytes: 0 }))).toEqual([]);
  expect(names(await ask('a', REFUNDS))).toEqual(['tabs', 'refund-rounding']);
  await expect(ask('a', '', { event: 'compact', deadlineMs: 0 })).rejects.toThrow(/deadline/);
  expect(names(await ask('a', REFUNDS))).toEqual(['tabs', 'refund-rounding']);
});

test('a note is left out only for a file that this client reads', async () => {
  const { box, ask, carve } = await shop();
  const rules = { CLAUDE: 'Always use pnpm.', AGENTS: 'Never commit secrets.', GEMINI: 'Always sign tags.' };
  for (const [name, rule] of Object.entries(rules)) {
    box.write(`shop/${name}.md`, `${rule}\n`);
    await carve(name, rule, { kind: 'constraint' });
  }
  const given = async (source, id = 'a') => names(await ask(id, '', { event: 'start', conversation: { source, id } }));
  expect(await given('claude-code')).toEqual(['AGENTS', 'GEMINI']);
  expect(await given('codex')).toEqual(['CLAUDE', 'GEMINI']);
  expect(await given('gemini')).toEqual(['AGENTS', 'CLAUDE']);
  expect(await given('waymark')).toEqual(['AGENTS', 'CLAUDE', 'GEMINI']);
  box.append('shop/CLAUDE.md', '\n@AGENTS.md\n');
  expect(await given('claude-code', 'b')).toEqual(['GEMINI']);
});

test('standing notes keep to half the budget, pinned first, without what the instruction files say', async () => {
  const { box, window, ask, carve } = await shop();
  box.write('shop/CLAUDE.md', '# Rules\r\n\r\n- Always use pnpm, not npm.\r\n- Target Node 18.\r\n\r\n@AGENTS.md\r\n');
  box.write('shop/AGENTS.md', 'Write commit subjects in the\nimperative mood. Use yarn, not bun.\n');
  await carve('pnpm', 'Use pnpm, never npm.', { kind: 'constraint' });
  await carve('commits', 'Commit subjects are written in the imperative mood. Write commit subjects so.', {
    kind: 'preference',
  });
  await carve('node', 'Target Node 20.', { kind: 'constraint' });
  await carve('bun', 'Use bun, not yarn.', { kind: 'preference' });
  const standing = await window.call('recall/standing');
  expect(names(standing)).toEqual(['bun', 'node']);
  expect(standing.passedOver.map(({ because }) => because).sort()).toEqual([
    'AGENTS.md already says it',
    'CLAUDE.md already says it',
  ]);
  expect((await ask('a', '', { event: 'start' })).block).toBe(standing.block);

  await window.call('notes/pin', { name: 'deploy-day', pinned: true });
  for (let n = 0; n < 30; n++) await carve(`style${n}`, `Habit${n} matters${n} greatly${n}.`, { kind: 'preference' });
  const start = await ask('b', '', { event: 'start', budgetBytes: 1000 });
  expect(names(start)).toContain('deploy-day');
  expect(Buffer.byteLength(start.block)).toBeLessThan(800);
  expect(names(await ask('c', REFUNDS, { budgetBytes: 1000 }))).toContain('refund-rounding');
});

test('a short prompt searches on the last reply, and the switches each govern their part', async () => {
  const { box, window, ask, set } = await shop();
  const lastReply = 'Shall I change how refund amounts are rounded in the ledger export?';
  expect(names(await ask('a', 'yes please', { lastReply }))).toEqual(['refund-rounding']);
  expect(
    names(await ask('b', 'Rename the header component and its stylesheet, then update snapshots', { lastReply })),
  ).toEqual([]);

  const session = claudeSession(box, { date: new Date(Date.now() - 3.5 * 3_600_000).toISOString() }).turn(
    'Hello there',
    lastReply,
  );
  const wake = () => window.call('walk/wake', { input: { path: session.path }, event: 'reply' });
  await wake();
  const stored = await ask(session.id, 'ok go');
  expect(names(stored)).toEqual(['refund-rounding']);
  expect(stored.time).toMatch(/^It is \w+day \d{4}-\d\d-\d\d, .* The last message was 3 hours ago\.$/);
  expect(stored.block).not.toContain('It is');

  // A compaction counts once, whether the transcript alone shows it or a hook reported it first.
  session.compact().turn('And then?', 'Done.');
  await wake();
  expect(names(await ask(session.id, REFUNDS))).toEqual(['refund-rounding']);
  expect(names(await ask(session.id, REFUNDS, { event: 'compact' }))).toEqual(['refund-rounding']);
  session.compact().turn('And after that?', 'Done again.');
  await wake();
  expect(names(await ask(session.id, REFUNDS))).toEqual([]);

  await set('recall.onPrompt', false);
  expect(names(await ask('c', REFUNDS))).toEqual([]);
  expect(names(await ask('c', 'yes', { lastReply }))).toEqual(['refund-rounding']);
  await set('recall.onReply', false);
  await set('recall.time', false);
  const bare = await ask('d', 'yes', { lastReply });
  expect([bare.outcome, bare.time]).toEqual(['nothing', undefined]);
  await set('recall.enabled', false);
  expect(await ask('e', REFUNDS)).toEqual({ outcome: 'off', block: '', notes: [] });
});

test('a late recall fails, is logged and marks nothing as delivered; shadow mode logs what it withholds', async () => {
  const { window, ask, set } = await shop();
  const events = [];
  window.on('recall/logged', (record) => events.push(record));
  await expect(ask('a', REFUNDS, { deadlineMs: 0 })).rejects.toMatchObject({ code: 'recall-late' });
  await set('recall.shadow', true);
  expect(await ask('a', REFUNDS)).toMatchObject({ outcome: 'off', shadow: true, block: '', notes: [] });
  await set('recall.shadow', false);
  const given = await ask('a', REFUNDS);
  expect(names(given)).toEqual(['refund-rounding']);
  await ask('other', REFUNDS);

  const { recalls } = await window.call('recall/log', { conversation: { id: 'a' } });
  expect(recalls).toMatchObject([
    { id: given.id, outcome: 'found', shadow: false, block: given.block, query: REFUNDS, budgetBytes: 4096 + 8192 },
    { outcome: 'found', shadow: true, block: given.block },
    { outcome: 'failed', block: '' },
  ]);
  expect(events.slice(0, 3).reverse()).toEqual(recalls);
});

test("another project's notes come only when asked for, and say where they are from", async () => {
  const { box, window, ask } = await shop();
  const cwd = join(box.root, 'billing');
  mkdirSync(cwd);
  await box.data(['on'], { cwd });
  await box.data(['remember', 'invoice-numbers', 'Invoice numbers restart every fiscal year.'], { cwd });
  const { project } = await window.request('sidecar/status', { target: { cwd } });
  const prompt = 'Do invoice numbers restart every fiscal year?';

  expect(names(await ask('a', prompt))).toEqual([]);
  const borrowed = await ask('a', prompt, { alsoProjects: [project.id, '../user'] });
  expect(borrowed.block).toContain('from the project billing');
  await box.data(['off'], { cwd });
  expect(names(await ask('b', prompt, { alsoProjects: [project.id] }))).toEqual([]);
});
