import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

export interface SeenRequest {
  protocol: 'openai' | 'anthropic';
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  system: string;
  /** Everything but the instructions. */
  user: string;
  /** The turns that the distiller is asked to file, without background and related notes. */
  newTurns: string;
  /** Turns true when the client hangs up before the reply is complete. */
  abandoned: boolean;
}

export interface Reply {
  /** The default is a distiller's "nothing worth keeping". */
  text?: string;
  /** Sent in the protocol's own field for reasoning. */
  thinking?: string;
  /** Counts that do not overlap, 100 in and 20 out by default. Null reports none. */
  usage?: { input?: number; cached?: number; output?: number; thinking?: number; usd?: number } | null;
  /** A usage object to send just as it is. */
  rawUsage?: object;
  /** Any status but 200 answers with `error`. */
  status?: number;
  /** A message, or a whole body. With status 200 it arrives inside the stream, after the text. */
  error?: string | object;
  headers?: Record<string, string>;
  delayMs?: number;
  /** Holds the reply until `release()`: before its first byte, or after its text and before its usage. */
  hang?: true | 'midway';
  /** Ends the reply as the output limit would. */
  cutOff?: boolean;
  /** Breaks the connection after the text. */
  drop?: boolean;
  /** Answers with one JSON body although a stream was asked for. */
  whole?: boolean;
}

/** A string is a reply's text. */
export type Step = string | Reply | ((request: SeenRequest) => string | Reply | Promise<string | Reply>);

/** A distiller's reply that files these notes. */
export function notesReply(...notes: object[]) {
  return JSON.stringify({ notes });
}

/**
 * A model server on loopback that speaks both protocols and closes with the test. Each request takes the next step,
 * and the last step answers all later ones.
 */
export async function scriptedModel(...steps: Step[]) {
  const requests: SeenRequest[] = [];
  const held: (() => void)[] = [];
  const hold = () => new Promise<void>((resolve) => held.push(resolve));

  const server = createServer(async (incoming, response) => {
    const body = await readText(incoming).catch(() => undefined);
    if (body === undefined) return;
    const request = seen(incoming.url ?? '', incoming.headers, JSON.parse(body));
    response.on('close', () => (request.abandoned = !response.writableEnded));
    requests.push(request);
    const step = (steps.length > 1 ? steps.shift() : steps[0]) ?? {};
    const reply = typeof step === 'function' ? await step(request) : step;
    await answer(request, typeof reply === 'string' ? { text: reply } : reply, response, hold);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  onTestFinished(close);

  return {
    /** The base URL, for either protocol. */
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    /** Replaces the steps that are left. */
    script: (...next: Step[]) => void (steps = next),
    /** How many replies are hanging. */
    hanging: () => held.length,
    /** Lets every hanging reply go on. */
    release: () => held.splice(0).forEach((resume) => resume()),
    close,
  };
}

export type ScriptedModel = Awaited<ReturnType<typeof scriptedModel>>;

function seen(path: string, headers: IncomingHttpHeaders, body): SeenRequest {
  const plain = (content) => (typeof content === 'string' ? content : content.map((part) => part.text).join(''));
  const said = (wanted) => body.messages.flatMap(({ role, content }) => (wanted(role) ? [plain(content)] : []));
  const user = said((role) => role !== 'system').join('\n');
  return {
    protocol: path.endsWith('/messages') ? 'anthropic' : 'openai',
    path,
    headers,
    body,
    system: body.system ? plain(body.system) : said((role) => role === 'system').join('\n'),
    user,
    newTurns: /<new_turns>(.*)<\/new_turns>/s.exec(user)?.[1] ?? '',
    abandoned: false,
  };
}

async function answer(request: SeenRequest, reply: Reply, response: ServerResponse, hold: () => Promise<void>) {
  if (reply.delayMs) await sleep(reply.delayMs);
  if (reply.hang === true) await hold();
  const { status = 200, error = 'Scripted failure' } = reply;
  const failure = typeof error === 'string' ? { type: 'error', error: { message: error } } : error;
  const shapes = (request.protocol === 'openai' ? openaiShapes : anthropicShapes)({ text: notesReply(), ...reply });

  if (status !== 200 || reply.whole) {
    response.writeHead(status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(status === 200 ? shapes.whole : failure));
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  const send = (event) => {
    const name = request.protocol === 'anthropic' ? `event: ${event.type}\n` : '';
    const data = typeof event === 'string' ? event : JSON.stringify(event);
    return new Promise((resolve) => response.write(`${name}data: ${data}\n\n`, resolve));
  };
  for (const event of shapes.opening) await send(event);
  if (reply.hang === 'midway') await hold();
  if (reply.drop) return void response.socket?.end();
  for (const event of reply.error ? [failure] : shapes.closing) await send(event);
  response.end();
}

const pieces = (text = '') => text.match(/.{1,24}/gsu) ?? [];
const counts = (reply: Reply) => ({ input: 100, cached: 0, output: 20, thinking: 0, ...reply.usage });
const reported = (reply: Reply, usage: object) => (reply.usage === null ? undefined : (reply.rawUsage ?? usage));

function openaiShapes(reply: Reply) {
  const { input, cached, output, thinking, usd } = counts(reply);
  const usage = reported(reply, {
    prompt_tokens: input + cached,
    completion_tokens: output + thinking,
    total_tokens: input + cached + output + thinking,
    prompt_tokens_details: { cached_tokens: cached },
    completion_tokens_details: { reasoning_tokens: thinking },
    cost: usd,
  });
  const finish_reason = reply.cutOff ? 'length' : 'stop';
  const chunk = (delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] });
  return {
    whole: { choices: [{ message: { content: reply.text, reasoning_content: reply.thinking }, finish_reason }], usage },
    opening: [
      chunk({ role: 'assistant', content: null }),
      ...pieces(reply.thinking).map((piece) => chunk({ reasoning_content: piece })),
      ...pieces(reply.text).map((piece) => chunk({ content: piece })),
    ],
    closing: [{ choices: [{ index: 0, delta: {}, finish_reason }] }, { choices: [], usage }, '[DONE]'],
  };
}

function anthropicShapes(reply: Reply) {
  const { input, cached, output, thinking } = counts(reply);
  const before = { input_tokens: input, cache_read_input_tokens: cached, output_tokens: 1 };
  const after = { output_tokens: output + thinking, output_tokens_details: { thinking_tokens: thinking } };
  const stop_reason = reply.cutOff ? 'max_tokens' : 'end_turn';
  const blocks = [
    ...(reply.thinking ? [{ type: 'thinking', thinking: reply.thinking }] : []),
    { type: 'text', text: reply.text },
  ];
  return {
    whole: { type: 'message', content: blocks, stop_reason, usage: reported(reply, { ...before, ...after }) },
    opening: [
      { type: 'message_start', message: { type: 'message', content: [], usage: reported(reply, before) } },
      ...blocks.flatMap(({ type, ...block }, index) => [
        { type: 'content_block_start', index, content_block: { type, [type]: '' } },
        ...pieces(block[type]).map((piece) => ({
          type: 'content_block_delta',
          index,
          delta: { type: `${type}_delta`, [type]: piece },
        })),
        { type: 'content_block_stop', index },
      ]),
    ],
    closing: [
      { type: 'message_delta', delta: { stop_reason }, usage: reported(reply, after) },
      { type: 'message_stop' },
    ],
  };
}
