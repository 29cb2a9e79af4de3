import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { send } from './client';
import { ASK, assistant, count, gatewayFixture, user } from './fixture';

const BETA = 'thinking-binding-controls-2026-08-01';
const OFF = { 'x-waymark-memory': 'off' };
const BOUND = 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.';

const signed = ({ system, messages }, upTo = messages.length) =>
  createHash('sha256')
    .update(JSON.stringify([system, messages.slice(0, upTo)]))
    .digest('hex');

/** A provider that refuses thinking whose prefix has changed, unless it is told to drop it. */
function binding({ body, headers }, response) {
  const stale = body.messages.some(({ content: [{ signature }] }, at) => signature && signature !== signed(body, at));
  const drops =
    body.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block' &&
    headers['anthropic-beta']?.split(',').includes(BETA);
  if (!stale || drops) return {};
  return response
    .writeHead(400, { 'content-encoding': 'gzip' })
    .end(gzipSync(JSON.stringify({ error: { message: BOUND } })));
}

test('a bound-thinking error is retried after each kind of prefix break, and no other error is', async () => {
  const { ask, box, call, restart, upstream } = await gatewayFixture();
  upstream.answer = (seen, response) => (seen.headers['x-waymark-call'] ? {} : binding(seen, response));
  let talks = 0;
  async function talk() {
    const history = [];
    const id = `talk-${++talks}`;
    async function next({ headers = {}, ...fields } = {}) {
      const prompt = user(history.length === 0 ? ASK.database : `Step ${history.length}`);
      const before = upstream.requests.length;
      const got = await ask('messages', [...history, prompt], {
        thinking: { type: 'enabled', budget_tokens: 2000 },
        headers: { 'x-waymark-conversation': id, 'anthropic-beta': 'mine', ...headers },
        ...fields,
      });
      const thinking = { type: 'thinking', thinking: '', signature: signed(got.body) };
      if (got.answer.status === 200) history.push(prompt, assistant([thinking, { type: 'text', text: 'Understood.' }]));
      const sent = upstream.requests.slice(before).filter((seen) => !seen.headers['x-waymark-call']);
      return { ...got, sent, outcome: [got.answer.status, sent.length] };
    }
    expect((await next()).raw).toContain('Postgres');
    return next;
  }
  const RETRIED = [200, 2];

  let next = await talk();
  expect((await next()).outcome).toEqual([200, 1]);
  const earned = await next({ system: 'Changed by the client.' });
  expect([earned.outcome, gunzipSync(earned.answer.bytes).toString()]).toEqual([
    [400, 1],
    expect.stringContaining(BOUND),
  ]);
  const off = await next({ headers: OFF });
  expect([off.outcome, off.sent[0].raw, off.headers['anthropic-beta']]).toEqual([
    RETRIED,
    off.original,
    `mine,${BETA}`,
  ]);
  expect(off.body).toEqual({
    ...JSON.parse(off.original),
    thinking: { type: 'enabled', budget_tokens: 2000, block_binding: { prefix_mismatch_behavior: 'drop_block' } },
  });
  await restart();
  const back = await next({ thinking: undefined, stream: true });
  expect([back.outcome, count(back.raw, 'Postgres'), back.body.thinking.type]).toEqual([RETRIED, 1, 'adaptive']);
  const strict = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'error' } };
  expect((await next({ thinking: strict })).outcome).toEqual([400, 1]);

  const { answer } = upstream;
  for (const [text, calls] of [
    ['too  long', 1],
    [BOUND, 2],
  ]) {
    upstream.answer = (_, response) => response.writeHead(400, { 'request-id': 'r' }).end(text);
    expect(await next()).toMatchObject({ outcome: [400, calls], answer: { text, headers: { 'request-id': 'r' } } });
  }
  upstream.answer = (_, response) => void response.writeHead(400).write('half', () => response.socket.end());
  expect((await next()).answer).toMatchObject({ status: 400, text: 'half', whole: false });
  upstream.answer = answer;

  next = await talk();
  const log = join(box.home, 'gateway', (await call('sidecar/status')).project.id, 'turns.jsonl');
  renameSync(log, `${log}.aside`);
  mkdirSync(log);
  const failed = await next();
  expect([failed.outcome, failed.sent[0].raw]).toEqual([RETRIED, failed.original]);
  rmdirSync(log);
  renameSync(`${log}.aside`, log);
  expect((await next()).outcome).toEqual(RETRIED);

  next = await talk();
  await call('projects/off');
  expect((await next()).outcome).toEqual(RETRIED);
  await call('projects/on');
  expect((await next()).outcome).toEqual(RETRIED);

  next = await talk();
  await call('notes/forget', { name: 'orders-database' });
  for (const { outcome, raw } of [await next(), await next()])
    expect([outcome, count(raw, 'Postgres')]).toEqual([RETRIED, 0]);
});

test('a count of tokens has the earlier blocks and the canonical tools, and leaves no trace', async () => {
  const { ask, call, upstream, url, usage } = await gatewayFixture();
  const tools = [{ name: 'read' }, { name: 'bash' }];
  const first = await ask('messages', [user(ASK.database)], { tools });
  const body = { model: 'mock', messages: [user(ASK.database), assistant(), user(ASK.queue)], tools };
  async function counted(headers = {}) {
    await send(`${url}/v1/messages/count_tokens?beta=true`, body, { headers });
    return upstream.last();
  }
  expect(first.raw).toContain('Postgres');
  expect((await counted()).body).toEqual({
    ...first.body,
    messages: [...first.body.messages, ...body.messages.slice(1)],
  });
  expect((await counted(OFF)).body).toEqual(body);
  expect((await ask('messages', body.messages, { tools })).raw).toContain('RabbitMQ');
  await call('notes/reject', { name: 'orders-database' });
  const { raw } = await counted();
  expect([count(raw, 'Postgres'), count(raw, 'RabbitMQ')]).toEqual([0, 1]);
  expect((await usage()).total.requests).toBe(2);
});
