/** One file of hooks serves both Copilot's runtime and VS Code's Local harness, whose input and output differ. */
import { asObject, type JsonObject, nonEmptyString } from '../../transcripts/json';
import { CONVERSATION_EVENTS, type HookDialect, usualOutput } from '../hook-dialect';
import { exitCodeOf } from './runtime-content';

/** The runtime's alone, and so in its own spelling. */
const SENDING = 'userPromptTransformed';
const LOCAL_LOG = /[\\/]github\.copilot-chat[\\/]/i;
const RUNTIME_TRANSCRIPT = /[\\/]session-state[\\/][^\\/]+[\\/]events\.jsonl$/;

const TOOLS = {
  command: ['Bash', 'PowerShell', 'run_in_terminal'],
  edit: [
    ...['Edit', 'Write', 'apply_patch', 'create_file'],
    ...['insert_edit_into_file', 'replace_string_in_file', 'multi_replace_string_in_file'],
  ],
};

const pathIn = (input: JsonObject) => nonEmptyString(input.transcript_path) ?? '';

export const hooks: HookDialect = {
  // Each hook starts a process, and context from one before a call arrives no sooner, so one after it does for both.
  events: {
    ...CONVERSATION_EVENTS,
    SessionEnd: 'end',
    SubagentStart: 'subagent',
    PostToolUse: 'action',
    [SENDING]: 'sending',
  },
  toolHooks: { PostToolUse: { matcher: [...TOOLS.command, ...TOOLS.edit].join('|') } },
  tools: TOOLS,
  // Past 10 KB the runtime cuts what follows a tool call.
  limitBytes: 10_000,
  timeout: 10,
  silentAfterCompaction: true,
  // Both can be made to run Claude Code's hooks as well as their own.
  claims: (input) => LOCAL_LOG.test(pathIn(input)) || RUNTIME_TRANSCRIPT.test(pathIn(input)),

  read(input) {
    const name = nonEmptyString(input.hook_event_name ?? input.hookEventName) ?? unnamedEvent(input);
    // A chat with no folder open has no project. VS Code passes the runtime's events to an extension's hooks a second
    // time, with no name.
    if (!input.cwd || (name === undefined && 'sessionId' in input)) return undefined;
    return {
      ...input,
      ...('tool_result' in input && toolFields(input)),
      hook_event_name: name,
      // The extension's hooks and the installed ones both fire.
      event_id: typeof input.timestamp === 'string' ? `${name ?? ''} ${input.timestamp}` : undefined,
      // A subagent has a session id of its own.
      session_id: input.parent_agent_id ?? input.session_id,
      // The Local harness names a log that it writes only for hooks. Its conversation is read from VS Code's own file.
      transcript_path: RUNTIME_TRANSCRIPT.test(pathIn(input)) ? pathIn(input) : undefined,
      // The runtime does not keep what this hook gave, so a resumed conversation has lost its briefing.
      source: input.source === 'resume' ? 'compact' : input.source,
      sent_prompt: input.transformedPrompt,
    };
  },

  output(answer) {
    const { event, context, message, input } = answer;
    // Of all the hooks at a prompt, the runtime keeps one's context, and VS Code has a hook of its own there. So that
    // answer is in the Local harness's form alone, and the runtime gets it at the next event.
    if (event === 'UserPromptSubmit') return usualOutput(answer);
    const result =
      event === SENDING
        ? { ...(context && { modifiedTransformedPrompt: context }) }
        : { ...usualOutput(answer), ...(context && { additionalContext: context }) };
    // The runtime shows a line of progress and no `systemMessage`, and the Local harness would choke on a second line.
    const isRuntime = event === SENDING || pathIn(input) !== '' || 'initial_prompt' in input || 'tool_result' in input;
    return isRuntime && message ? [{ type: 'progress', message }, result] : result;
  },
};

/** The runtime leaves the name out of these two. */
function unnamedEvent(input: JsonObject): string | undefined {
  if ('transformedPrompt' in input) return SENDING;
  return 'agentName' in input && 'agent_id' in input ? 'SubagentStart' : undefined;
}

/** The runtime reports a command that failed as a success, and gives a patch as bare text. */
function toolFields({ tool_input: input, tool_result: result }: JsonObject): JsonObject {
  const output = nonEmptyString(asObject(result).text_result_for_llm) ?? '';
  return {
    tool_input: typeof input === 'string' ? { input } : { ...asObject(input), file_path: asObject(input).path },
    ...(exitCodeOf({}, output) ? { error: output } : { tool_response: { stdout: output } }),
  };
}
