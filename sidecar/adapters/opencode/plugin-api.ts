/** The part of OpenCode's plugin interface that `plugin.ts` uses. The package `@opencode-ai/plugin` declares the whole. */

export interface SessionInfo {
  id: string;
  directory: string;
  /** Set for a subagent's session. */
  parentID?: string;
  permission?: unknown;
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  /** True for text that the model gets and the person is not shown. */
  synthetic?: boolean;
  /** True for text that the person is shown and the model does not get. */
  ignored?: boolean;
  metadata?: object;
}

interface UserMessage {
  id: string;
  agent: string;
  model: { variant?: string };
}

export interface PluginInput {
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: SessionInfo }>;
      prompt(request: { path: { id: string }; body: object }): Promise<unknown>;
    };
    tui: { showToast(request: { body: { message: string; variant: 'info' } }): Promise<unknown> };
  };
}

/** A hook changes its second argument in place. */
type Hook<Input, Output = unknown> = (input: { sessionID: string } & Input, output: Output) => Promise<void>;

export interface PluginHooks {
  'chat.message': Hook<unknown, { message: UserMessage; parts: Part[] }>;
  'command.execute.before': Hook<{ command: string; arguments: string }, { parts: Part[] }>;
  'tool.execute.after': Hook<
    { tool: string; args: Record<string, unknown> },
    { output: string; metadata?: { exit?: number | null } }
  >;
  'experimental.session.compacting': Hook<unknown>;
  'experimental.compaction.autocontinue': Hook<{ message: UserMessage }>;
  event: (input: { event: { type: string; properties?: { sessionID?: string } } }) => Promise<void>;
  dispose: () => Promise<void>;
}
