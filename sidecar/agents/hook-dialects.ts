import type { Agent } from '../protocol/kinds';

/**
 * The point in a conversation at which a hook fires. `compacting` is before a compaction, and `compacted` after it.
 * `subagent` is the start of one, and `action` is before or after a tool call.
 */
export type HookMoment = 'start' | 'prompt' | 'reply' | 'compacting' | 'compacted' | 'end' | 'subagent' | 'action';

/** Every agent's tools that run a command or edit a file. */
export const TOOL_NAMES = {
  command: ['Bash', 'PowerShell', 'run_shell_command', 'run_in_terminal'],
  edit: [
    ...['Edit', 'MultiEdit', 'Write', 'NotebookEdit', 'apply_patch', 'write_file', 'replace'],
    ...['create_file', 'insert_edit_into_file', 'replace_string_in_file', 'multi_replace_string_in_file'],
  ],
};

interface ToolHook {
  /** The tools that it fires for. */
  matcher: string;
  /** What an `mcp_tool` hook passes on from the event. Absent where the agent has no such hooks. */
  fields?: string[];
}

/** What differs between agents' hooks. The shape of their input and output is the same for all. */
export interface HookDialect {
  /** The events to install hooks for, keyed by the agent's own names. */
  events: Readonly<Record<string, HookMoment>>;
  /** More on the `action` events. */
  toolHooks?: Readonly<Record<string, ToolHook>>;
  /** The most context that the agent passes to the model uncut. */
  limitBytes: number;
  /** The timeout written to the agent's settings: seconds, except milliseconds for Gemini CLI. */
  timeout: number;
  /** The timeout for the `end` event, where the agent allows less for it. */
  endTimeout?: number;
}

const COMMON_EVENTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  Stop: 'reply',
  PreCompact: 'compacting',
} as const;
const WORK_EVENTS = { SubagentStart: 'subagent', PreToolUse: 'action', PostToolUse: 'action' } as const;
const CLAUDE_COMMAND = ['agent_id', 'tool_input.command'];

export const HOOK_DIALECTS: Record<Agent, HookDialect> = {
  // Past 10,000 characters the model gets only a preview.
  'claude-code': {
    events: { ...COMMON_EVENTS, SessionEnd: 'end', ...WORK_EVENTS, PostToolUseFailure: 'action' },
    toolHooks: {
      PreToolUse: {
        matcher: 'Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit',
        fields: [...CLAUDE_COMMAND, 'tool_input.file_path', 'tool_input.notebook_path'],
      },
      // A command that fails before a pipe counts as a success.
      PostToolUse: {
        matcher: 'Bash|PowerShell',
        fields: [...CLAUDE_COMMAND, 'tool_response.stdout', 'tool_response.stderr'],
      },
      PostToolUseFailure: { matcher: 'Bash|PowerShell', fields: [...CLAUDE_COMMAND, 'error'] },
    },
    limitBytes: 10_000,
    timeout: 10,
  },
  // Past about 2,500 tokens the middle is cut out.
  codex: {
    events: { ...COMMON_EVENTS, SessionEnd: 'end', ...WORK_EVENTS },
    toolHooks: {
      PreToolUse: { matcher: 'Bash|apply_patch', fields: ['tool_input'] },
      PostToolUse: { matcher: 'Bash', fields: ['tool_input', 'tool_response'] },
    },
    limitBytes: 9000,
    timeout: 10,
    endTimeout: 3,
  },
  // Each hook starts a process, so one after the call does the work of both.
  copilot: {
    events: { ...COMMON_EVENTS, SubagentStart: 'subagent', PostToolUse: 'action' },
    limitBytes: 10_000,
    timeout: 10,
  },
  // SessionStart is not hooked, since context added there makes a resume drop the first turn. Nor is PreCompress, which
  // fires before every model call. The first prompt brings the standing notes, and compaction is detected in the
  // transcript. Context from BeforeTool never reaches the model.
  gemini: {
    events: { BeforeAgent: 'prompt', AfterAgent: 'reply', SessionEnd: 'end', AfterTool: 'action' },
    toolHooks: { AfterTool: { matcher: '^(run_shell_command|write_file|replace)$' } },
    limitBytes: 30_000,
    timeout: 10_000,
  },
};

/** Reserved beside the block for the current date and time. */
const TIME_BYTES = 200;

/** The most that instructions and a block may take together in one answer to an agent. */
export const roomBytesFor = (agent: Agent) => HOOK_DIALECTS[agent].limitBytes - TIME_BYTES;
