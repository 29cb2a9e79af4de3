import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { blocksOf, extendsRequest } from './client';
import { ASK, assistant, count, gatewayFixture, NOTES, user } from './fixture';
import { WIRES } from './upstream';

const named = (id) => ({ headers: { 'x-waymark-conversation': id } });
const STYLE = 'Answer in British English.';
const RULE = 'Never push straight to main.';

const TOOL_ROUND = {
  chat: [
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 'c1', type: 'function', function: { name: 'bash', arguments: '{}' } }],
    },
    { role: 'tool', tool_call_id: 'c1', content: ASK.cache },
  ],
  responses: [
    { type: 'function_call', call_id: 'c1', name: 'bash', arguments: '{}' },
    { type: 'function_call_output', call_id: 'c1', output: ASK.cache },
  ],
  messages: [
    assistant([{ type: 'tool_use', id: 'c1', name: 'bash', input: {} }]),
    user([{ type: 'tool_result', tool_use_id: 'c1', content: ASK.cache }]),
  ],
};

test('each request extends the one before it, through tool calls, retries, changed notes and a restart', async () => {
  const { ask, call, restart, url, usage } = await gatewayFixture();
  await call('instructions/set', { name: 'style', text: STYLE });
  await call('notes/remember', { name: 'pushing', body: RULE, kind: 'constraint' });
  const talks = WIRES.flatMap((wire) => [{}, named(wire)].map((options) => ({ wire, options, history: [], sent: [] })));
  async function everywhere(more) {
    for (const talk of talks) {
      talk.history.push(...more(talk));
      const { body, raw } = await ask(talk.wire, talk.history, talk.options);
      if (talk.sent.length > 0) expect(extendsRequest(body, talk.sent.at(-1)), raw).toBe(true);
      talk.sent.push(body);
      talk.raw = raw;
    }
  }
  const expectTimes = (times) => {
    for (const { raw } of talks)
      for (const [part, n] of Object.entries(times)) expect(count(raw, part), `${part} in ${raw}`).toBe(n);
  };

  await everywhere(() => [user(ASK.database)]);
  expectTimes({ 'Postgres 16': 1, [STYLE]: 1, [RULE]: 1, RabbitMQ: 0 });
  await everywhere(({ wire }) => TOOL_ROUND[wire]);
  await everywhere(({ wire }) => [
    assistant(),
    user([{ type: wire === 'responses' ? 'input_text' : 'text', text: ASK.queue }]),
  ]);
  await everywhere(() => []);
  expectTimes({ 'Postgres 16': 1, RabbitMQ: 1, Redis: 0, [STYLE]: 1, [RULE]: 1 });

  await call('notes/remember', { name: 'orders-database', body: 'The orders database is Postgres 17.' });
  await call('instructions/set', { name: 'tone', text: 'Be brief.' });
  expect(await restart()).toBe(url);
  await everywhere(() => [assistant(), user(ASK.database)]);
  await everywhere(() => [assistant(), user(ASK.queue)]);
  expectTimes({ 'Postgres 16': 1, 'Postgres 17': 1, RabbitMQ: 1, [STYLE]: 1, 'Be brief.': 1, [RULE]: 1 });
  expect((await usage()).misses).toEqual([]);

  const [{ history, sent }] = talks;
  const fork = await ask('chat', [...history, assistant(), user(ASK.cache)], named('fork'));
  expect([extendsRequest(fork.body, sent.at(-1)), count(fork.raw, STYLE), count(fork.raw, 'Redis')]).toEqual([
    true,
    1,
    1,
  ]);
  const fresh = await ask('chat', [user(ASK.database)]);
  expect([count(fresh.raw, 'Postgres 16'), count(fresh.raw, 'Postgres 17')]).toEqual([0, 1]);
  expect(extendsRequest((await ask('chat', [...history, assistant(), user('Thanks')])).body, sent.at(-1))).toBe(true);

  // The client drops its oldest turn, and then replaces all of them with a summary.
  for (const options of [{}, named('chat')]) {
    const slid = await ask('chat', [...history.slice(4), assistant(), user('Tell me a joke')], options);
    expect([STYLE, RULE, 'Be brief.', 'RabbitMQ', 'Postgres 16'].map((part) => count(slid.raw, part))).toEqual([
      1, 1, 1, 1, 0,
    ]);
    const summed = await ask('chat', [user('A summary of the work so far.'), assistant(), user(ASK.queue)], options);
    expect([STYLE, RULE, 'RabbitMQ'].map((part) => count(summed.raw, part))).toEqual([1, 1, 1]);
  }

  const summary = [user('This session is being continued from a previous conversation. The work so far…')];
  const resumed = await ask('messages', summary, named('messages'));
  const onward = await ask(
    'messages',
    [...summary, ...TOOL_ROUND.messages, assistant(), user('Go on')],
    named('messages'),
  );
  expect([count(resumed.raw, STYLE), count(onward.raw, STYLE), extendsRequest(onward.body, resumed.body)]).toEqual([
    1,
    1,
    true,
  ]);

  const opening = await ask('responses', ASK.queue);
  const chained = await ask('responses', `${ASK.queue} ${ASK.cache}`, {
    previous_response_id: JSON.parse(opening.answer.text).id,
  });
  expect([STYLE, 'RabbitMQ', 'Redis'].map((part) => [count(opening.raw, part), count(chained.raw, part)])).toEqual([
    [1, 0],
    [1, 0],
    [0, 1],
  ]);
});

