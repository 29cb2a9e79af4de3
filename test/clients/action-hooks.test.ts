import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { agentFiles } from '../../sidecar/connect/agent-files';
import { markOff } from '../../sidecar/connect/off-switch';
import { workshop } from '../episodes/work';
import { claudeSession, jsonLines } from '../support/conversations';
import { CLI } from '../support/sandbox';
import { waymark } from '../support/waymark';
import { hooked, PATIENT } from './hooks-support';

const NOTES = [
  { name: 'spelling', body: 'Write British English.', kind: 'preference', applies: { when: 'always', to: [] } },
  { name: 'seed', body: 'Seeding wipes the orders.', applies: { when: 'commands', to: ['make seed'] } },
  { name: 'migrations', body: 'A merged migration is final.', applies: { when: 'files', to: ['db/migrations/'] } },
  { name: 'protos', body: 'Field numbers are never reused.', applies: { when: 'files', to: ['*.proto'] } },
];
const run = (command, more = {}) => ({ tool_name: 'Bash', tool_input: { command }, ...more });
const edit = (file_path, more = {}) => ({ tool_name: 'Edit', tool_input: { file_path }, ...more });
const namesIn = (text) => Array.from(text.matchAll(/(?:\n|\\n)- ([\w-]+) \(/g), ([, name]) => name);

/** Starts an MCP server, and returns a function that fires a hook through it as an agent does. */
async function throughMcp(box, { cwd = box.project, env = {} } = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [CLI, 'mcp'], cwd, env: { ...box.env, ...PATIENT, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  return async (session_id, fields, _meta = undefined) => {
    const event = { agent: 'claude-code', hook_event_name: 'PreToolUse', session_id, cwd: box.project, ...fields };
    const { content, isError } = await client.callTool({ name: 'hook', arguments: event, _meta });
    expect(isError).toBeUndefined();
    return content[0].text;
  };
}

async function stocked() {
  const hooks = await hooked();
  await hooks.box.data(['import', hooks.box.write('notes.jsonl', jsonLines(NOTES))]);
  const act = await throughMcp(hooks.box);
  const logged = async () => (await hooks.box.data(['recalls'])).recalls;
  return { ...hooks, act, logged, given: async (...args: Parameters<typeof act>) => namesIn(await act(...args)) };
}

test('a tool call is given its notes once, each subagent has its own context, and silence is not logged', async () => {
  const { box, call, fire, act, given, logged } = await stocked();
  const session = claudeSession(box);
  const { id } = session;
  for (const quiet of [run('make test'), edit('db/schema.sql'), edit('/elsewhere/a.proto'), run('cat a.proto')])
    expect(await act(id, quiet)).toBe('');
  const output = JSON.parse(await act(id, run('make seed')));
  expect(Object.keys(output)).toEqual(['systemMessage', 'hookSpecificOutput']);
  expect(Object.keys(output.hookSpecificOutput)).toEqual(['hookEventName', 'additionalContext']);
  expect(await act(id, run('make seed'))).toBe('');
  expect(await logged()).toMatchObject([{ event: 'action', query: 'make seed', notes: [{ name: 'seed' }] }]);
  expect(namesIn((await fire('PreToolUse', session, edit('db/migrations/1.sql'))).context)).toEqual(['migrations']);
  expect(await given(id, edit(join(box.project, 'api/v1/orders.proto')))).toEqual(['protos']);

  // The briefing is still due, and a prompt does not repeat what a tool call was given.
  const prompted = await fire('UserPromptSubmit', session, { prompt: 'Does seeding wipe the orders?' });
  expect(namesIn(prompted.context)).toEqual(['spelling']);
  expect(namesIn((await fire('SubagentStart', session, { agent_id: 'a1' })).context)).toEqual(['spelling']);
  expect(await given(id, run('make seed', { agent_id: 'a1' }))).toEqual(['seed']);
  expect(await given(id, run('make seed'), { threadId: 'a1' })).toEqual([]);
  expect(await given(id, run('make seed'), { threadId: id })).toEqual([]);
  expect(await given(id, run('make seed'), { threadId: 'a2' })).toEqual(['seed']);

  expect(namesIn((await fire('SessionStart', session, { source: 'compact' })).context)).toEqual(['spelling']);
  expect(await given(id, run('make seed'))).toEqual(['seed']);
  expect(await given(id, run('make seed', { agent_id: 'a1' }))).toEqual([]);

  await call('notes/remember', { name: 'lint', body: 'Stop the watcher before `make lint`.' });
  await box.data(['reject', 'seed']);
  expect(await given('next', run('make lint && make seed'))).toEqual(['lint']);
  await box.stop();
  expect(await given('next', run('make lint'))).toEqual([]);
  expect(await given('last', run('make lint'))).toEqual(['lint']);
});

test('a dead end comes with its file, and a cure with its error, while other work does not come', async () => {
  const { box, session, ingested } = await workshop();
  await box.data(['config', 'set', 'recall.deadlineMs', '30000']);
  const reverted = session().fixUpload().ask('That did not work. Revert that.').say('Reverted.');
  session()
    .ask('Please round the totals on invoices to whole cents.')
    .edit('src/totals.ts')
    .run('pytest tests/test_totals.py', '/bin/bash: line 1: pytest: command not found', true)
    .run('uv run pytest tests/test_totals.py')
    .say('Rounded the totals in `sumLines`, because fractions of a cent were printed.');
  await ingested();
  const act = await throughMcp(box);
  expect(await act('one', edit('src/totals.ts'))).toBe('');
  expect(await act('one', edit('src/upload.ts'))).toContain('reverted, a dead end');
  expect(await act('one', run('uv run pytest tests/test_totals.py'))).toBe('');
  const failure = (error) => run('pytest -k tax', { hook_event_name: 'PostToolUseFailure', error });
  expect(await act('one', failure('Exit code 1\n1 failed'))).toBe('');
  expect(await act('one', failure('Exit code 127\nzsh:1: command not found: pytest'))).toContain('uv run pytest');
  expect(await act('two', run('pytest tests/test_totals.py'))).toContain('uv run pytest');

  await box.data(['history', 'private', reverted.id]);
  expect(await act('two', edit('src/upload.ts'))).toBe('');
});

test('a busy file gives a few lines, and then no more', async () => {
  const { box, call, act } = await stocked();
  box.write('shop/app.ts', '');
  for (let index = 0; index < 12; index++) {
    const body = Array.from({ length: 40 }, (_, word) => `w${index}x${word}`).join(' ');
    await call('notes/remember', { name: `part${index}x`, body, files: ['app.ts'] });
  }
  const first = JSON.parse(await act('one', edit('app.ts'))).hookSpecificOutput.additionalContext;
  expect(namesIn(first)).toHaveLength(2);
  expect(first.length).toBeLessThan(1200);
  expect(await act('one', edit('app.ts'))).toBe('');

  await call('notes/remember', { name: 'long', body: `Mind \`make docs\`. ${'It takes a while. '.repeat(80)}` });
  expect(await act('one', run('make docs'))).toContain('the full note is longer');
  expect(await act('one', run('make docs'))).toBe('');
});

test('every switch holds at a tool call and for a subagent', async () => {
  const { box, call, fire, act, given, logged, doctor } = await stocked();
  const seed = run('make seed');
  const briefing = async (id) => (await fire('SubagentStart', { id }, { agent_id: 'a1' })).context;
  for (const [name, value] of [
    ['recall.onAction', false],
    ['recall.enabled', false],
    ['recall.shadow', true],
  ]) {
    await call('config/set', { name, value });
    expect(await act('one', seed), String(name)).toBe('');
    if (name !== 'recall.onAction') expect(await briefing('one')).toBe('');
    await call('config/set', { name, value: !value });
  }
  expect((await logged()).filter(({ event }) => event === 'action')).toMatchObject([{ shadow: true }]);
  expect(await given('one', seed)).toEqual(['seed']);

  markOff(box.home, 'marked');
  expect([await act('marked', seed), await briefing('marked')]).toEqual(['', '']);
  expect(await (await throughMcp(box, { env: { WAYMARK: 'off' } }))('two', seed)).toBe('');

  const hidden = claudeSession(box).turn('Hello');
  await box.data(['ingest']);
  await box.data(['history', 'private', hidden.id]);
  expect(await given(hidden.id, seed)).toEqual(['seed']);
  expect((await logged())[0]).toMatchObject({ conversation: { id: hidden.id }, query: '' });

  // A server answers only for tool calls, and only in its own project.
  const other = join(box.root, 'blog');
  mkdirSync(other);
  await box.data(['on'], { cwd: other });
  expect(await (await throughMcp(box, { cwd: other }))('two', seed)).toBe('');
  expect(await act('two', { hook_event_name: 'SessionStart' })).toBe('');
  expect(await act('', seed)).toBe('');
  expect(await doctor()).toContain('has no "session_id"');

  await box.data(['off']);
  expect([await act('two', seed), await briefing('two')]).toEqual(['', '']);
});

test('several earlier installs are one problem, with the command for each', async () => {
  const { box, call } = await hooked();
  for (const agent of ['claude-code', 'gemini']) {
    const files = agentFiles(agent, box.env, box.user);
    await call('agents/install', { files });
    const settings = JSON.parse(readFileSync(files.hooks, 'utf8'));
    box.write(files.hooks, JSON.stringify({ ...settings, hooks: { SessionEnd: settings.hooks.SessionEnd } }));
  }
  const records = join(box.home, 'agents.json');
  const earlier = JSON.parse(readFileSync(records, 'utf8')).map((record) => ({ ...record, events: undefined }));
  box.write(records, JSON.stringify(earlier));
  expect((await box.run(['status'])).stdout.match(/Needs attention.*/g)).toEqual([
    expect.stringMatching(/Claude Code and Gemini CLI lack .*install claude-code" and "waymark install gemini"/),
  ]);
});

test('an earlier install is offered the new hooks, and keeps its own as they are', async () => {
  const { box, call, doctor } = await hooked();
  const files = agentFiles('claude-code', box.env, box.user);
  const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
  await call('agents/install', { files });
  const { hooks } = read(files.hooks);
  const { SessionStart, UserPromptSubmit, Stop, PreCompact, SessionEnd } = hooks;
  box.write(files.hooks, JSON.stringify({ hooks: { SessionStart, UserPromptSubmit, Stop, PreCompact, SessionEnd } }));
  // These hooks were offered, so the user chose to remove them.
  expect((await call('sidecar/status')).attention).toEqual([]);

  const records = join(box.home, 'agents.json');
  box.write(records, JSON.stringify([{ ...read(records)[0], events: undefined }]));
  expect((await box.run(['status'])).stdout).toMatch(/Claude Code lacks Waymark's newer hooks.*install claude-code/);
  expect(await doctor()).toContain('lacks the SubagentStart hook, the PreToolUse hook');
  expect((await call('agents/install', { files })).check).toMatchObject({ lacksHooks: false, warnings: [] });
  expect(read(files.hooks)).toEqual({ hooks });
  expect((await call('sidecar/status')).attention).toEqual([]);

  // No event is sent to a server that is not ours.
  expect(hooks.PreToolUse[0].hooks[0].type).toBe('mcp_tool');
  box.write(files.mcp, JSON.stringify({ mcpServers: { waymark: { command: 'mine' } } }));
  await call('agents/install', { files });
  expect(read(files.hooks).hooks.PreToolUse).toEqual([{ ...hooks.PreToolUse[0], hooks: Stop[0].hooks }]);
});

test('an agent that is too old for hooks through MCP gets commands, as does one for which they are asked', async () => {
  const box = waymark();
  async function typeFor(version: string, ...flags: string[]) {
    const program = box.write('bin/claude', `#!/bin/sh\necho "${version} (Claude Code)"\n`);
    chmodSync(program, 0o755);
    const env = { PATH: dirname(program) + delimiter + box.env.PATH };
    await box.data(['install', 'claude-code', ...flags], { env });
    const { hooks } = JSON.parse(readFileSync(agentFiles('claude-code', box.env, box.user).hooks, 'utf8'));
    await box.data(['uninstall', 'claude-code']);
    return hooks.PreToolUse[0].hooks[0].type;
  }
  expect(await typeFor('2.1.50')).toBe('command');
  expect(await typeFor('2.2.0')).toBe('mcp_tool');
  expect(await typeFor('2.2.0', '--command-hooks')).toBe('command');
});
