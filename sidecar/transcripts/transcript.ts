import type { Source } from '../protocol/kinds';
import type { VoiceRun } from './voice';

/** All that is kept of a tool call. Of its output, only `error` is. */
export interface ToolCall {
  name: string;
  /** The shell command, if the tool ran one. */
  command?: string;
  /** Whether it succeeded. Absent when the transcript does not say. */
  ok?: boolean;
  /** For a shell command that failed, the short line that says why. */
  error?: string;
  /** True when the user declined to run it. */
  declined?: boolean;
  /** Files that the call named, relative to the conversation's folder when they are inside it. */
  paths?: string[];
  /** True when the call changed those files. */
  wrote?: boolean;
  /**
   * The call's arguments as text of 2,000 characters at most, for the distiller. Kept only for a tool whose memory
   * switch is on, and for a `deliberate` call.
   */
  shown?: string;
  /** True for a carve or a message to other agents, which the distiller sees whatever the switches say. */
  deliberate?: boolean;
}

/** One complete message, stripped of injected text and scrubbed. A `tool` message has a `call` and no text; the others have text. */
export interface Message {
  /** The id that the transcript gives it, or a hash of its content. */
  id: string;
  /**
   * What the ledger marks. Equal for the same message in a fork, a resume or a copied or grown file, and different
   * for any two others, across all conversations and agents. It is a hash, so it reveals none of the text.
   */
  key: string;
  role: 'user' | 'assistant' | 'tool';
  text: string;
  /** For a `user` message: whose words each part of `text` is. Read it through `spansOf`. */
  voices?: VoiceRun[];
  /** When it was said, in ISO form and UTC, if the transcript says. */
  at?: string;
  call?: ToolCall;
  /** True for the last message of a turn that a crash cut short. */
  interrupted?: boolean;
  /** In a clone, on the first message of each copied turn: the agent that took the turn. */
  agent?: Source;
}

/** The conversation in one transcript file. */
export interface Transcript {
  id: string;
  source: Source;
  /** The first words of the opening message. */
  title: string;
  /** The first working folder that the file records. */
  cwd?: string;
  branch?: string;
  /** The repository's remote URL, if the file records one. */
  remote?: string;
  messages: Message[];
  /** True when the file ends in mid-reply: after a prompt, a tool call or a tool's result. */
  replying: boolean;
  /** How many of `messages` came before the latest compaction. Zero when there was none. */
  compacted: number;
}

export interface ReadOptions {
  /** Names of the tools whose memory switch is on. */
  shownTools?: ReadonlySet<string>;
  signal?: AbortSignal;
}

export interface ReadResult {
  /** Absent for a file that is empty, belongs to a subagent, or has no user or assistant text. */
  transcript?: Transcript;
  /** What could not be read: single lines by their number, or most or all of the file. Each names the file. */
  warnings: string[];
}