test("nothing is added to a request that a hook has served, or to a subagent's or the walker's", async () => {
  const { ask, call, set, upstream } = await gatewayFixture();
  await call('instructions/set', { name: 'style', text: STYLE });
  const { block, instructions } = await call('recall/prompt', {
    conversation: { source: 'codex', id: 'c' },
    prompt: ASK.queue,
  });
  const tools = [{ name: 'bash' }];
  for (const [history, options] of [
    [[user(ASK.database), { role: 'system', content: `Hook context: ${block}` }], {}],
    [[user(ASK.database)], { system: instructions }],
    [[user(ASK.database)], { headers: { 'x-claude-code-session-id': 's' } }],
    [[user(ASK.database)], { tools, headers: { 'x-claude-code-session-id': 's', 'x-claude-code-agent-id': 'a' } }],
  ]) {
    const { raw, original } = await ask('messages', history, options);
    expect(raw).toBe(original);
  }
  const own = await ask('messages', [user(ASK.database)], { headers: { 'x-waymark-call': '1' } });
  expect(upstream.requests.at(-1).raw).toBe(own.original);
  const printed = [user('Show me a block'), TOOL_ROUND.chat[0], { ...TOOL_ROUND.chat[1], content: block }, assistant()];
  expect((await ask('chat', [...printed, user(`What is \`<waymark-memory>\`? ${ASK.database}`)])).raw).toContain(
    'Postgres',
  );

  await ask('chat', [user('Hello')], named('late'));
  const hookedLate = await ask('chat', [user('Hello'), assistant(), user(`${instructions}\nGo on`)], named('late'));
  expect(count(hookedLate.raw, STYLE)).toBe(1);

  await set('recall.shadow', true);
  await set('gateway.time', true);
  const { raw } = await ask('chat', [user(ASK.database)]);
  expect(['Postgres', STYLE, '<session_context>'].map((part) => count(raw, part))).toEqual([0, 1, 1]);
});

