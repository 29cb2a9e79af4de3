import { existsSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession, jsonLines } from '../support/conversations';
import { withModel } from '../support/distilling';
import { waymark } from '../support/waymark';

const PNPM = 'Always use pnpm to install packages.';
const CENTS = 'Never store prices as floats.';
const rule = (name, body, more = {}) => ({
  ...{ name, body, kind: 'preference', author: 'walker', applies: { when: 'always', to: [] } },
  ...more,
});

async function project(notes = []) {
  const box = waymark();
  box.write('shop/db/schema.sql', '');
  const { call, request } = await box.window();
  await box.data(['on']);
  await request('models/seat', { seat: 'primary', name: 'builtin' });
  await call('config/set', { name: 'recall.deadlineMs', value: '20000' });
  await call('notes/import', { input: { path: box.write('notes.jsonl', jsonLines(notes)) } });
  const rules = async () => Object.fromEntries((await call('rules/list')).rules.map((one) => [one.name, one]));
  const file = (session) => call('walk/extract', { input: { path: session.path } });
  const briefing = async (agent) => (await call('recall/standing', { agent })).block;
  async function write(change) {
    return call('rules/write', { ...change, confirm: (await call('rules/write', change)).token });
  }
  return { box, call, rules, file, briefing, write, read: (name) => readFileSync(join(box.project, name)) };
}

test('a new rule is in use at once, and is listed with the words that it came from, unless they are private', async () => {
  const { box, call, file, briefing } = await project();
  const session = claudeSession(box).turn(`The install is slow today. ${PNPM}`);
  await file(session);
  expect(await briefing('codex')).toContain(PNPM);
  const { stdout } = await box.run(['review']);
  expect(stdout).toMatch(
    /\[new\]\n.*\n {2}You said to Claude Code on .*: "The install is slow today\. Always use pnpm/,
  );
  expect((await call('sidecar/status')).newRules).toBe(1);
  await box.data(['history', 'private', session.id]);
  expect(JSON.stringify(await call('rules/list'))).not.toContain('slow today');
});

test('at a terminal, each rule is kept, edited, narrowed or dropped, and a wrong path is asked for again', async () => {
  const bodies = { a: PNPM, b: 'Write commits in English', c: CENTS, d: 'Reply in haiku.', e: 'Indent with tabs.' };
  const dated = Object.entries(bodies).map(([name, body], at) => rule(name, body, { date: `2025-01-0${9 - at}` }));
  const { box, call, rules, briefing } = await project(dated);
  const asked = (number) => `${number}/5`;
  const shown = await box.atTerminal(
    ['review'],
    [
      [asked(1), 'k'],
      [asked(2), 'e'],
      ['Rule:', ', in the imperative.'],
      [asked(3), 'n'],
      ['commas between', 'bd'],
      ['bd does not exist', 'db, *.{sql,prisma}'],
      [asked(4), 'd'],
      [asked(5), ''],
    ],
  );
  expect(shown).toContain('3 rules, 1 to review.');
  expect(await rules()).toMatchObject({
    a: { isNew: false, author: 'walker' },
    b: { isNew: false, body: 'Write commits in English, in the imperative.' },
    e: { isNew: true },
  });
  expect(await briefing('codex')).not.toMatch(/floats|haiku/);
  const edit = { tool_name: 'Edit', tool_input: { file_path: join(box.project, 'db/schema.sql') } };
  const input = JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 's', cwd: box.project, ...edit });
  const env = { WAYMARK_HOOK_TIMEOUT_MS: '20000' };
  expect((await box.run(['hook', 'claude-code'], { input, env })).stdout).toContain(CENTS);

  await expect(call('rules/keep', { names: ['e', 'typo'] })).rejects.toMatchObject({ fix: { action: 'review-rules' } });
  await expect(call('rules/narrow', { name: 'e', paths: ['../x'] })).rejects.toMatchObject({ code: 'bad-input' });
  expect((await box.data(['review', 'keep', '--all'])).notes).toMatchObject([{ name: 'e' }]);
});

