import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decompress } from 'fzstd';
import { onTestFinished } from 'vitest';

export const PORTS = ['18080', '18443'];
export const MOCK = `http://127.0.0.1:${PORTS[0]}`;
/** Codex takes an account's details only over HTTPS. */
export const SECURE_MOCK = `https://127.0.0.1:${PORTS[1]}`;

/** Every reply reports these: 1,200 tokens in, 200 of them cached, and 70 out. */
const [INPUT, CACHED, OUTPUT] = [1200, 200, 70];

const STREAMS = {
  '/v1/messages': (text, { model }) => [
    {
      type: 'message_start',
      message: {
        ...{ id: 'm', type: 'message', role: 'assistant', model, content: [] },
        usage: { input_tokens: INPUT - CACHED, cache_read_input_tokens: CACHED, output_tokens: 1 },
      },
    },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: OUTPUT } },
    { type: 'message_stop' },
  ],
  '/codex/responses': (text) => [
    { type: 'response.created', response: { id: 'r' } },
    {
      type: 'response.output_item.done',
      item: { type: 'message', id: 'm', role: 'assistant', content: [{ type: 'output_text', text }] },
    },
    {
      type: 'response.completed',
      response: {
        id: 'r',
        usage: {
          ...{ input_tokens: INPUT, output_tokens: OUTPUT, total_tokens: INPUT + OUTPUT },
          input_tokens_details: { cached_tokens: CACHED },
        },
      },
    },
  ],
  '/chat/completions': (text, { model }) => [
    { id: 'c', model, choices: [{ index: 0, delta: { role: 'assistant', content: text } }] },
    {
      id: 'c',
      choices: [{ index: 0, delta: {}, finish_reason: 'stop' }],
      usage: { prompt_tokens: INPUT, completion_tokens: OUTPUT, prompt_tokens_details: { cached_tokens: CACHED } },
    },
  ],
};

const RESETS = 4_000_000_000;
const CLAUDE_LIMIT = {
  'anthropic-ratelimit-unified-status': 'rejected',
  'anthropic-ratelimit-unified-reset': RESETS,
  'anthropic-ratelimit-unified-representative-claim': 'five_hour',
};
/** How each provider says that a plan is used up: the status, the error and the headers. */
const LIMITS = {
  '/v1/messages': [429, { type: 'rate_limit_error', message: 'Limit.' }, CLAUDE_LIMIT],
  '/codex/responses': [429, { type: 'usage_limit_reached', plan_type: 'plus', resets_at: RESETS }],
  '/chat/completions': [402, { code: 'quota_exceeded', message: 'You have no quota' }],
};

const copilotModel = (id) => ({
  ...{ id, name: id, model_picker_enabled: true, policy: { state: 'enabled' } },
  supported_endpoints: ['/chat/completions'],
  capabilities: {
    ...{ type: 'chat', family: id, supports: { streaming: true, tool_calls: true } },
    limits: { max_context_window_tokens: 128_000, max_prompt_tokens: 128_000, max_output_tokens: 16_000 },
  },
});

/** What the agents ask of an account before they call a model. */
const ACCOUNT = {
  '/copilot_internal/user': {
    login: 'dev',
    copilot_plan: 'individual',
    chat_enabled: true,
    is_mcp_enabled: true,
    endpoints: { api: MOCK },
  },
  '/models': { data: ['gpt-5.5', 'gpt-5-mini'].map(copilotModel) },
  '/api/codex/accounts/check': {
    accounts: [
      {
        id: 'a',
        plan_type: 'plus',
        structure: 'personal',
        workspace_backend_origin: 'NO_CONSTRAINT',
        account_routing_override: 'NO_CONSTRAINT',
      },
    ],
    account_ordering: ['a'],
    default_account_id: 'a',
  },
  '/token': [401, { error: { code: 'refresh_token_expired' } }],
};

/**
 * The three providers' subscription services, on Unix sockets in `folder`. `mode` is how a model call ends: `answer`, `hang`,
 * `limit`, `lapsed`, or `extra-usage`. `reply` gives an answer's text from the request's.
 */
export async function mockPlans(folder, reply) {
  const mock = { mode: 'answer', calls: [], paths: [], open: 0, mostOpen: 0, pauseMs: 0 };
  async function serve(request, response) {
    const json = (status, body, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    const bytes = await buffer(request);
    const text = Buffer.from(request.headers['content-encoding'] === 'zstd' ? decompress(bytes) : bytes).toString();
    const [path] = request.url.split('?');
    mock.paths.push(path);
    if (request.method !== 'POST' || !STREAMS[path]) {
      const known = ACCOUNT[path] ?? [404, {}];
      return Array.isArray(known) ? json(...known) : json(200, known);
    }

    const body = JSON.parse(text);
    mock.calls.push({ text, body, headers: request.headers });
    mock.mostOpen = Math.max(mock.mostOpen, ++mock.open);
    response.on('close', () => mock.open--);
    if (mock.mode === 'hang') return;
    if (mock.mode === 'lapsed') return json(401, { error: { type: 'authentication_error', message: 'Expired.' } });
    if (mock.mode === 'limit') {
      const [status, error, headers] = LIMITS[path];
      return json(status, { type: 'error', error }, headers);
    }
    await new Promise((resolve) => setTimeout(resolve, mock.pauseMs));
    const extra = { ...CLAUDE_LIMIT, 'anthropic-ratelimit-unified-overage-status': 'allowed' };
    response.writeHead(200, { 'content-type': 'text/event-stream', ...(mock.mode === 'extra-usage' && extra) });
    for (const event of STREAMS[path](reply(text), body))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end(path === '/chat/completions' ? 'data: [DONE]\n\n' : '');
  }

  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=mock'.split(' ');
  const extensions = ['-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=critical,CA:FALSE'];
  execFileSync('openssl', [...request, ...extensions, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  const servers = [
    createServer(serve),
    createSecureServer({ key: readFileSync(key), cert: readFileSync(certificate) }, serve),
  ];
  for (const [index, server] of servers.entries()) {
    server.on('upgrade', (_, client) => client.end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n'));
    await once(server.listen(join(folder, PORTS[index])), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
  }
  return Object.assign(mock, { certificate });
}