test('a header, a fallback and forgetting override the prefix, and usage explains every miss', async () => {
  const { ask, box, call, upstream, usage, onDisk, restart } = await gatewayFixture();
  const history = [user(`${ASK.database} ${ASK.queue}`)];
  const next = (options = {}) => {
    history.push(assistant(), user(`Step ${history.length}`));
    return ask('messages', history, { system: 'Be kind.', ...options });
  };
  const latestMiss = async () => (await usage()).misses[0];
  upstream.answer = () => ({ input: 2000, cached: 1500 });
  const first = await ask('messages', history, { system: 'Be kind.' });
  expect(count(first.raw, '\\n- ')).toBe(2);

  const off = await next({ headers: { 'x-waymark-memory': 'off' } });
  expect(off.raw).toBe(off.original);
  expect(await latestMiss()).toMatchObject({ cause: 'memory-off', project: 'shop', model: 'mock' });
  expect(extendsRequest((await next()).body, first.body)).toBe(true);

  const { project } = await call('sidecar/status');
  const log = join(box.home, 'gateway', project.id, 'turns.jsonl');
  const kept = readFileSync(log);
  rmSync(log);
  mkdirSync(log);
  const failed = await next();
  expect([failed.raw, failed.answer.status]).toEqual([failed.original, 200]);
  expect(await latestMiss()).toMatchObject({ cause: 'fallback', code: 'file-error' });
  expect((await call('sidecar/status')).attention).toContainEqual({
    code: 'file-error',
    message: expect.stringContaining('without memory'),
    fix: { action: 'run-doctor' },
  });
  rmSync(log, { recursive: true });
  box.write(log, `${kept}\n{"id":"torn`);
  expect(extendsRequest((await next()).body, first.body)).toBe(true);
  expect((await call('sidecar/status')).attention.map(({ code }) => code)).not.toContain('file-error');
  expect((await usage()).total.misses).toBe(2);

  await next({ system: 'Be kind. It is noon.' });
  expect(await latestMiss()).toMatchObject({ cause: 'prefix', where: 'system' });
  await next();
  history[3] = assistant('Edited.');
  await next();
  expect(await latestMiss()).toMatchObject({ cause: 'prefix', where: 'messages[3]' });
  upstream.answer = () => ({ input: 2000, cached: 0 });
  await next();
  expect(await latestMiss()).toMatchObject({ cause: 'gap', seconds: expect.any(Number) });

  upstream.answer = () => ({ input: 2000, cached: 1500 });
  await call('gateway/stop');
  expect(onDisk()).toContain(NOTES['orders-database']);
  await call('notes/forget', { name: 'orders-database' });
  expect(onDisk()).not.toContain('Postgres');
  await restart();
  const after = await next();
  expect([count(after.raw, 'Postgres'), count(after.raw, 'RabbitMQ')]).toEqual([0, 1]);
  expect(await latestMiss()).toMatchObject({ cause: 'forgotten' });
  const { misses } = (await usage()).total;
  expect(extendsRequest((await next()).body, after.body)).toBe(true);
  expect((await usage()).total.misses).toBe(misses);
  await call('notes/reject', { name: 'invoice-queue' });
  const bare = await next();
  expect(bare.raw).toBe(bare.original);

  const { stdout } = await box.run(['usage']);
  expect(stdout).toMatch(/shop +mock +12 +0 +24,000 +16,500 +68\.8%/);
  for (const cause of ['first differed at messages[3]', 'after a gap of', 'header turned', 'file-error', 'forgotten'])
    expect(stdout).toContain(cause);
});