test("keeping an agent's rule makes it an order", async () => {
  const { call, briefing } = await project([rule('tabs', 'Indent with tabs.', { author: 'agent' })]);
  expect(await briefing('codex')).toContain('not orders');
  await call('rules/keep', { names: ['tabs'] });
  expect(await briefing('codex')).toContain('Follow them');
});

test('a repeat is counted once, with whether the conversation had the rule before that prompt', async () => {
  const { box, call, rules, file, write } = await project();
  const recall = (session, event, prompt = '') =>
    call('recall/prompt', { conversation: { source: 'claude-code', id: session.id }, event, prompt });
  const deliveries = async () => Object.values(await rules())[0].repeats.map(({ delivery }) => delivery);

  const [tooEarly, briefed, tooLate, reading] = [1, 2, 3, 4].map(() => claudeSession(box));
  await recall(tooEarly, 'start');
  const first = claudeSession(box, { date: '2025-03-01' }).turn(PNPM);
  await file(first);
  expect(await deliveries()).toEqual([]);
  await file(first.turn(PNPM));
  await file(claudeSession(box, { date: '2025-04-01' }).turn(PNPM));
  await file(tooEarly.turn('Add a cart.').turn(PNPM));
  await recall(briefed, 'start');
  await file(briefed.turn('Add a cart.').turn(PNPM));
  tooLate.turn('Add a cart.');
  expect((await recall(tooLate, 'prompt', PNPM)).block).toContain(PNPM);
  await file(tooLate.turn(PNPM));
  await write({ file: 'CLAUDE.md', add: Object.keys(await rules()) });
  await recall(reading, 'start');
  await file(reading.turn('Add a cart.').turn(PNPM));

  const expected = ['in-file', 'missed', 'given', 'missed', 'no-recall', 'said-here'];
  expect(await deliveries()).toEqual(expected);
  await box.data(['ingest', '--redo', '--yes']);
  expect(await deliveries()).toEqual(expected);
  expect((await box.run(['review', '--all'])).stdout).toContain('Repeated 6 times: once after it was handed over,');
  await box.data(['history', 'delete', briefed.id, '--keep-notes']);
  expect(await deliveries()).not.toContain('given');
});

test("a model's reinforcement counts for a carve too, and a kept rule returns only when its words change", async () => {
  const note = (body) => ({ name: 'installs', body, kind: 'preference', when: 'always', turns: [1] });
  const replies = [{ notes: [note(PNPM)] }, { reinforce: ['installs', 'cents'] }, { notes: [note('Always use bun.')] }];
  const { box, call } = await withModel({ steps: replies.map((reply) => JSON.stringify({ notes: [], ...reply })) });
  await call('notes/remember', { name: 'cents', body: CENTS, kind: 'constraint' });
  const say = (text) => call('walk/extract', { input: { path: claudeSession(box).turn(text).path } });
  const state = async () =>
    (await call('rules/list')).rules.map(({ name, isNew, repeats }) => [name, isNew, repeats.length]).sort();

  await say('why npm? we always install packages with pnpm here');
  await call('rules/keep', { names: ['installs'] });
  await say('again: pnpm, and no floats for prices');
  expect(await state()).toEqual([
    ['cents', false, 1],
    ['installs', false, 1],
  ]);
  await say('from now on always use bun');
  expect(await state()).toContainEqual(['installs', true, 1]);
  expect((await call('rules/list')).rules[0].origin.words).toBe('from now on always use bun');
});

