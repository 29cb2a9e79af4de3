import { describe, expect, onTestFinished, test } from 'vitest';
import { waymark } from '../support/waymark';
import { scriptedChat } from './scripted-chat';

const KEY = 'test-key-0123456789abcdef';
const READ = { name: 'read_file', description: 'Reads a file', schema: { type: 'object', properties: {} } };
const HELLO = [{ role: 'user', text: 'Hello' }];

async function chatWith(protocol: string) {
  const model = await scriptedChat();
  onTestFinished(model.close);
  const box = waymark();
  const window = await box.window();
  const terms = { priceIn: 3, priceOut: 15, priceCached: 1, contextTokens: 24_000 };
  await window.request('models/add', {
    name: 'mine',
    protocol,
    baseUrl: model.url,
    model: 'm',
    keyEnv: 'MY_KEY',
    ...terms,
  });
  await window.request('models/keys', { values: { MY_KEY: KEY } });
  const pieces = [];
  window.on('chat/text', ({ text }) => pieces.push(text));
  const complete = (params = {}, signal?: AbortSignal) => {
    pieces.length = 0;
    return window.request(
      'chat/complete',
      { call: 'c', model: 'mine', messages: HELLO, maxOutputTokens: 500, ...params },
      signal,
    );
  };
  return { model, window, box, pieces, complete };
}

const WIRE = {
  openai: {
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Hello' },
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id: 'a.1', function: { name: 'read_file', arguments: '{"path":"x"}' } }],
      },
      { role: 'tool', tool_call_id: 'a.1', content: 'text of x' },
      { role: 'user', content: 'Go on' },
    ],
    tools: [{ type: 'function', function: { name: 'read_file', parameters: READ.schema } }],
    tool_choice: 'required',
  },
  anthropic: {
    system: 'Be brief.',
    messages: [
      { role: 'user', content: [{ text: 'Hello' }] },
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a_1', name: 'read_file', input: { path: 'x' } }] },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 'a_1', content: 'text of x' },
          { text: 'Go on', cache_control: { type: 'ephemeral' } },
        ],
      },
    ],
    tools: [{ name: 'read_file', input_schema: READ.schema }],
    tool_choice: { type: 'any' },
  },
};

describe.each(['openai', 'anthropic'])('over the %s protocol', (protocol) => {
  test('a chat streams to its caller alone, calls tools, and is billed outside the cap', async () => {
    const { model, window, box, pieces, complete } = await chatWith(protocol);
    const overheard = [];
    (await box.window()).on('chat/text', (piece) => overheard.push(piece));
    await window.call('config/set', { name: 'cap.usd', value: 0 });
    const calls = [
      { name: 'read_file', input: { path: 'café/ü.ts' } },
      { name: 'list', input: '' },
    ];
    model.script({ text: ['Let me ', 'look.'], calls });
    const reply = await complete({
      tools: [READ],
      mustCallTool: true,
      messages: [
        { role: 'system', text: 'Be brief.' },
        ...HELLO,
        { role: 'assistant', text: '', calls: [{ id: 'a.1', name: 'read_file', input: { path: 'x' } }] },
        { role: 'tool', call: 'a.1', text: 'text of x' },
        { role: 'user', text: 'Go on' },
      ],
    });
    expect(model.requests[0].body).toMatchObject(WIRE[protocol]);
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(pieces).toEqual(['Let me ', 'look.']);
    expect(reply).toMatchObject({
      text: 'Let me look.',
      calls: [calls[0], { name: 'list', input: {} }],
      stop: 'done',
      bill: { calls: 1, tokens: { input: 400, cached: 600, output: 200 }, usd: 0.0048, estimated: false },
      context: { usedTokens: 1200, windowTokens: 24_000 },
    });
    expect(await window.request('spend/usage', {})).toMatchObject({
      total: { usd: 0.0048 },
      cap: { usd: { used: 0 } },
    });
    expect(overheard).toEqual([]);
  });

  test('a model that cannot be made to call a tool is left to choose', async () => {
    const { model, complete } = await chatWith(protocol);
    const refusal = { status: 400, error: 'tool_choice: this value is not supported for this model.' };
    model.script(refusal, { calls: [{ name: 'read_file', input: {} }] });
    expect((await complete({ tools: [READ], mustCallTool: true })).calls).toMatchObject([{ name: 'read_file' }]);
    expect(model.requests.map(({ body, tools }) => [body.tool_choice, tools])).toEqual([
      [WIRE[protocol].tool_choice, ['read_file']],
      [undefined, ['read_file']],
    ]);
    model.script(refusal);
    await expect(complete({ tools: [READ], mustCallTool: true })).rejects.toMatchObject({ code: 'model-rejected' });
    expect(model.requests.map(({ body }) => body.tool_choice)).toEqual([undefined]);
  });

  test('a cancelled chat hangs up and is billed', async () => {
    const { model, window, pieces, complete } = await chatWith(protocol);
    model.script({ text: 'Thinking aloud', hang: true });
    const cancel = new AbortController();
    const ended = complete({}, cancel.signal).catch(() => 'cancelled');
    await expect.poll(() => pieces).toEqual(['Thinking aloud']);
    cancel.abort();
    expect(await ended).toBe('cancelled');
    await expect.poll(() => model.requests[0].abandoned).toBe(true);
    const { total } = await window.request('spend/usage', {});
    expect(total).toMatchObject({ calls: 1, estimated: true });
    expect(total.usd).toBeGreaterThan(0);
  });
});

