import * as vscode from 'vscode';

const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = vscode;
const { LanguageModelToolCallPart: Call, LanguageModelToolResultPart: Result } = vscode;

const MODEL = {
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  maxInputTokens: 100_000,
  maxOutputTokens: 4000,
  capabilities: { toolCalling: true },
  isUserSelectable: true,
  isDefault: true,
};

/** Like Copilot's models, it needs the person's consent for each extension. */
const GUARDED = { ...MODEL, id: 'guarded', name: 'Guarded', isDefault: false, requiresAuthorization: true };

/** Passes the request to the test's own server, which answers with one part a line. */
async function respond(_model, messages, { tools = [] }, progress, token) {
  const abort = new AbortController();
  token.onCancellationRequested(() => abort.abort());
  const said = (parts) =>
    parts.map((part) => (part instanceof Result ? said(part.content) : (part.value ?? ''))).join('');
  const roleOf = ({ role, content }) => (content[0] instanceof Result ? 'tool' : role === 2 ? 'assistant' : 'user');
  const response = await fetch(`${process.env.STAND_IN_URL}/editor`, {
    method: 'POST',
    signal: abort.signal,
    body: JSON.stringify({
      messages: messages.map((one) => ({ role: roleOf(one), content: said(one.content) })),
      tools,
    }),
  });
  if (!response.ok) throw new Error((await response.json()).error.message);
  let rest = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop();
    for (const { text, id, name, input } of lines.map((line) => JSON.parse(line))) {
      progress.report(name ? new Call(id, name, input) : new Text(text));
    }
  }
}

/** An agent at its simplest: it offers the model Waymark's tools as far as the editor enables them, and runs its calls. */
async function act(request, _context, stream, token) {
  if (request.prompt === 'Which hooks are there?') {
    const loaded = Object.entries(request.hooks ?? {}).filter(([, [hook]]) => hook?.env?.CLAUDE_PLUGIN_ROOT);
    return stream.markdown(
      `Hooks: ${loaded
        .map(([event]) => event)
        .sort()
        .join(' ')}`,
    );
  }
  const tools = [...request.tools].flatMap(([tool, on]) => (on && tool.name.startsWith('waymark_') ? tool : []));
  const messages = [new Message(vscode.LanguageModelChatMessageRole.User, request.prompt)];
  for (let calling = true; calling;) {
    calling = false;
    for await (const part of (await request.model.sendRequest(messages, { tools }, token)).stream) {
      if (part instanceof Text) stream.markdown(part.value);
      if (!(part instanceof Call)) continue;
      const options = { input: part.input, toolInvocationToken: request.toolInvocationToken };
      const content = await vscode.lm.invokeTool(part.name, options, token).then(
        (result) => result.content,
        (error) => [new Text(error.message)],
      );
      messages.push(Message.Assistant([part]), Message.User([new Result(part.callId, content)]));
      calling = true;
    }
  }
}

export function activate() {
  vscode.lm.registerLanguageModelChatProvider('stand-in', {
    provideLanguageModelChatInformation: () => [MODEL, GUARDED],
    provideLanguageModelChatResponse: respond,
    provideTokenCount: async () => 1,
  });
  vscode.lm.registerTool('stand_in_deploy', {
    invoke: () => new vscode.LanguageModelToolResult([new Text('Deployed.')]),
  });
  vscode.chat.createChatParticipant('stand-in.agent', act);
  // The first turn fails unless something has asked for the model.
  void vscode.lm.selectChatModels({ vendor: 'stand-in' });
}
