import { asObject, isList, type JsonObject, nonEmptyString, parseJson } from '../../transcripts/json';
import type { HookDialect } from '../hook-dialect';

export const hooks: HookDialect = {
  // The hooks before a tool call and at a subagent's start are left out: they take a verdict, and no context.
  events: {
    sessionStart: 'start',
    beforeSubmitPrompt: 'prompt',
    stop: 'reply',
    preCompact: 'compacting',
    sessionEnd: 'end',
    postToolUse: 'action',
    postToolUseFailure: 'action',
  },
  toolHooks: { postToolUse: { matcher: 'Shell|Write' }, postToolUseFailure: { matcher: 'Shell' } },
  tools: { command: ['Shell'], edit: ['Write'] },
  // Past 10,000 characters the model is only told of a file that holds the text.
  limitBytes: 10_000,
  timeout: 10,
  silentAfterCompaction: true,
  showsNoMessage: true,
  read,
  output: ({ event, context }) => ({
    ...(event === 'beforeSubmitPrompt' && { continue: true }),
    additional_context: context,
  }),
};

/** A window with no folder open has no project. One with several belongs to the first. */
function read(input: JsonObject): JsonObject | undefined {
  const root = isList(input.workspace_roots) ? nonEmptyString(input.workspace_roots[0]) : undefined;
  if (!root) return undefined;
  const result = asObject(parseJson(nonEmptyString(input.tool_output) ?? ''));
  const printed = [result.output, result.stdout, result.stderr]
    .flatMap((text) => nonEmptyString(text) ?? [])
    .join('\n');
  return {
    ...input,
    session_id: input.conversation_id ?? input.session_id,
    // On Windows a root is the path of a URI, such as /c:/src/shop.
    cwd: root.replace(/^\/(?=[a-z]:)/i, ''),
    error: result.exitCode ? printed : input.error_message,
    tool_response: { stdout: printed },
  };
}
