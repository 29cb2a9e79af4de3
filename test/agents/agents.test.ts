import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waymark } from '../support/waymark';
import { realAgents } from './real-agents';

const DATABASE = {
  said: 'We decided to use Postgres 16 for the orders database.',
  asked: 'Which database do we use for orders?',
  words: 'Postgres 16',
};
const QUEUE = {
  said: 'We decided to use RabbitMQ for the invoice queue.',
  asked: 'What runs the invoice queue?',
  words: 'RabbitMQ',
};
const DECISIONS = {
  'claude-code': DATABASE,
  codex: QUEUE,
  copilot: {
    said: 'We decided to use Meilisearch for the catalogue search.',
    asked: 'What powers the catalogue search?',
    words: 'Meilisearch',
  },
  opencode: {
    said: 'We decided to use Postmark for the receipt emails.',
    asked: 'What sends the receipt emails?',
    words: 'Postmark',
  },
};

/** Two projects with memory on, in a home whose name needs quoting. */
async function connected(...names: string[]) {
  const box = waymark({ homeName: "Zoë O'Neil" });
  const agents = realAgents(box);
  const other = join(box.root, 'blog');
  mkdirSync(other);
  box.git(other, 'init');
  for (const cwd of [box.project, other]) await box.data(['on'], { cwd });
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['config', 'set', 'recall.deadlineMs', '9000']);
  for (const name of names) await box.data(['install', name]);
  const bodies = async () => (await box.data(['list'])).notes.map(({ body }) => body).join('\n');
  return { box, agents, other, bodies };
}

const proofFor = (name: string) =>
  new RegExp(
    `${name}: recall is automatic\\. Its hook last fired.* show that the last (\\d )?blocks? reached the model`,
  );

/** Compared as booleans, so that a failure does not print the vendor's prompt. */
const expectSent = ({ sent }, words: string, wanted = true) => expect(sent.includes(words), words).toBe(wanted);

test('a decision made in each of four agents reaches the model in the others, and never in another project', async () => {
  const names = Object.keys(DECISIONS);
  const { box, agents, other, bodies } = await connected(...names);
  const othersOf = (agent) => names.flatMap((name) => (name === agent ? [] : DECISIONS[name]));
  const askAboutOthers = (agent, options = {}) =>
    agents.ask(
      agent,
      othersOf(agent)
        .map(({ asked }) => asked)
        .join(' '),
      options,
    );

  expectSent(await agents.ask('codex', 'Hello'), 'session_context', false);
  expect((await box.data(['install', 'codex'])).check).toMatchObject({ recall: 'tool-only', lastHookAt: null });
  await agents.approveCodexHooks();

  for (const [agent, { said, words }] of Object.entries(DECISIONS)) {
    await agents.ask(agent, said);
    await expect.poll(bodies).toContain(words);
  }
  await box.stop();
  for (const agent of names) {
    const { requests } = await askAboutOthers(agent);
    const blocks = requests[0].match(/<waymark-memory>.*?<\/waymark-memory>/g)?.join() ?? '';
    for (const { said } of othersOf(agent)) expect(blocks, agent).toContain(said);
  }

  const elsewhere = await askAboutOthers('claude-code', { cwd: other });
  for (const { words } of Object.values(DECISIONS)) expectSent(elsewhere, words, false);
  expectSent(elsewhere, 'session_context');

  // No hook reported the conversation from before Codex's were approved.
  await expect.poll(async () => (await box.data(['status'])).owed).toBe(1);
  const { notes } = await box.data(['list']);
  expect(notes.map(({ sources }) => sources.length)).toEqual([1, 1, 1, 1]);
  const checks = (await box.data(['doctor'])).checks.filter(({ name }) => name === 'agents');
  expect(checks.filter(({ state }) => state !== 'ok')).toEqual([]);
  for (const name of ['Claude Code', 'Codex', 'Copilot', 'OpenCode']) {
    expect(checks.map(({ detail }) => detail).join('\n')).toMatch(proofFor(name));
  }
});

test('Gemini CLI is given what Claude Code was told, and the other way round', async () => {
  const { box, agents, bodies } = await connected('claude-code', 'gemini');
  await agents.ask('claude-code', DATABASE.said);
  await expect.poll(bodies).toContain(DATABASE.words);
  await box.data(['remember', 'seed', 'Running `seedctl load` wipes the walrus table.']);
  await box.data(['remember', 'dev-shell', 'On "seedctl: command not found", enter the quokka shell.']);
  const { requests } = await agents.ask('gemini', DATABASE.asked, {
    args: ['--approval-mode', 'yolo'],
    call: { name: 'run_shell_command', input: { command: 'seedctl load' } },
  });
  const holding = (words) => requests.map((request) => request.includes(words));
  expect(holding(DATABASE.words)).toEqual([true, true]);
  for (const words of ['walrus', 'quokka']) expect(holding(words)).toEqual([false, true]);

  const resumed = await agents.ask('gemini', QUEUE.said, { args: ['--resume', 'latest'] });
  expectSent(resumed, DATABASE.asked);
  await expect.poll(bodies).toContain(QUEUE.words);
  expectSent(await agents.ask('claude-code', QUEUE.asked), QUEUE.words);
  expect(await bodies()).not.toMatch(/waymark-memory|It is \w+day/);
  expect((await box.run(['doctor'])).stdout.replace(/\s+/g, ' ')).toMatch(proofFor('Gemini CLI'));
});

test('Claude Code gets the standing notes once, and again after a compaction', async () => {
  const { box, agents } = await connected('claude-code');
  await box.data(['remember', 'tabs', 'Indent with tabs of width three.']);
  await box.data(['pin', 'tabs']);
  const id = randomUUID();
  const copies = ({ requests }) => requests.at(-1).split('tabs of width three').length - 1;

  expect(copies(await agents.ask('claude-code', 'Hello', { args: ['--session-id', id] }))).toBe(1);
  expect(copies(await agents.ask('claude-code', 'How do I indent with tabs?', { args: ['--resume', id] }))).toBe(1);
  await agents.ask('claude-code', '/compact', { args: ['--resume', id], reply: 'We said hello.' });
  expect(copies(await agents.ask('claude-code', 'Go on', { args: ['--resume', id] }))).toBe(1);
});

test('each agent starts the MCP server in its project and calls it', async () => {
  const { box, agents } = await connected('claude-code', 'codex', 'gemini');
  const input = { name: 'deploy-day', body: 'Deploys happen on Tuesdays only.' };
  const remembering = await agents.ask('claude-code', 'Hello', {
    args: ['--allowedTools', 'mcp__waymark__remember'],
    call: { name: 'mcp__waymark__remember', input },
  });
  expectSent(remembering, "this project's long-term memory");
  expect(await box.data(['show', 'deploy-day'])).toMatchObject({ author: 'agent', body: input.body });

  const read = { name: 'deploy-day' };
  const calls = {
    codex: { call: { namespace: 'mcp__waymark', name: 'read_note', input: read } },
    gemini: { call: { name: 'mcp_waymark_read_note', input: read }, args: ['--approval-mode', 'yolo'] },
  };
  for (const [agent, options] of Object.entries(calls)) {
    expectSent(await agents.ask(agent, 'Hello', options), 'deploy-day (fact, by the agent');
  }
});
