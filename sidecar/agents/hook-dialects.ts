import type { Agent } from '../protocol/kinds';

/** The point in a conversation at which a hook fires. `compacting` is before a compaction, and `compacted` after it. */
export type HookMoment = 'start' | 'prompt' | 'reply' | 'compacting' | 'compacted' | 'end';

/** What differs between agents' hooks. The shape of their input and output is the same for all. */
export interface HookDialect {
  /** The events to install hooks for, keyed by the agent's own names. */
  events: Readonly<Record<string, HookMoment>>;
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

export const HOOK_DIALECTS: Record<Agent, HookDialect> = {
  // Past 10,000 characters the model gets only a preview.
  'claude-code': { events: { ...COMMON_EVENTS, SessionEnd: 'end' }, limitBytes: 10_000, timeout: 10 },
  // Past about 2,500 tokens the middle is cut out.
  codex: { events: { ...COMMON_EVENTS, SessionEnd: 'end' }, limitBytes: 9000, timeout: 10, endTimeout: 3 },
  copilot: { events: COMMON_EVENTS, limitBytes: 10_000, timeout: 10 },
  // SessionStart is not hooked, since context added there makes a resume drop the first turn. Nor is PreCompress, which
  // fires before every model call. The first prompt brings the standing notes, and compaction is detected in the
  // transcript.
  gemini: {
    events: { BeforeAgent: 'prompt', AfterAgent: 'reply', SessionEnd: 'end' },
    limitBytes: 30_000,
    timeout: 10_000,
  },
};
