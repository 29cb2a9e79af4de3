import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { notesReply } from '../support/scripted-model';
import { context, NOTE, openModels, withModel } from './fixture';

const refusal = (message, fields = {}, status = 400) => ({ status, error: { error: { message, ...fields } } });

describe("a distiller's thinking", () => {
  test.each([
    ['openai', 'qwen3:8b', { reasoning_effort: 'none' }],
    ['openai', 'deepseek-v4-flash', { thinking: { type: 'disabled' } }],
    ['anthropic', 'claude-haiku-5-5', { thinking: { type: 'disabled' } }],
  ])('is turned off over %s for %s', async (protocol, model, fields) => {
    const { server, distil } = await withModel({ protocol, model });
    await distil();
    expect(server.requests).toMatchObject([{ body: fields }]);
  });

  test('is kept low where it cannot be off, with the schema, and that is remembered', async () => {
    const alwaysOn = ({ body }) =>
      body.thinking ? refusal('"thinking.type.disabled" is not supported') : notesReply();
    const { server, distil } = await withModel({ protocol: 'anthropic' }, [alwaysOn]);
    await distil();
    await distil();
    const low = { body: { output_config: { effort: 'low', format: { type: 'json_schema' } } } };
    expect(server.requests).toMatchObject([{}, low, low]);
  });

  test('is left out for a model that has none', async () => {
    const plain = ({ body }) => (body.reasoning_effort ? refusal('Unknown parameter: reasoning_effort') : notesReply());
    const { server, distil } = await withModel({}, [plain]);
    await distil();
    expect(server.requests.map(({ body }) => body.reasoning_effort)).toEqual(['none', 'low', undefined]);
    expect(server.requests[2].body.response_format.type).toBe('json_schema');
  });
});

describe("providers' errors", () => {
  test('a schema is kept when it cannot be streamed, and when one reply broke it', async () => {
    const { server, distil } = await withModel({}, [
      refusal('`response_format` does not support streaming'),
      refusal('Generated JSON does not match the expected schema.', { code: 'json_validate_failed' }),
      { text: notesReply(NOTE), whole: true },
    ]);
    expect(await distil()).toMatchObject({ notes: [NOTE] });
    await distil();
    expect(server.requests.map(({ body }) => `${body.stream} ${body.response_format.type}`)).toEqual([
      'true json_schema',
      ...Array(3).fill('false json_schema'),
    ]);
  });

  test.each([
    refusal('The prompt triggered the content management policy.', { code: 'content_filter', param: 'prompt' }),
    refusal('some/model requires moderation. Your input was flagged for "violence".', { code: 403 }, 403),
  ])('a content filter is named, and the text is sent once', async (reply) => {
    const { server, distil } = await withModel({}, [reply]);
    const failure = await distil().catch((error) => error);
    expect(failure).toMatchObject({ code: 'bad-model-output', fix: undefined });
    expect(failure.message).toContain('content filter');
    expect(server.requests).toHaveLength(1);
  });

  test("Google's limit for a minute is waited out, and its limit for a day is not", async () => {
    const quota = (quotaId) =>
      refusal(
        'You exceeded your current quota. Please retry in 0.01s.',
        { details: [{ violations: [{ quotaId }] }] },
        429,
      );
    const { server, distil } = await withModel({}, [quota('RequestsPerMinutePerProject'), notesReply(NOTE)]);
    expect(await distil()).toMatchObject({ notes: [NOTE] });
    server.script(quota('RequestsPerDayPerProject'));
    await expect(distil()).rejects.toThrow('out of credit or quota');
    expect(server.requests).toHaveLength(3);
  });
});

test('a model newer than the catalogue is priced as its last version, and a hosted window is not taken for tiny', async () => {
  const { models } = await openModels();
  const add = (preset, model) => models.add({ name: model.replace(/\W/g, '-'), preset, model });
  expect(await add('anthropic', 'claude-sonnet-5-6')).toMatchObject({
    contextTokens: 1_000_000,
    prices: { input: 2, output: 10 },
  });
  expect((await add('anthropic', 'claude-opus-5-6')).prices).toMatchObject({ input: 4, output: 20 });
  expect((await add('anthropic', 'claude-haiku-9')).prices.like).toMatch(/^claude-haiku-\d/);
  expect((await add('anthropic', 'claude-haiku-4-5')).prices.like).toBeUndefined();
  expect(await add('together', 'some/unlisted')).toMatchObject({ contextTokens: 32_768, prices: null });
});

