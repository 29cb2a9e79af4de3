import type { JsonObject } from '../transcripts/json';

/**
 * The point in a conversation at which a hook fires. `compacting` is before a compaction, and `compacted` after it.
 * `subagent` is the start of one, and `action` is before or after a tool call. `sending` follows `prompt` in an
 * agent that takes the prompt's context there: its `sent_prompt` is the model's text, and its answer replaces that.
 */
export type HookMoment =
  'start' | 'prompt' | 'reply' | 'compacting' | 'compacted' | 'end' | 'subagent' | 'action' | 'sending';

interface ToolHook {
  /** The tools that it fires for. */
  matcher: string;
  /** What an `mcp_tool` hook passes on from the event. Absent where the agent has no such hooks. */
  fields?: string[];
}

/** What Waymark has to say to one event. At least one of the texts is not empty. */
export interface HookAnswer {
  /** The agent's own name for the event. */
  event: string;
  /** For the model. */
  context: string;
  /** For the user. */
  message: string;
  /** The hook's input, in the usual form. */
  input: JsonObject;
}

/** How one agent's hooks differ from the usual form, which is Claude Code's. */
export interface HookDialect {
  /** The events to install hooks for, keyed by the agent's own names. */
  events: Readonly<Record<string, HookMoment>>;
  /** More on the `action` events. */
  toolHooks?: Readonly<Record<string, ToolHook>>;
  /** The names of its tools that run a command or edit a file. */
  tools: { command: readonly string[]; edit: readonly string[] };
  /** The most context that the agent passes to the model uncut. */
  limitBytes: number;
  /** The timeout written to the agent's settings, in the agent's own unit. */
  timeout: number;
  /** The timeout for the `end` event, where the agent allows less for it. */
  endTimeout?: number;
  /** True if no event follows a compaction, so that the one before it must do. */
  silentAfterCompaction?: true;
  /** True if a hook cannot show the user a message. Notices then wait for a client that can. */
  showsNoMessage?: true;
  /** Whether an input is this agent's although the command names another, since some agents run others' hooks. */
  claims?(input: JsonObject): boolean;
  /** Puts an input into the usual form, or returns undefined for one to ignore. `borrowed` is true if it was claimed. */
  read?(input: JsonObject, borrowed: boolean): JsonObject | undefined;
  /** What the hook prints, in place of `usualOutput`. A list is printed one item to a line. */
  output?(answer: HookAnswer): object;
}

/** No output holds a decision, so none blocks or approves. */
export function usualOutput({ event, context, message }: HookAnswer): object {
  return {
    ...(message && { systemMessage: message }),
    ...(context && { hookSpecificOutput: { hookEventName: event, additionalContext: context } }),
  };
}

export const CONVERSATION_EVENTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  Stop: 'reply',
  PreCompact: 'compacting',
} as const;
export const WORK_EVENTS = { SubagentStart: 'subagent', PreToolUse: 'action', PostToolUse: 'action' } as const;

/** Reserved beside the block for the current date and time. */
const TIME_BYTES = 200;

/** The most that instructions and a block may take together in one answer to an agent. */
export const roomBytesIn = ({ limitBytes }: HookDialect) => limitBytes - TIME_BYTES;
