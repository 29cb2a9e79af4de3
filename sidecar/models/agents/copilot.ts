import { createMessageConnection, ResponseError, type MessageConnection } from 'vscode-jsonrpc/node';
import * as z from 'zod';
import type { AttemptState } from '../calls/call-types';
import { Count, lenient, Text } from '../calls/lenient-fields';
import type { AgentDriver } from './driver';
import { agentFailures } from './failures';

const OLDEST_VERSION = '1.0.89';
/** In order of preference. A plan offers only some of them. */
const SMALL_MODELS = [/-luna$/, /-haiku-/, /-mini$/, /-flash$/];
const failures = agentFailures('copilot');

const CONFINEMENT = {
  availableTools: [],
  disabledMcpServers: ['github-mcp-server', 'githubiq', 'browser-use'],
  enableConfigDiscovery: false,
  enableFileHooks: false,
  enableHostGitOperations: false,
  enableOnDemandInstructionDiscovery: false,
  enableSessionStore: false,
  enableSessionTelemetry: false,
  enableSkills: false,
  customAgentsLocalOnly: true,
  skipEmbeddingRetrieval: true,
  infiniteSessions: { enabled: false },
  memory: { enabled: false },
  remoteSession: 'off',
};

const Login = z.object({ isAuthenticated: z.boolean(), authType: Text, login: Text, host: Text });
const Models = z.object({
  models: z.array(
    z.object({
      id: z.string(),
      policy: lenient(z.object({ state: z.string() })),
      supportedReasoningEfforts: lenient(z.array(z.string())),
    }),
  ),
});

const event = <Type extends string, Data extends z.ZodRawShape>(type: Type, data: Data) =>
  z.object({ type: z.literal(type), data: z.object(data) });
const Notification = z.object({
  event: z.discriminatedUnion('type', [
    event('assistant.message_delta', { deltaContent: z.string() }),
    event('assistant.message', { content: z.string(), toolRequests: lenient(z.array(z.unknown())) }),
    event('assistant.usage', {
      inputTokens: Count,
      cacheReadTokens: Count,
      outputTokens: Count,
      reasoningTokens: Count,
      finishReason: Text,
    }),
    event('session.error', { message: z.string(), statusCode: Count, errorType: Text }),
    event('session.mcp_server_status_changed', { serverName: z.string(), status: z.enum(['pending', 'connected']) }),
    event('session.idle', {}),
  ]),
});

/** Speaks the protocol of Copilot's SDK, since `copilot -p` can neither replace its prompt nor leave hooks out. */
export const startCopilot: AgentDriver = async (workspace, request) => {
  const { stdin, stdout, ended } = workspace.start(
    ['--headless', '--stdio', '--no-auto-update', '--log-level', 'none', '--log-dir', workspace.folder('logs')],
    // The user's file of providers can hold API keys.
    { COPILOT_PROVIDERS_CONFIG: workspace.file('providers.json', '{}') },
  );
  const rpc = createMessageConnection(stdout, stdin);
  rpc.listen();
  const exit = ended.then((end) => Promise.reject(failures.exited(end)));
  exit.catch(() => undefined).finally(() => rpc.dispose());

  async function call<Result>(method: string, params: object, schema: z.ZodType<Result>): Promise<Result> {
    const reply = await Promise.race([exit, (async () => rpc.sendRequest(method, params))()]).catch(
      (error: unknown) => {
        if (!(error instanceof ResponseError) || !stdin.writable) return exit;
        throw failures.failed(error.message);
      },
    );
    const result = schema.safeParse(reply);
    if (result.success) return result.data;
    throw failures.unconfined(`its answer to "${method}" is not understood.`);
  }

  const status = await call('status.get', {}, z.object({ version: z.string() }));
  const version = failures.requireVersion(status.version, OLDEST_VERSION);
  const { isAuthenticated, authType, login, host = 'github.com' } = await call('auth.getStatus', {}, Login);
  if (!isAuthenticated) throw failures.loggedOut();
  if (authType !== 'user' && authType !== 'gh-cli') throw failures.notAPlan('an API key');
  const model = chooseModel(await call('models.list', {}, Models), request.model);

  const { sessionId } = await call(
    'session.create',
    {
      ...CONFINEMENT,
      model: model.id,
      reasoningEffort: model.supportedReasoningEfforts?.find((effort) => effort === 'low'),
      systemMessage: { mode: 'replace', content: request.system },
      streaming: true,
      workingDirectory: workspace.cwd,
      // It reads the user's hooks and servers from this folder, and always writes a transcript to it.
      configDir: workspace.folder('config'),
    },
    z.object({ sessionId: z.string() }),
  );
  await call('session.options.update', { sessionId, skipCustomInstructions: true, installedPlugins: [] }, z.unknown());
  await call('session.tools.initializeAndValidate', { sessionId }, z.unknown());
  const { tools } = await call(
    'session.tools.getCurrentMetadata',
    { sessionId },
    z.object({ tools: z.unknown().array() }),
  );
  if (tools.length > 0) throw failures.unconfined('it kept tools that were turned off.');

  return {
    version,
    account: `${login ?? 'your account'} on ${host.replace(/^https:\/\//, '')} (GitHub Copilot)`,
    model: model.id,
    async ask(prompt, state) {
      const reply = Promise.race([exit, readReply(rpc, state)]);
      await Promise.all([reply, call('session.send', { sessionId, prompt }, z.unknown())]);
      return undefined;
    },
  };
};

function chooseModel({ models }: z.infer<typeof Models>, wanted: string | undefined) {
  const offered = models.filter(({ policy }) => (policy?.state ?? 'enabled') === 'enabled');
  const small = SMALL_MODELS.flatMap((pattern) => offered.filter(({ id }) => pattern.test(id)));
  // Some plans offer nothing but `auto`.
  const chosen = wanted ?? small[0]?.id ?? (offered.length === 1 ? offered[0]?.id : undefined);
  const model = offered.find(({ id }) => id === chosen);
  if (model) return model;
  throw failures.unknownModel(
    wanted,
    offered.map(({ id }) => id),
  );
}

function readReply(rpc: MessageConnection, { received, onProgress }: AttemptState): Promise<void> {
  return new Promise((resolve, reject) => {
    rpc.onNotification('session.event', (params: unknown) => {
      const parsed = Notification.safeParse(params);
      if (!parsed.success) return;
      const { type, data } = parsed.data.event;
      if (type === 'assistant.message_delta') {
        received.text += data.deltaContent;
        onProgress();
      } else if (type === 'assistant.message') {
        received.text = data.content;
        // With no tool to run, it would tell the model so and ask again, at the cost of another request.
        if (data.toolRequests?.length || received.stop === 'cut-off') resolve();
      } else if (type === 'assistant.usage') {
        const { inputTokens = 0, cacheReadTokens: cached = 0, outputTokens = 0, reasoningTokens: thinking = 0 } = data;
        received.prompt = { input: inputTokens - cached, cached, written: 0 };
        received.completion = { output: Math.max(0, outputTokens - thinking), thinking };
        received.stop = data.finishReason === 'length' ? 'cut-off' : 'done';
      } else if (type === 'session.error') {
        reject(
          data.errorType === 'quota' ? failures.limit(data.message) : failures.failed(data.message, data.statusCode),
        );
      } else if (type === 'session.mcp_server_status_changed') {
        reject(failures.unconfined(`it started the MCP server ${data.serverName}.`));
      } else {
        resolve();
      }
    });
  });
}
