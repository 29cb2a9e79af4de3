/** The agents whose own program can hold a seat. */
export const SEAT_AGENTS = ['claude-code', 'codex', 'copilot'] as const;
export type SeatAgent = (typeof SEAT_AGENTS)[number];

export const SEAT_AGENT_NAMES: Record<SeatAgent, string> = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  copilot: 'Copilot CLI',
};

export const SEAT_AGENT_COMMANDS: Record<SeatAgent, string> = {
  'claude-code': 'claude',
  codex: 'codex',
  copilot: 'copilot',
};

export interface AgentSeat {
  agent: SeatAgent;
  /** Absent for the agent's small model. */
  model?: string;
}

/** Parses `agent:AGENT` or `agent:AGENT:MODEL`. The model becomes an argument, so it cannot start like an option. */
export function parseAgentSeat(name: string): AgentSeat | undefined {
  const [, id, model] = /^agent:([^:]+)(?::(\w[\w.[\]-]{0,99}))?$/.exec(name) ?? [];
  const agent = SEAT_AGENTS.find((one) => one === id);
  return agent && { agent, model };
}