test('attribution, tools and breakpoints are stabilised, each by its own switch', async () => {
  const { ask, set } = await gatewayFixture();
  const mark = { cache_control: { type: 'ephemeral' } };
  const text = (words, more = {}) => ({ type: 'text', text: words, ...more });
  const read = { name: 'read', input_schema: { type: 'object', properties: { path: {}, limit: {} } } };
  const bash = { input_schema: {}, name: 'bash' };
  const asked = (build, tools) =>
    ask('messages', [user([text(ASK.database, mark)])], {
      system: [text(`x-anthropic-billing-header: cc_version=${build};`), text('Be kind.', mark)],
      tools: [tools[0], { ...tools[1], ...mark }],
    });
  const [one, two] = [await asked(1, [read, bash]), await asked(2, [bash, read])];
  expect(two.raw).toBe(one.raw);
  expect(blocksOf(one.body).map(({ marked }) => marked)).toEqual([false, true, true, true]);
  expect(blocksOf(one.body).at(-1).text).toContain('Postgres');
  const crowded = () => ask('messages', [user([1, 2, 3, 4, 5].map((n) => text(`Part ${n}`, mark)))]);
  expect(count((await crowded()).raw, 'cache_control')).toBe(4);

  await set('gateway.attribution', 'keep');
  expect((await asked(1, [read, bash])).body).toMatchObject({ system: { length: 2 }, tools: [bash, read] });
  await set('gateway.tools', false);
  expect((await asked(1, [read, bash])).body.tools).toMatchObject([read, bash]);
  await set('gateway.breakpoints', false);
  expect(count((await crowded()).raw, 'cache_control')).toBe(5);
});

test('an answer is reused only when everything that it depends on is the same', async () => {
  const { ask, box, call, set, upstream, usage } = await gatewayFixture();
  box.write('shop/a b.txt', 'one\n');
  box.write('outside.txt', 'one\n');
  let asked = 0;
  /** Whether the second of two requests is answered with no call. `between` may change files, settings or the request. */
  async function reused({ depends = 'a%20b.txt', between = async () => {}, reply = {}, stream = false } = {}) {
    const history = [user(`Question x${++asked}`)];
    const options = { stream, headers: { 'x-waymark-depends': depends, authorization: 'Bearer one' } };
    upstream.answer = () => reply;
    const first = await ask('chat', history, options);
    const change = await between();
    const calls = upstream.requests.length;
    const { answer } = await ask('chat', history, {
      ...options,
      ...change,
      headers: { ...options.headers, ...change?.headers },
    });
    const marked = answer.headers['x-waymark-reused'] === 'true';
    expect([upstream.requests.length === calls, answer.text === first.answer.text]).toEqual([marked, marked]);
    return marked;
  }
  expect(await reused()).toBe(false);
  await set('gateway.reuse', true);
  expect([await reused(), await reused({ stream: true })]).toEqual([true, true]);
  for (const [why, options] of Object.entries({
    'no dependency': { depends: '' },
    'a missing file': { depends: 'a%20b.txt, gone.txt' },
    'a folder': { depends: '.' },
    'a file outside': { depends: '../outside.txt' },
    'a tool call': { reply: { call: { id: 'c', name: 'bash', input: {} } } },
    'a changed file': { between: () => void box.write('shop/a b.txt', 'one\r\n') },
    'another model': { between: () => ({ model: 'other' }) },
    'another parameter': { between: () => ({ temperature: 1 }) },
    'another key': { between: () => ({ headers: { authorization: 'Bearer two' } }) },
    'memory off': { between: () => ({ headers: { 'x-waymark-memory': 'off' } }) },
    forgetting: { between: async () => void (await call('notes/forget', { name: 'invoice-queue' })) },
    age: { between: () => set('gateway.reuseSeconds', 1).then(() => sleep(1100)) },
  }))
    expect(await reused(options), why).toBe(false);
  expect((await usage()).total.reused).toBe(2);
});

test('a running gateway gives no notes once another folder has taken its path', async () => {
  const { ask, box, call } = await gatewayFixture();
  const sent = async (question) => (await ask('chat', [user(question)])).raw;
  expect(await sent(ASK.database)).toContain(NOTES['orders-database']);
  rmSync(box.project, { recursive: true });
  mkdirSync(box.project);
  expect(await sent(ASK.queue)).not.toContain('RabbitMQ');
  await call('projects/on');
  await call('notes/remember', { name: 'thumbnail-cache', body: 'The thumbnail cache lives in Memcached.' });
  expect(await sent(ASK.cache)).not.toMatch(/Redis|Memcached/);
});