describe('a chat with tools', () => {
  /** `answer` gives a stream's events, or the message of a 400. */
  async function chatServer(protocol, answer) {
    const requests = [];
    const server = createServer(async (request, response) => {
      const seen = { path: request.url, body: await json(request) };
      requests.push(seen);
      const events = answer(seen);
      if (typeof events === 'string')
        return response.writeHead(400).end(JSON.stringify({ error: { message: events } }));
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const { models } = await openModels();
    await models.add({ name: 'm', protocol, model: 'm', baseUrl: `http://127.0.0.1:${server.address().port}/v1` });
    const messages = [{ role: 'user', text: 'Read a.txt' }];
    async function round() {
      const prompt = { messages, tools: [{ name: 'read', description: 'Reads' }], maxOutputTokens: 500 };
      const reply = await models.chat.complete('m', prompt, { ...context(), onText() {} });
      const { text, calls } = reply;
      messages.push({ role: 'assistant', text, calls }, { role: 'tool', call: calls[0].id, text: 'hello' });
      return reply;
    }
    return { requests, round };
  }

  test("sends Anthropic's thinking blocks back with the result, unless they are refused", async () => {
    const block = (content_block, ...deltas) => [
      { type: 'content_block_start', content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', delta })),
    ];
    const { requests, round } = await chatServer('anthropic', () =>
      requests.length === 3
        ? 'messages.1.content.0: Invalid `signature` in `thinking` block'
        : [
            ...block(
              { type: 'thinking', thinking: '' },
              { thinking: 'Look ' },
              { thinking: 'first.' },
              { signature: 'S' },
            ),
            ...block({ type: 'text', text: '' }, { text: 'Reading.' }),
            ...block({ type: 'redacted_thinking', data: 'R' }),
            ...block({ type: 'tool_use', id: 't1', name: 'read', input: {} }, { partial_json: '{"path":"a.txt"}' }),
          ],
    );
    for (let count = 0; count < 3; count++) await round();
    expect(requests[1].body.messages[1].content).toEqual([
      { type: 'thinking', thinking: 'Look first.', signature: 'S' },
      { type: 'text', text: 'Reading.' },
      { type: 'redacted_thinking', data: 'R' },
      { type: 'tool_use', id: 't1', name: 'read', input: { path: 'a.txt' } },
    ]);
    expect(requests[3].body.messages[1].content.map(({ type }) => type)).toEqual(['text', 'tool_use']);
  });

  test('moves to the Responses API for a model that needs it, and stays there', async () => {
    const output = [
      { type: 'reasoning', id: 'r1', summary: [], encrypted_content: 'E' },
      { type: 'function_call', call_id: 'c1', name: 'read', arguments: '{"path":"a.txt"}' },
    ];
    const usage = { input_tokens: 50, output_tokens: 30, output_tokens_details: { reasoning_tokens: 10 } };
    const { requests, round } = await chatServer('openai', ({ path, body }) => {
      if (body.reasoning_effort)
        return "Unsupported value: 'reasoning_effort' does not support 'none' with this model.";
      if (path !== '/v1/responses') return 'Function tools with reasoning_effort are not supported. Use /v1/responses.';
      return [
        { type: 'response.output_text.delta', delta: 'Reading.' },
        { type: 'response.completed', response: { output, usage } },
      ];
    });
    expect(await round()).toMatchObject({
      text: 'Reading.',
      calls: [{ id: 'c1', name: 'read', input: { path: 'a.txt' } }],
      bill: { tokens: { input: 50, output: 20, thinking: 10 } },
    });
    await round();
    expect(requests.slice(2).map(({ path }) => path)).toEqual(['/v1/responses', '/v1/responses']);
    expect(requests[3].body).toMatchObject({
      store: false,
      input: [{ role: 'user' }, ...output, { type: 'function_call_output', call_id: 'c1', output: 'hello' }],
    });
  });
});
