import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, extendsRequest } from '../gateway/client';
import { ASK, count, NOTES } from '../gateway/fixture';
import { CLI } from '../support/sandbox';
import { waymark } from '../support/waymark';
import { installed, realAgents } from './real-agents';

const STYLE = 'Answer in British English.';
const DECISION = 'We decided to use Meilisearch for product search.';
/** The mock model of `isolated.mjs`, inside the agent's own network namespace. */
const UPSTREAM = 'http://127.0.0.1:18080/v1';

/** Each run has a gateway and a sidecar of its own. Only counts are compared, so that no vendor's prompt is printed. */
async function throughGateway(agent, program) {
  const box = waymark();
  const agents = realAgents(box);
  await box.data(['on']);
  const { call } = await box.window();
  for (const [name, value] of [
    ['seat.primary', 'builtin'],
    ['recall.deadlineMs', 9000],
  ])
    await call('config/set', { name, value });
  for (const [name, body] of Object.entries(NOTES)) await call('notes/remember', { name, body });
  await call('instructions/set', { name: 'style', text: STYLE });

  async function run(args, { expected = 'Understood.', ...options } = {}) {
    await box.stop();
    const line = [process.execPath, CLI, UPSTREAM, installed('agents', 'node_modules', '.bin', program), ...args];
    const { stdout, requests } = await agents.run(agent, [resolve('test/agents/through-gateway.mjs'), ...line], {
      command: process.execPath,
      ...options,
    });
    expect(stdout).toContain(expected);
    return requests.map((raw) => JSON.parse(raw));
  }

  async function expectConversation(requests) {
    const times = (request) =>
      [STYLE, 'Postgres 16', 'RabbitMQ', 'Redis'].map((part) => count(JSON.stringify(request), part));
    expect(requests.map(times)).toEqual([
      [1, 1, 0, 0],
      [1, 1, 0, 0],
      [1, 1, 1, 0],
    ]);
    expect(requests.slice(1).map((request, at) => extendsRequest(request, requests[at]))).toEqual([true, true]);
    expect((await box.data(['usage'])).gateway.total).toMatchObject({
      requests: 3,
      fallbacks: 0,
      misses: 0,
      input: 30,
    });
    await box.data(['sleep']);
    expect((await box.data(['history', 'list'])).conversations.map(({ source }) => source)).toEqual([agent]);
    expect((await box.data(['list'])).notes.filter(({ body }) => body.includes('Meilisearch'))).toHaveLength(1);
  }
  return { box, run, expectConversation };
}

test('Claude Code gets memory through the gateway, keeps its prefix, and is given nothing twice beside its hooks', async () => {
  const { box, run, expectConversation } = await throughGateway('claude-code', 'claude');
  const id = randomUUID();
  const call = { name: 'Bash', input: { command: 'echo hello' } };
  const requests = [
    ...(await run(['-p', `${DECISION} ${ASK.database}`, '--session-id', id, '--allowedTools', 'Bash'], { call })),
    ...(await run(['-p', ASK.queue, '--resume', id])),
  ];
  await expectConversation(requests);
  for (const request of requests) {
    const blocks = blocksOf(request);
    expect(blocks.some(({ text }) => text.includes('x-anthropic-billing-header'))).toBe(false);
    expect(blocks.filter(({ marked }) => marked).length).toBeLessThanOrEqual(4);
    expect(blocks.findLastIndex(({ marked }) => marked)).toBeGreaterThanOrEqual(
      blocks.findLastIndex(({ text }) => text.includes('<waymark-memory>')),
    );
  }

  const [summing] = await run(['-p', '/compact', '--resume', id], { expected: '' });
  expect(count(JSON.stringify(summing), '<waymark-memory>')).toBe(2);
  expect((await box.data(['recalls'])).recalls).toHaveLength(2);
  const [compacted] = await run(['-p', ASK.database, '--resume', id]);
  expect([STYLE, 'Postgres 16'].map((part) => count(JSON.stringify(compacted), part))).toEqual([1, 1]);

  await box.data(['install', 'claude-code']);
  const [hooked] = await run(['-p', ASK.cache]);
  expect([STYLE, 'Redis', '<session_context>'].map((part) => count(JSON.stringify(hooked), part))).toEqual([1, 1, 1]);
});

test('Codex gets memory through the gateway, and keeps its prefix', async () => {
  const { run, expectConversation } = await throughGateway('codex', 'codex');
  const exec = ['-c', 'model_providers.mock.base_url="GATEWAY"', 'exec'];
  await expectConversation([
    ...(await run([...exec, `${DECISION} ${ASK.database}`], {
      call: { name: 'exec_command', input: { cmd: 'echo hello' } },
    })),
    ...(await run([...exec, 'resume', '--last', ASK.queue])),
  ]);
  // Its built-in provider tries a WebSocket first.
  const builtIn = ['-c', 'model_provider="openai"', '-c', 'openai_base_url="GATEWAY"', 'exec', ASK.cache];
  expect((await run(builtIn)).map((request) => count(JSON.stringify(request), 'Redis'))).toEqual([1]);
});
