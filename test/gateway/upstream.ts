import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

export const PATHS = { chat: '/chat/completions', responses: '/responses', messages: '/v1/messages' };
export const WIRES = Object.keys(PATHS);

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** A reply in each protocol, whole and as events. `call` is `{ id, name, input }`. */
const SHAPES = {
  chat({ id, text, call, input, cached, written }) {
    const usage = {
      prompt_tokens: input,
      completion_tokens: 5,
      prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    };
    const called = (json) => ({ id: call.id, type: 'function', function: { name: call.name, arguments: json } });
    const finish_reason = call ? 'tool_calls' : 'stop';
    const message = { role: 'assistant', content: text, tool_calls: call && [called(JSON.stringify(call.input))] };
    const chunk = (delta, more = {}) => ({
      id,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, ...more }],
    });
    return {
      whole: { id, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
      events: [
        ...halves(text).map((content) => chunk({ role: 'assistant', content })),
        ...(call ? halves(JSON.stringify(call.input)) : []).map((json, at) =>
          chunk({ tool_calls: [{ index: 0, ...(at === 0 ? called(json) : { function: { arguments: json } }) }] }),
        ),
        chunk({}, { finish_reason }),
        { id, choices: [], usage },
        '[DONE]',
      ],
    };
  },

  responses({ id, text, call, input, cached, written }) {
    const part = { type: 'output_text', text, annotations: [] };
    const message = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [part] };
    const called = call && {
      type: 'function_call',
      call_id: call.id,
      name: call.name,
      arguments: JSON.stringify(call.input),
    };
    const output = call ? [message, called] : [message];
    const usage = {
      input_tokens: input,
      output_tokens: 5,
      input_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    };
    const whole = { id, object: 'response', status: 'completed', error: null, output, usage };
    return {
      whole,
      events: [
        { type: 'response.created', response: { id, status: 'in_progress', output: [] } },
        ...halves(text).map((delta) => ({ type: 'response.output_text.delta', delta })),
        ...output.map((item) => ({ type: 'response.output_item.done', item })),
        { type: 'response.completed', response: whole },
      ],
    };
  },

  messages({ id, text, call, input, cached, written = 0 }) {
    const usage = {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
      output_tokens: 5,
    };
    const stop_reason = call ? 'tool_use' : 'end_turn';
    const message = { id, type: 'message', role: 'assistant', model: 'mock', usage };
    const thinking = { type: 'thinking', thinking: 'Let me see.', signature: 'c2ln/+==' };
    const block = (index, content_block, deltas) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    const pieces =
      call && halves(JSON.stringify(call.input)).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    return {
      whole: {
        ...message,
        stop_reason,
        content: [thinking, { type: 'text', text }, ...(call ? [{ type: 'tool_use', ...call }] : [])],
      },
      events: [
        { type: 'message_start', message: { ...message, content: [] } },
        ...block(0, { type: 'thinking', thinking: '', signature: '' }, [
          { type: 'thinking_delta', thinking: thinking.thinking },
          { type: 'signature_delta', signature: thinking.signature },
        ]),
        ...block(
          1,
          { type: 'text', text: '' },
          halves(text).map((piece) => ({ type: 'text_delta', text: piece })),
        ),
        ...(call ? block(2, { type: 'tool_use', ...call, input: {} }, pieces) : []),
        { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 5 } },
        { type: 'message_stop' },
      ],
    };
  },
};

/** The text of a reply: each event of its stream, or its one body. */
export function piecesOf(wire, reply, streamed) {
  const { whole, events } = SHAPES[wire]({ id: 'r1', text: 'Understood.', input: 100, cached: 0, ...reply });
  if (!streamed) return [JSON.stringify(whole)];
  return events.map(
    (event) =>
      `${event.type ? `event: ${event.type}\n` : ''}data: ${event === '[DONE]' ? event : JSON.stringify(event)}\n\n`,
  );
}

/**
 * A provider on loopback that speaks all three protocols. `answer` gives the reply to each request, or answers by
 * itself and gives nothing. It needs no test runner, so benchmarks use it too.
 */
export async function mockUpstream(answer = () => ({})) {
  const upstream = { url: '', requests: [], answer, last, close };
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const { method, url: path, headers } = request;
    const seen = { method, path, headers, bytes, raw: bytes.toString(), body: undefined, abandoned: false };
    try {
      seen.body = JSON.parse(seen.raw);
    } catch {
      // Some tests send what is not JSON.
    }
    response.on('close', () => (seen.abandoned = !response.writableEnded));
    const id = `r${upstream.requests.push(seen)}`;
    const reply = await upstream.answer(seen, response);
    if (!reply || reply === response) return;
    const wire = WIRES.find((name) => path.split('?')[0].endsWith(PATHS[name]));
    if (!wire) return void response.end('{"other":true}');
    response.writeHead(200, { 'content-type': seen.body?.stream ? 'text/event-stream' : 'application/json' });
    for (const piece of piecesOf(wire, { id, ...reply }, seen.body?.stream)) response.write(piece);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  upstream.url = `http://127.0.0.1:${server.address().port}/v1`;

  /** The latest request that was not the walker's. */
  function last() {
    return upstream.requests.findLast(({ headers }) => !headers['x-waymark-call']);
  }

  function close() {
    server.close().closeAllConnections();
  }
  return upstream;
}
