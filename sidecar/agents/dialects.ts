import type { Agent } from '../protocol/kinds';

/** What a hook can tell us. `compacting` comes before a compaction, and `compacted` after it. */
export type Moment = 'start' | 'prompt' | 'reply' | 'compacting' | 'compacted' | 'end';

/** How one agent's hooks differ from the others'. They all share the shape of their input and output. */
export interface Dialect {
  /** The events that are installed, by the agent's names for them. */
  events: Readonly<Record<string, Moment>>;
  /** The most context that reaches the model whole. */
  limitBytes: number;
  /** When the agent itself gives up on a hook, in its own unit. */
  timeout: number;
  /** The longest that it allows at the end, if that is less. */
  endTimeout?: number;
}

const COMMON_EVENTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  Stop: 'reply',
  PreCompact: 'compacting',
} as const;

export const DIALECTS: Record<Agent, Dialect> = {
  // Past 10,000 characters the model gets only a preview.
  'claude-code': { events: { ...COMMON_EVENTS, SessionEnd: 'end' }, limitBytes: 10_000, timeout: 10 },
  // Past about 2,500 tokens the middle is cut out.
  codex: { events: { ...COMMON_EVENTS, SessionEnd: 'end' }, limitBytes: 9000, timeout: 10, endTimeout: 3 },
  copilot: { events: COMMON_EVENTS, limitBytes: 10_000, timeout: 10 },
  // Context at SessionStart makes a resume drop the first turn, and PreCompress fires before every model call. So the
  // first prompt brings the standing notes, and a compaction is seen in the transcript.
  gemini: {
    events: { BeforeAgent: 'prompt', AfterAgent: 'reply', SessionEnd: 'end' },
    limitBytes: 30_000,
    timeout: 10_000,
  },
};
