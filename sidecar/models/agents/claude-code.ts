import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { readJson } from '../../system/json';
import type { AttemptState, ReceivedReply } from '../calls/call-types';
import { Count, lenient, Text } from '../calls/lenient-fields';
import type { AgentDriver } from './driver';
import { agentFailures } from './failures';
import { jsonEvents, type AgentWorkspace } from './workspace';

const OLDEST_VERSION = '2.1.286';
const SMALL_MODEL = 'haiku';
const failures = agentFailures('claude-code');

const CONFINEMENT = [
  ['--safe-mode', '--strict-mcp-config', '--disable-slash-commands', '--no-session-persistence'],
  ['--tools', ''],
  // Settings can hold an API key, a command that prints one, or the address of Waymark's own gateway.
  ['--setting-sources', ''],
].flat();
const STREAMING = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--include-partial-messages'];

const VARIABLES = {
  // Without it, an `@/path` in the conversation sends that file, even with no tools.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_MAX_RETRIES: '2',
  CLAUDE_CODE_EFFORT_LEVEL: 'low',
  MAX_THINKING_TOKENS: '0',
  // It would write each prompt to the cache, at a higher price, and none is ever read back.
  DISABLE_PROMPT_CACHING: '1',
};

const NETWORK_VARIABLE = /^(?:(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|CLAUDE_CODE_CLIENT_(?:CERT|KEY))$/i;

const Greeting = z.object({
  account: z.object({ email: Text, subscriptionType: Text, apiKeySource: Text, apiProvider: Text }),
  models: z.array(z.object({ value: z.string(), resolvedModel: Text })).catch([]),
});
const Usage = z.object({
  input_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  output_tokens: Count,
});
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('control_response'), response: z.object({ response: lenient(Greeting) }) }),
  z.object({ type: z.literal('system'), tools: z.array(z.string()), mcp_servers: z.array(z.unknown()) }),
  z.object({
    type: z.literal('stream_event'),
    event: z.object({ type: z.string(), delta: lenient(z.object({ text: Text, thinking: Text, stop_reason: Text })) }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ isUsingOverage: z.literal(true), resetsAt: Count }),
  }),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean(),
    result: Text,
    stop_reason: Text,
    api_error_status: Count,
    total_cost_usd: Count,
    usage: lenient(Usage),
  }),
]);
type Event = z.infer<typeof Event>;

export const startClaudeCode: AgentDriver = async (workspace, { model = SMALL_MODEL, system }) => {
  const version = failures.requireVersion(failures.outputOf(await workspace.run(['--version'])), OLDEST_VERSION);

  const { stdin, stdout, ended } = workspace.start(
    ['--print', '--verbose', ...CONFINEMENT, ...STREAMING, '--model', model, '--system-prompt', system],
    { ...networkSettings(workspace), ...VARIABLES },
  );
  const events = jsonEvents(stdout, Event);
  const send = (message: object) => stdin.write(`${JSON.stringify(message)}\n`);
  async function next(): Promise<Event> {
    const event = await events.next();
    if (event.done) throw failures.exited(await ended);
    if (event.value.type === 'system' && event.value.tools.length + event.value.mcp_servers.length > 0)
      throw failures.unconfined('it kept tools or MCP servers that were turned off.');
    return event.value;
  }

  send({ type: 'control_request', request_id: 'greeting', request: { subtype: 'initialize' } });
  let reply = await next();
  while (reply.type !== 'control_response') reply = await next();
  const greeting = reply.response.response;
  if (!greeting) throw failures.unconfined('it does not say which account would pay.');
  const { email, subscriptionType, apiKeySource = 'none', apiProvider = 'firstParty' } = greeting.account;
  if (apiProvider !== 'firstParty') throw failures.notAPlan(`a cloud account (${apiProvider})`);
  if (apiKeySource !== 'none') throw failures.notAPlan('an API key');
  if (!subscriptionType) throw failures.loggedOut();

  return {
    version,
    account: `${email ?? 'your Claude account'} (${subscriptionType})`,
    model: greeting.models.find(({ value }) => value === model)?.resolvedModel ?? model,
    ask(user, state) {
      send({ type: 'user', message: { role: 'user', content: user } });
      return readReply(next, state);
    },
  };
};

async function readReply(next: () => Promise<Event>, { received, onProgress }: AttemptState) {
  let pastLimit;
  for (;;) {
    const event = await next();
    if (event.type === 'rate_limit_event') {
      const { resetsAt } = event.rate_limit_info;
      pastLimit = { error: failures.extraUsage(), until: resetsAt && resetsAt * 1000 };
    } else if (event.type === 'stream_event') {
      const { type, delta } = event.event;
      // A retry starts the reply again.
      if (type === 'message_start') received.text = '';
      received.text += delta?.text ?? '';
      received.thinking += delta?.thinking ?? '';
      onProgress();
      // Left alone, it would ask three more times for the rest.
      if (delta?.stop_reason === 'max_tokens') {
        received.stop = 'cut-off';
        return pastLimit;
      }
    } else if (event.type === 'result') {
      const refused = event.stop_reason === 'refusal';
      if (event.is_error && !refused) throw failures.failed(event.result ?? '', event.api_error_status);
      Object.assign(received, event.usage && reportedUsage(event.usage), {
        text: event.result ?? '',
        stop: refused ? 'refused' : 'done',
        usd: event.total_cost_usd,
      } satisfies Partial<ReceivedReply>);
      return pastLimit;
    }
  }
}

function reportedUsage(usage: z.infer<typeof Usage>): Partial<ReceivedReply> {
  const written = usage.cache_creation_input_tokens ?? 0;
  return {
    prompt: { input: (usage.input_tokens ?? 0) + written, cached: usage.cache_read_input_tokens ?? 0, written },
    completion: { output: usage.output_tokens ?? 0, thinking: 0 },
  };
}

/** The proxy and certificates in the user's settings, which the call would otherwise lose with the rest. */
function networkSettings({ variables }: AgentWorkspace): Record<string, string> {
  const file = join(variables.CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'), 'settings.json');
  const { env = {} } = readJson(file, z.object({ env: z.record(z.string(), z.coerce.string()) })) ?? {};
  return Object.fromEntries(Object.entries(env).filter(([name]) => NETWORK_VARIABLE.test(name)));
}
