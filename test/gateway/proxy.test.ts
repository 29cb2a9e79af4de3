import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { withoutEnvironment } from '../../sidecar/models/calls/transport';
import { waymark } from '../support/waymark';
import { send, startGateway } from './client';
import { ASK, gatewayFixture, NOTES, user } from './fixture';
import { mockUpstream, piecesOf } from './upstream';

test('the official SDKs get memory and their replies, streamed or not', async () => {
  const { url, upstream, usage } = await gatewayFixture();
  upstream.answer = () => ({ text: 'Grüße 🌍', input: 100, cached: 25 });
  const options = { baseURL: url, apiKey: 'sk-client', maxRetries: 0 };
  const openai = withoutEnvironment(() => new OpenAI(options));
  const anthropic = withoutEnvironment(() => new Anthropic(options));
  const [model, messages] = ['mock', [user(ASK.database)]];
  const calls = [
    async () => (await openai.chat.completions.create({ model, messages })).choices[0].message.content,
    () => openai.chat.completions.stream({ model, messages }).finalContent(),
    async () => (await openai.responses.create({ model, input: ASK.database })).output_text,
    async () => {
      let text = '';
      for await (const event of await openai.responses.create({ model, input: messages, stream: true }))
        text += event.delta ?? '';
      return text;
    },
    async () => (await anthropic.messages.create({ model, messages, max_tokens: 9 })).content[1].text,
    async () => {
      const { content } = await anthropic.messages.stream({ model, messages, max_tokens: 9 }).finalMessage();
      expect(content[0].signature).toBe('c2ln/+==');
      return content[1].text;
    },
  ];
  for (const call of calls) {
    expect(await call()).toBe('Grüße 🌍');
    const { raw, headers } = upstream.last();
    expect(raw).toContain(NOTES['orders-database']);
    expect(raw).not.toContain('RabbitMQ');
    expect(headers.authorization ?? headers['x-api-key']).toMatch(/sk-client$/);
  }
  expect(new Set(upstream.requests.map(({ path }) => path))).toEqual(
    new Set(['/v1/chat/completions', '/v1/responses', '/v1/messages']),
  );
  expect((await usage()).total).toMatchObject({ requests: 6, input: 600, cached: 150, hitRate: 0.25, misses: 0 });
});

