/**
 * Runs one program beside a mock model, and prints what the program said and what the model was sent. It is started in
 * a network namespace that has loopback alone, which also makes the fixed port safe. The job is its one argument.
 *
 * The model answers with each of `steps` in turn, a `{ call }` or a `{ reply }`, and after them with `reply`.
 * A Codex subagent runs beside its parent, so it has `subagentSteps` and `subagentRequests` of its own.
 * In a step, `$planFile` stands for the file that the agent told the model to write its plan to.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import { converse } from './dialogue.mjs';

const job = JSON.parse(process.argv[2]);
const { command, args, cwd, env, port, input, until, dialogue, steps = job.call ? [{ call: job.call }] : [] } = job;
const TIMEOUT_MS = 120_000;

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('This is not a loopback-only namespace.');

function anthropic({ call, reply }, id) {
  const block = call ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} } : { type: 'text', text: '' };
  const delta = call
    ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
    : { type: 'text_delta', text: reply };
  const usage = { input_tokens: 10, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responses({ call, reply }, id) {
  // A call whose input is text is one of a custom tool, such as a script for `exec`.
  const form =
    typeof call?.input === 'string'
      ? { type: 'custom_tool_call' }
      : { type: 'function_call', input: undefined, arguments: JSON.stringify(call?.input) };
  const item = call
    ? { call_id: `call_${id}`, ...call, ...form }
    : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: reply }] };
  const usage = { input_tokens: 10, output_tokens: 1, total_tokens: 11 };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id, usage } },
  ];
}

function gemini({ call, reply }) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: reply };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

function chatCompletions({ call, reply }, id) {
  const named = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = call
    ? { role: 'assistant', tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: named }] }
    : { role: 'assistant', content: reply };
  const choices = [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }];
  const usage = { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 };
  return [{ id, object: 'chat.completion.chunk', model: 'mock', choices, usage }];
}

const STREAMS = [
  [/^\/v1\/chat\/completions$/, chatCompletions],
  [/^\/v1\/messages(\?|$)/, anthropic],
  [/^\/v1\/responses$/, responses],
  [/:streamGenerateContent/, gemini],
];

const requests = [];
const subagentRequests = [];
const server = createServer(async (request, response) => {
  const body = await text(request);
  const [, stream] = STREAMS.find(([path]) => path.test(request.url)) ?? [];
  if (!stream || request.method !== 'POST') return response.writeHead(404).end('{}');
  const isSubagent = job.subagentSteps && request.headers['x-openai-subagent'];
  const next = isSubagent ? job.subagentSteps[subagentRequests.push(body) - 1] : steps[requests.push(body) - 1];
  const scripted = JSON.stringify(next ?? { reply: job.reply });
  const step = JSON.parse(
    scripted.replace('$planFile', () => /[\w/.-]+\/(?:plans\/[\w-]+|session-state\/[\w-]+\/plan)\.md/.exec(body)?.[0]),
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of stream(step, `${Date.now()}${requests.length}`)) {
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
});
await once(server.listen(port, '127.0.0.1'), 'listening');

const child = spawn(command, args, {
  cwd,
  env,
  stdio: [input || dialogue ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  timeout: job.timeoutMs ?? TIMEOUT_MS,
});
let stdout = '';
if (input) child.stdin.write(input);
child.stdout.setEncoding('utf8').on('data', (chunk) => {
  stdout += chunk;
  if (until && stdout.includes(until)) child.stdin.end();
});
if (dialogue) converse(child, dialogue);
const [[code], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)]);
server.close().closeAllConnections();
process.stdout.write(JSON.stringify({ code, stdout, stderr, requests, subagentRequests }));
