import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines } from '../support/conversations';
import { waymark } from '../support/waymark';
import { realAgents } from './real-agents';

/** Each is found in a request by its body's first word. */
const NOTES = [
  { name: 'rule', body: 'Zebra: write British English.', kind: 'preference', applies: { when: 'always', to: [] } },
  { name: 'seed', body: 'Walrus: seeding wipes the orders.', applies: { when: 'commands', to: ['seedctl load'] } },
  { name: 'prices', body: 'Marmot: prices are whole cents.', applies: { when: 'files', to: ['prices.ts'] } },
  { name: 'missing', body: 'Quokka: on "seedctl: command not found", enter the dev shell.' },
  { name: 'piped', body: 'Ibex: on "lintctl: command not found", install the tools.' },
];
const WORDS = /Zebra|Walrus|Marmot|Quokka|Ibex/g;
const given = (request: string) => (request.match(WORDS) ?? []).sort().join(' ');
const call = (name, input, more = {}) => ({ call: { name, input, ...more } });

async function connected(agent: string) {
  const box = waymark();
  const agents = realAgents(box);
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['config', 'set', 'recall.deadlineMs', '9000']);
  await box.data(['import', box.write('notes.jsonl', jsonLines(NOTES))]);
  await box.data(['install', agent]);

  /** Nothing that a hook gave is read back as part of the conversation. */
  async function expectStripped() {
    const { call } = await box.window('background');
    const search = async (query) => (await call('tools/searchConversations', { cwd: box.project, query })).passages;
    await expect.poll(() => search('Hello')).not.toEqual([]);
    expect(await search('Zebra Walrus Marmot Quokka Ibex')).toEqual([]);
  }
  return { box, agents, expectStripped };
}

test('Claude Code is given notes with the results of its tool calls, and so is its subagent', async () => {
  const { box, agents, expectStripped } = await connected('claude-code');
  const seed = call('Bash', { command: 'seedctl load --all' });
  const args = ['--allowedTools', 'Bash,Write,Agent'];
  const { requests } = await agents.ask('claude-code', 'Hello', {
    args,
    steps: [
      seed,
      call('Write', { file_path: join(box.project, 'prices.ts'), content: 'export {};\n' }),
      seed,
      call('Bash', { command: 'lintctl 2>&1 | tail -5' }),
      call('Agent', { description: 'Look', prompt: 'Look.', subagent_type: 'Explore', run_in_background: false }),
      seed,
    ],
  });
  expect(requests.map(given)).toEqual([
    'Zebra',
    'Quokka Walrus Zebra',
    'Marmot Quokka Walrus Zebra',
    'Marmot Quokka Walrus Zebra',
    'Ibex Marmot Quokka Walrus Zebra',
    // The subagent's two requests.
    'Zebra',
    'Quokka Walrus Zebra',
    'Ibex Marmot Quokka Walrus Zebra',
  ]);
  expect(requests.join().includes('mcp__waymark__hook')).toBe(false);
  expect(readFileSync(join(box.project, 'prices.ts'), 'utf8')).toBe('export {};\n');
  await expectStripped();

  // A hook approves nothing, and one that is switched off raises no error.
  const folder = join(box.project, 'lib');
  mkdirSync(folder);
  const write = call('Write', { file_path: join(folder, 'prices.ts'), content: '' });
  const refused = await agents.ask('claude-code', 'Hello', { args: ['--permission-mode', 'default'], steps: [write] });
  expect(given(refused.requests[1])).toBe('Marmot Zebra');
  expect(() => readFileSync(join(folder, 'prices.ts'))).toThrow();
  const off = await agents.ask('claude-code', 'Hello', {
    args: [...args, '--output-format', 'stream-json', '--verbose', '--include-hook-events'],
    steps: [seed],
    extraEnv: { WAYMARK: 'off' },
  });
  expect(given(off.sent)).toBe('');
  const hooks = off.stdout.split('\n').flatMap((line) => (line.includes('"hook_response"') ? JSON.parse(line) : []));
  expect(hooks.map(({ hook_event }) => hook_event)).toContain('PreToolUse');
  expect(hooks.filter(({ outcome }) => outcome !== 'success')).toEqual([]);
});

test('Codex keeps its approvals when it gains the hooks, and is then given notes, as is its subagent', async () => {
  const { box, agents, expectStripped } = await connected('codex');
  const file = join(box.env.CODEX_HOME, 'hooks.json');
  const { hooks } = JSON.parse(readFileSync(file, 'utf8'));
  for (const event of ['SubagentStart', 'PreToolUse', 'PostToolUse']) hooks[event] = undefined;
  box.write(file, JSON.stringify({ hooks }));
  await agents.approveCodexHooks();
  expect((await box.data(['install', 'codex'])).check.recall).toBe('automatic');
  expect(await agents.approveCodexHooks()).toEqual(['postToolUse', 'preToolUse', 'subagentStart']);

  const run = (cmd) => call('exec', `text(await tools.exec_command({ cmd: ${JSON.stringify(cmd)} }));`);
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: prices.ts\n+export {};\n*** End Patch');
  const collaborate = (name, input) => call(name, input, { namespace: 'collaboration' });
  const { requests, subagentRequests, stderr } = await agents.ask('codex', 'Hello', {
    args: ['--sandbox', 'danger-full-access'],
    steps: [
      run('seedctl load --all'),
      call('exec', `await tools.apply_patch(${patch});`),
      collaborate('spawn_agent', { task_name: 'look', message: 'Look.', fork_turns: 'none' }),
      collaborate('wait_agent', {}),
    ],
    subagentSteps: [run('seedctl load')],
  });
  expect(requests.slice(0, 3).map(given)).toEqual(['Zebra', 'Quokka Walrus Zebra', 'Marmot Quokka Walrus Zebra']);
  expect(subagentRequests.map(given)).toEqual(['Zebra', 'Quokka Walrus Zebra']);
  expect(stderr).not.toMatch(/^hook: \w+ Failed/m);
  await expectStripped();

  // The mock reports more tokens than this, so the conversation is compacted after its first call.
  const compacted = await agents.ask('codex', 'Hello', {
    args: ['--sandbox', 'danger-full-access', '--config', 'model_auto_compact_token_limit=10'],
    steps: [run('seedctl load'), { reply: 'We seeded.' }],
  });
  expect(compacted.requests.map(given)).toEqual(['Zebra', 'Quokka Walrus Zebra', 'Zebra']);

  const off = await agents.ask('codex', 'Hello', {
    args: ['--sandbox', 'danger-full-access'],
    steps: [run('seedctl load')],
    extraEnv: { WAYMARK: 'off' },
  });
  expect(given(off.sent)).toBe('');
  expect(off.stderr).toContain('hook: PreToolUse Completed');
});