test('everything else arrives unchanged, in both directions', async () => {
  const { url, upstream, usage } = await gatewayFixture();
  const odd = (prompt) =>
    `{ "seed": 12345678901234567890123, "t": 1.0e0, "bias": {"9": 1, "2": -0},\n "messages": [ {"role": "assistant", "content": [{"type":"thinking","thinking":"\\u00e9\\/","signature":"a+b/=="}]}, {"role": "user", "content": "${prompt}", "x": null} ] }`;
  const headers = { 'anthropic-beta': 'a,b', 'x-custom': 'kept', 'x-waymark-conversation': 'one' };
  await send(`${url}/v1/messages?beta=true`, odd('Tell me a joke'), { headers });
  expect(upstream.last()).toMatchObject({ raw: odd('Tell me a joke'), path: '/v1/messages?beta=true' });
  expect(upstream.last().headers).toMatchObject({
    'anthropic-beta': 'a,b',
    'x-custom': 'kept',
    host: new URL(upstream.url).host,
  });
  expect(JSON.stringify(upstream.last().headers)).not.toMatch(/waymark|wm_/);
  await send(`${url}/v1/messages`, odd(ASK.database));
  expect(upstream.last().raw).toContain('Postgres 16');
  expect(upstream.last().raw.replace(/\\n\\n<waymark-memory>.*<\/waymark-memory>/, '')).toBe(odd(ASK.database));

  const binary = Buffer.from([0, 255, 254, 13, 10]);
  for (const [method, path, body] of [
    ['GET', '/models?a=%20b', undefined],
    ['PUT', '/files/1', binary],
    ['POST', '/messages/count_tokens', odd(ASK.database)],
    ['POST', '/threads/t1/messages', odd(ASK.database)],
    ['POST', '/chat/completions', '{"messages": ['],
    ['POST', '/chat/completions', binary],
    ['POST', '/responses', '{"input": [7, null, {"role": "user", "content": {}}], "tools": 3}'],
  ]) {
    expect((await send(url + path, body, { method })).status).toBe(200);
    expect(upstream.last()).toMatchObject({ method, path: `/v1${path}`, bytes: Buffer.from(body ?? '') });
  }
  expect((await usage()).total.fallbacks).toBe(2);

  upstream.answer = (_, response) =>
    response.writeHead(429, { 'retry-after': '7', 'set-cookie': ['a=1', 'b=2'] }).end('slow  down');
  expect(await send(`${url}/responses`, { input: 'Hi' })).toMatchObject({
    status: 429,
    text: 'slow  down',
    headers: { 'retry-after': '7', 'set-cookie': ['a=1', 'b=2'] },
  });
  const zipped = gzipSync(piecesOf('chat', { input: 5000 }, false)[0]);
  upstream.answer = (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(zipped);
  const before = (await usage()).total.input;
  expect((await send(`${url}/chat/completions`, { messages: [user('Hi')] })).bytes).toEqual(zipped);
  await expect.poll(async () => (await usage()).total.input - before).toBe(5000);

  const elsewhere = await mockUpstream();
  onTestFinished(elsewhere.close);
  upstream.answer = (_, response) => response.writeHead(307, { location: elsewhere.url }).end();
  expect(await send(`${url}/responses`, { input: 'Hi' })).toMatchObject({
    status: 307,
    headers: { location: elsewhere.url },
  });
  expect(elsewhere.requests).toEqual([]);
  for (const head of [
    'HTTP/1.1 042 Odd',
    'HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: odd',
    'Not HTTP',
  ]) {
    upstream.answer = (_, { socket }) => void socket.end(`${head}\r\n\r\n`);
    expect((await send(`${url}/responses`, { input: 'Hi' })).status).toBe(502);
  }
  upstream.close();
  expect(await send(`${url}/responses`, { input: 'Hi' })).toMatchObject({
    status: 502,
    text: expect.stringContaining('did not answer'),
  });
});

test('a stream is not buffered, a client that leaves cancels the call, and 100 streams stay apart', async () => {
  const { url, upstream } = await gatewayFixture();
  const [first, ...rest] = piecesOf('chat', {}, true);
  const ask = (content, options = {}) =>
    send(`${url}/chat/completions`, { stream: true, messages: [user(content)] }, options);
  let held;
  upstream.answer = (_, response) => void (held = response).write(first);
  expect((await ask('Hi', { onData: () => held.writableEnded || held.end(rest.join('')) })).text).toBe(
    first + rest.join(''),
  );
  await ask('Hi', { onData: (_, call) => call.destroy() });
  await expect.poll(() => upstream.last().abandoned).toBe(true);

  const leaving = new AbortController();
  upstream.answer = () => leaving.abort();
  await expect(
    fetch(`${url}/responses`, { method: 'POST', body: '{"input":"Hi"}', signal: leaving.signal }),
  ).rejects.toThrow();
  await expect.poll(() => upstream.last()).toMatchObject({ path: '/v1/responses', abandoned: true });

  const open = [];
  upstream.answer = ({ body }, response) => {
    if (open.push({ response, pieces: piecesOf('chat', { text: body.messages[0].content }, true) }) < 100) return;
    for (const at of open[0].pieces.keys()) for (const one of open) one.response.write(one.pieces[at]);
    for (const one of open) one.response.end();
  };
  const prompts = Array.from({ length: 100 }, (_, at) => `Say x${at} and y${at}`);
  const answers = await Promise.all(prompts.map((prompt) => ask(prompt)));
  expect(answers.map(({ text }) => text)).toEqual(prompts.map((text) => piecesOf('chat', { text }, true).join('')));
});

test('it refuses what it should, and a token opens one project and one upstream', async () => {
  const { box, url, upstream, start, call, ask } = await gatewayFixture();
  const { origin, port } = new URL(url);
  const status = async (to, headers = {}, body = '{}') => (await send(`${to}/responses`, body, { headers })).status;
  const tooLarge = Buffer.alloc(64 * 1024 * 1024 + 1, ' ');
  expect(await status(origin)).toBe(401);
  expect(await status(`${url}0`)).toBe(401);
  for (const host of [`example.com:${port}`, '127.0.0.1.example.com']) expect(await status(url, { host })).toBe(403);
  for (const page of ['https://example.com', 'null', 'http://localhost:3000'])
    expect(await status(url, { origin: page })).toBe(403);
  const upgrade = { connection: 'Upgrade', upgrade: 'websocket' };
  expect((await send(`${url}/responses`, undefined, { method: 'GET', headers: upgrade })).status).toBe(426);
  expect(await status(url, {}, tooLarge)).toBe(413);
  expect(await status(url, { 'transfer-encoding': 'chunked' }, tooLarge)).toBe(413);
  expect(upstream.requests).toEqual([]);
  expect(await status(url, { host: `localhost:${port}` })).toBe(200);
  // Java's client offers HTTP/2 this way.
  expect(await status(url, { connection: 'Upgrade', upgrade: 'h2c' }, '{"input":"Hi"}')).toBe(200);
  expect(upstream.last().raw).toBe('{"input":"Hi"}');

  const target = { cwd: join(box.root, 'blog') };
  mkdirSync(target.cwd);
  const second = await mockUpstream();
  onTestFinished(second.close);
  await call('projects/on', { target });
  const other = await start({ target, upstream: second.url, port: Number(port) });
  expect(new URL(other).origin).toBe(origin);
  await ask('chat', [user(ASK.database)], { url: other, headers: { authorization: 'Bearer second-key' } });
  expect(second.last().raw).not.toContain('Postgres');
  expect(JSON.stringify(upstream.requests)).not.toContain('second-key');

  const renewed = await start({ newToken: true });
  expect([await status(url), await status(renewed)]).toEqual([401, 200]);
  expect(await call('gateway/stop')).toEqual({ stopped: 1 });
  expect([await status(renewed), await status(other)]).toEqual([401, 200]);
});

test('the command keeps its URL through a restart and a crash, and ends when told to', async () => {
  const box = waymark();
  const upstream = await mockUpstream();
  onTestFinished(upstream.close);
  const start = async () => {
    const gateway = await startGateway(box, upstream.url);
    onTestFinished(() => void gateway.child.kill());
    return gateway;
  };
  const refused = (...args) => box.error(['gateway', '--upstream', ...args]);
  expect(await refused('api.example.com')).toMatchObject({ exit: 2, message: expect.stringContaining('http://') });
  expect((await refused(upstream.url.replace('//', '//me:hunter2@'))).message).toMatch(/^(?!.*hunter2).*login/);
  expect(await refused(upstream.url, '--port', '70000')).toMatchObject({ exit: 2 });
  expect(await refused(upstream.url, '--port', new URL(upstream.url).port)).toMatchObject({
    exit: 1,
    code: 'gateway-port',
  });

  await box.data(['remember', 'orders-database', NOTES['orders-database']]);
  const first = await start();
  const ask = () =>
    send(`${first.url}/responses`, { input: ASK.database }).then(
      () => upstream.last().raw,
      (error) => error.code,
    );
  expect(first).toMatchObject({
    off: 'no-consent',
    url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/wm_\w{48}$/),
  });
  expect(await ask()).toBe(JSON.stringify({ input: ASK.database }));
  await box.data(['on']);
  await box.data(['config', 'set', 'recall.deadlineMs', '30000']);
  expect(await ask()).toContain('Postgres');
  expect(await first.stop()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^.*\n$/),
    stderr: expect.stringContaining('waymark on'),
  });
  await expect.poll(ask).toBe('ECONNREFUSED');

  const second = await start();
  expect(second.url).toBe(first.url);
  process.kill((await box.data(['status'])).pid, 'SIGKILL');
  await expect.poll(second.stderr).toContain('listening again');
  expect(await ask()).toContain('Postgres');
  const exited = once(second.child, 'exit');
  await box.stop();
  expect(await exited).toEqual([0, null]);
  expect(await ask()).toBe('ECONNREFUSED');
});
