/**
 * The plugin that OpenCode loads. It reports OpenCode's events to `waymark hook opencode`, and adds the answers to the
 * conversation. What it adds is stored with the message or the tool's result, so each request to the model begins with
 * the one before it, and the provider's cache holds.
 *
 * It is built apart, and `install` copies it with `HOOK` in front. OpenCode calls every export, so there is only one.
 */
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import type { ProgramCall } from '../settings-dialect';
import type { PluginHooks, Part, PluginInput, SessionInfo } from './plugin-api';

declare const HOOK: ProgramCall;

/** The hook gives up by itself long before this. */
const TIMEOUT_MS = 10_000;
const WATCHED_TOOLS = ['bash', 'edit', 'multiedit', 'write', 'apply_patch'];

function runHook(input: object): Promise<string> {
  return new Promise((resolve) => {
    const options = { cwd: homedir(), timeout: TIMEOUT_MS, windowsHide: true };
    const { stdin } = execFile(HOOK.command, HOOK.args, options, (_error, printed) => resolve(printed));
    stdin?.on('error', () => undefined).end(JSON.stringify(input));
  });
}

/** Undefined if the work fails or hangs, since an error in a plugin would fail the person's prompt. */
async function harmlessly<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, TIMEOUT_MS, undefined)));
  try {
    return await Promise.race([work(), timeout]);
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

const blockPart = (text: string) => ({ type: 'text', text, synthetic: true, metadata: { waymark: {} } });
const isTyped = ({ type, synthetic, ignored }: Part) =>
  (type === 'text' || type === 'subtask') && !synthetic && !ignored;

export const Waymark = ({ client }: PluginInput): Promise<PluginHooks> => {
  const sessions = new Map<string, SessionInfo>();
  const prompted = new Set<string>();
  /** Sessions in which an undo has removed messages, and perhaps the notes that came with them. */
  const undone = new Set<string>();

  async function sessionOf(id: string): Promise<SessionInfo> {
    const session = sessions.get(id) ?? (await client.session.get({ path: { id } })).data;
    if (!session) throw new Error(`There is no session ${id}.`);
    sessions.set(id, session);
    return session;
  }

  /** Returns the text for the model, which is empty on any failure. A subagent reports under its conversation. */
  async function report(event: string, id: string, fields: object = {}): Promise<string> {
    const context = await harmlessly(async () => {
      const session = await sessionOf(id);
      let root = session;
      while (root.parentID) root = await sessionOf(root.parentID);
      const printed = await runHook({
        hook_event_name: root !== session && event === 'UserPromptSubmit' ? 'SubagentStart' : event,
        session_id: root.id,
        cwd: root.directory,
        ...(root === session ? { session: { permission: root.permission } } : { agent_id: id }),
        ...fields,
      });
      const { context, message } = JSON.parse(printed || '{}') as { context?: string; message?: string };
      if (message) void harmlessly(() => client.tui.showToast({ body: { message, variant: 'info' } }));
      return context;
    });
    return context ?? '';
  }

  const guarded =
    <Inputs extends unknown[]>(hook: (...inputs: Inputs) => Promise<unknown>) =>
    async (...inputs: Inputs) => {
      await harmlessly(() => hook(...inputs));
    };

  return Promise.resolve({
    'chat.message': guarded(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter(isTyped);
      if (typed.length === 0) return;
      prompted.add(sessionID);
      const contexts = [
        undone.delete(sessionID) && (await report('SessionStart', sessionID, { source: 'compact' })),
        await report('UserPromptSubmit', sessionID, { parts: typed }),
      ];
      const text = contexts.filter(Boolean).join('\n');
      // Parts are read back in the order of their ids.
      const id = `${
        parts
          .map((part) => part.id)
          .sort()
          .at(-1) ?? ''
      }w`;
      if (text) parts.push({ ...blockPart(text), id, sessionID, messageID: message.id });
    }),

    // OpenCode stores only the filled-in template, which would pass for the person's own words.
    'command.execute.before': guarded(({ command, arguments: words }, { parts }) => {
      const template = parts.find(({ type }) => type === 'text');
      if (template) template.metadata = { ...template.metadata, waymark: { command, words } };
      return Promise.resolve();
    }),

    'tool.execute.after': guarded(async ({ tool, sessionID, args }, result) => {
      if (!WATCHED_TOOLS.includes(tool)) return;
      const failed = tool === 'bash' && result.metadata?.exit !== 0;
      const context = await report('PostToolUse', sessionID, {
        tool_name: tool,
        tool_input: { command: args.command ?? args.patchText, filePath: args.filePath },
        ...(tool === 'bash' && (failed ? { error: result.output } : { tool_response: { stdout: result.output } })),
      });
      if (context) result.output += `\n\n${context}`;
    }),

    'experimental.session.compacting': guarded(({ sessionID }) => report('PreCompact', sessionID)),

    // The agent goes on with no new prompt, so the briefing needs a message of its own.
    'experimental.compaction.autocontinue': guarded(async ({ sessionID: id, message: { agent, model } }) => {
      const text = await report('SessionStart', id, { source: 'compact' });
      const body = { noReply: true, agent, model, variant: model.variant, parts: [blockPart(text)] };
      if (text) await client.session.prompt({ path: { id }, body });
    }),

    event: guarded(async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (id && type === 'message.removed') undone.add(id);
      if (id && type === 'session.idle') await report('Stop', id);
    }),

    dispose: guarded(() => {
      const conversations = [...prompted].filter((id) => !sessions.get(id)?.parentID);
      return Promise.all(conversations.map((id) => report('SessionEnd', id)));
    }),
  } satisfies PluginHooks);
};