test('a chat is tried again only before any of it was shown, and failures name their cause', async () => {
  const { model, pieces, complete } = await chatWith('openai');
  model.script({ status: 503, error: 'Busy' }, 'Here now.');
  expect(await complete()).toMatchObject({ text: 'Here now.', bill: { calls: 2 } });

  model.script({ text: 'Half an ans', drop: true });
  await expect(complete()).rejects.toMatchObject({ code: 'model-network' });
  expect([pieces, model.requests.length]).toEqual([['Half an ans'], 1]);

  model.script({ status: 400, error: 'library/tiny does not support tools' }, 'Without tools.');
  expect((await complete({ tools: [READ] })).text).toBe('Without tools.');
  expect(model.requests.map(({ tools }) => tools)).toEqual([['read_file'], []]);

  model.script({ calls: [{ name: 'read_file', input: '{"path": ' }] });
  await expect(complete()).rejects.toMatchObject({ code: 'bad-model-output' });
  await expect(complete({ model: 'other' })).rejects.toMatchObject({ code: 'not-found' });
});

test('a reasoning model keeps its tools, and gets back what it sent with its calls', async () => {
  const { model, window, complete } = await chatWith('openai');
  const error = "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.";
  model.script({ status: 400, error });
  await complete({ tools: [READ] });
  expect(model.requests.map(({ body, tools }) => [body.reasoning_effort, tools])).toEqual([
    [undefined, ['read_file']],
    ['none', ['read_file']],
  ]);

  const extra = { google: { thought_signature: 'c2ln' } };
  const read = { name: 'read_file', input: {} };
  model.script({ reasoning: ['Read ', 'both.'], calls: [{ ...read, extra }, read] });
  const { calls } = await complete({ tools: [READ] });
  async function sentBack(made, steps = [], more = {}) {
    model.script(...steps);
    const results = made.map(({ id }) => ({ role: 'tool', call: id, text: 'Done' }));
    const messages = [...HELLO, { role: 'assistant', text: '', calls: made }, ...results];
    await complete({ tools: [READ], messages, ...more });
    const { reasoning_content, tool_calls } = model.requests.at(-1).body.messages[1];
    return [reasoning_content, ...tool_calls.map((call) => call.extra_content)];
  }
  expect(await sentBack(calls)).toEqual(['Read both.', extra, undefined]);
  const unknown = { status: 400, error: 'Unknown field: reasoning_content' };
  expect(await sentBack(calls, [unknown])).toEqual([undefined, extra, undefined]);
  const wanted = { status: 400, error: 'The reasoning_content in the thinking mode must be passed back to the API.' };
  expect(await sentBack([{ ...read, id: 'lost' }], [wanted])).toEqual(['', undefined]);
  await window.request('models/add', {
    name: 'other',
    protocol: 'openai',
    baseUrl: model.url,
    model: 'n',
    keyEnv: 'MY_KEY',
  });
  expect(await sentBack(calls, [], { model: 'other' })).toEqual([undefined, undefined, undefined]);
});

test('neither the key nor tagged reasoning reaches the window, however the stream is split', async () => {
  const { model, pieces, complete } = await chatWith('openai');
  model.script({
    text: [...`<think>Hm.</think>\nYours is ${KEY}, not test`],
    calls: [{ name: 'say', input: { key: KEY } }],
  });
  const reply = await complete();
  expect(pieces.join('')).toBe('Yours is [key], not test');
  expect(reply).toMatchObject({ text: pieces.join(''), calls: [{ input: { key: '[key]' } }] });

  model.script({ text: [...'<div>A tag such as </think> is text here.'] });
  expect((await complete()).text).toBe('<div>A tag such as </think> is text here.');
});
