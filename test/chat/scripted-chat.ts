import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export interface ChatStep {
  /** Each piece is one event of the stream. */
  text?: string | string[];
  calls?: { name: string; input: object | string; extra?: object }[];
  /** Pieces of `reasoning_content`, in the OpenAI protocol. */
  reasoning?: string[];
  /** Any status but 200 answers with `error`. */
  status?: number;
  error?: string;
  /** Holds the reply open after its text. */
  hang?: boolean;
  drop?: boolean;
}

/**
 * A chat model on loopback that can call tools. It speaks both protocols, and the stand-in extension's. Each request
 * takes the next step, and "OK." answers when none is left. A distiller's requests are kept apart, for `distil`.
 */
export async function scriptedChat() {
  let steps: (string | ChatStep)[] = [];
  let distil = (request): string | ChatStep => request && '{"notes":[]}';
  const requests = [];
  const distilled = [];
  let calls = 0;

  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const texts = body.messages.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)));
    const tools = (body.tools ?? []).map((tool) => tool.name ?? tool.function.name);
    const request = { body, headers: incoming.headers, texts, last: texts.at(-1), tools, abandoned: false };
    response.on('close', () => (request.abandoned = !response.writableEnded));
    const distilling = request.last.includes('<new_turns>');
    (distilling ? distilled : requests).push(request);
    const next = distilling ? distil(request) : (steps.shift() ?? 'OK.');
    const step = typeof next === 'string' ? { text: next } : next;
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { message: step.error } }));
      return;
    }
    const shape = incoming.url.endsWith('/editor') ? editor : incoming.url.endsWith('/messages') ? anthropic : openai;
    const [opening, closing] = shape(
      [step.text ?? []].flat(),
      (step.calls ?? []).map((call) => ({ id: `call_${++calls}`, ...call })),
      step.reasoning,
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of opening) await new Promise((sent) => response.write(event, sent));
    if (step.drop) response.socket.end();
    else if (!step.hang) response.end(closing.join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    distilled,
    /** Replaces the steps that are left, and forgets the requests so far. */
    script(...next: (string | ChatStep)[]) {
      steps = next;
      requests.length = 0;
    },
    distil: (answer: typeof distil) => void (distil = answer),
    async close() {
      server.closeAllConnections();
      await new Promise((closed) => server.close(closed));
    },
  };
}

const fragments = (input) => (typeof input === 'string' ? input : JSON.stringify(input)).match(/.{1,7}/gs) ?? [];

function editor(pieces, calls) {
  const lines = (parts) => parts.map((part) => `${JSON.stringify(part)}\n`);
  return [lines(pieces.map((text) => ({ text }))), lines(calls)];
}

/** Every reply counts 1,000 tokens in, 600 of them cached, and 200 out. */
function openai(pieces, calls, reasoning = []) {
  const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
  const delta = (part, finish_reason = null) => event({ choices: [{ index: 0, delta: part, finish_reason }] });
  const usage = { prompt_tokens: 1000, completion_tokens: 200, prompt_tokens_details: { cached_tokens: 600 } };
  return [
    [...reasoning.map((piece) => delta({ reasoning_content: piece })), ...pieces.map((content) => delta({ content }))],
    [
      ...calls.flatMap(({ id, name, input, extra }, index) => [
        delta({ tool_calls: [{ index, id, function: { name, arguments: '' }, extra_content: extra }] }),
        ...fragments(input).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      delta({}, calls.length > 0 ? 'tool_calls' : 'stop'),
      event({ choices: [], usage }),
      'data: [DONE]\n\n',
    ],
  ];
}

function anthropic(pieces, calls) {
  const event = (type, data = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
  const delta = (index, part) => event('content_block_delta', { index, delta: part });
  return [
    [
      event('message_start', {
        message: { usage: { input_tokens: 400, cache_read_input_tokens: 600, output_tokens: 1 } },
      }),
      event('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }),
      ...pieces.map((text) => delta(0, { type: 'text_delta', text })),
    ],
    [
      ...calls.flatMap(({ id, name, input }, index) => [
        event('content_block_start', { index: index + 1, content_block: { type: 'tool_use', id, name, input: {} } }),
        ...fragments(input).map((partial_json) => delta(index + 1, { type: 'input_json_delta', partial_json })),
      ]),
      event('message_delta', {
        delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: 200 },
      }),
      event('message_stop'),
    ],
  ];
}