test('rules are written only after a diff, and are then left out for the agents that read the file', async () => {
  const { box, call, read, briefing } = await project([rule('pnpm', PNPM), rule('日本語', 'コミットは日本語で書く。')]);
  const original = Buffer.from('\ufeff# Shop\r\n\r\nCafé  \r\n', 'utf16le');
  box.write('shop/AGENTS.md', original);
  const { stdout } = await box.run(['review', 'write', 'pnpm', '日本語']);
  expect(stdout).toContain(`+- ${PNPM} <!-- waymark: pnpm -->\n`);
  expect(read('AGENTS.md')).toEqual(original);
  await expect(call('rules/write', { add: ['pnpm'], confirm: 'stale' })).rejects.toMatchObject({ code: 'bad-input' });

  await box.atTerminal(['review', 'write', 'pnpm', '日本語'], [['[y/N]', 'y']]);
  expect(read('AGENTS.md').subarray(0, original.length)).toEqual(original);
  expect(await briefing('codex')).toBe('');
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's', cwd: box.project });
  const hook = await box.run(['hook', 'claude-code'], { input, env: { WAYMARK_HOOK_TIMEOUT_MS: '20000' } });
  const given = JSON.parse(hook.stdout).hookSpecificOutput.additionalContext;
  expect(given).toContain(PNPM);
  expect((await box.run(['briefing', '--agent', 'claude-code'])).stdout).toBe(`${given}\n`);

  await box.data(['review', 'write', 'pnpm', '日本語', '--remove', '--yes']);
  expect(read('AGENTS.md')).toEqual(original);
  expect(await briefing('codex')).toContain(PNPM);
});

test("a written rule that changes is given again, and one that is forgotten is reported; others' lines stay", async () => {
  const { box, call, read, briefing, write } = await project([rule('pnpm', PNPM), rule('cents', CENTS)]);
  await write({ add: ['pnpm', 'cents'] });
  expect(statSync(join(box.project, 'AGENTS.md')).mode & 0o777).toBe(0o644);
  const theirs = '- Squash merges. <!-- waymark: theirs -->\n';
  box.write('shop/AGENTS.md', read('AGENTS.md').toString().replace('- Always', `${theirs}- Always`));
  const attention = async () =>
    (await call('sidecar/status')).attention.filter(({ code }) => code === 'rules-outdated');
  expect(await attention()).toEqual([]);

  await call('rules/edit', { name: 'pnpm', body: 'Always use pnpm.' });
  expect(await briefing('codex')).toMatch(/replaces its wording in AGENTS\.md\): Always use pnpm\./);
  expect(await call('notes/forget', { name: 'cents' })).toMatchObject({ writtenTo: ['AGENTS.md'] });
  expect(await attention()).toMatchObject([
    {
      message: 'AGENTS.md still tells agents the old wording of 1 rule and 1 rule that memory no longer holds.',
      fix: { action: 'update-rule-file', file: 'AGENTS.md' },
    },
  ]);

  await write({});
  expect(read('AGENTS.md').toString()).toContain(`\n\n${theirs}- Always use pnpm. <!-- waymark: pnpm -->\n\n`);
  expect([await attention(), await briefing('codex')]).toEqual([[], '']);
});

test('forgetting several rules at once names the file that still has them', async () => {
  const { call, write } = await project([rule('pnpm', PNPM), rule('cents', CENTS)]);
  await write({ add: ['pnpm', 'cents'] });
  const { stillIn } = await call('library/act', { action: 'forget', names: ['pnpm', 'cents'] });
  expect(stillIn).toEqual(['AGENTS.md']);
});

test('a file that cannot be edited safely is refused, and a link within the project is followed', async () => {
  const { box, read, write } = await project([rule('pnpm', PNPM)]);
  for (const bytes of [Buffer.from('Caf\xe9', 'latin1'), Buffer.from('<!-- waymark:rules -->\nno end\n')]) {
    box.write('shop/AGENTS.md', bytes);
    await expect(write({ add: ['pnpm'] })).rejects.toMatchObject({ code: 'bad-input' });
    expect(read('AGENTS.md')).toEqual(bytes);
  }
  symlinkSync('../outside.md', join(box.project, 'CLAUDE.md'));
  await expect(write({ file: 'CLAUDE.md', add: ['pnpm'] })).rejects.toThrow('is a link');
  expect(existsSync(join(box.root, 'outside.md'))).toBe(false);

  rmSync(join(box.project, 'CLAUDE.md'));
  symlinkSync('AGENTS.md', join(box.project, 'CLAUDE.md'));
  box.write('shop/AGENTS.md', '# Shop\n');
  expect((await write({ file: 'CLAUDE.md', add: ['pnpm'] })).readers.toSorted()).toEqual([
    'claude-code',
    'codex',
    'copilot',
    'cursor',
    'opencode',
  ]);
  expect(read('AGENTS.md').toString()).toContain(PNPM);
});
