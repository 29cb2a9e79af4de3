import type { AgentSeatInfo } from '../protocol/agent-seats';
import type { RunPlan } from '../protocol/runs';
import { parseAgentSeat, SEAT_AGENT_NAMES } from '../protocol/seat-agents';
import { describeBill, plural } from './format';

export function seatName(seat: string): string {
  if (seat === 'none') return 'Empty';
  const { agent, model } = parseAgentSeat(seat) ?? {};
  if (agent) return `${SEAT_AGENT_NAMES[agent]}${model ? ` (${model})` : ''}`;
  return seat === 'builtin' ? 'Built-in extractor' : seat.replace(/^editor:(.*)/s, '$1 (editor)');
}

export const seatInSentence = (seat: string) => (seat === 'builtin' ? 'the built-in extractor' : seatName(seat));

export function describePayer({ account }: AgentSeatInfo): string {
  return `Calls are paid for by ${account}, and draw on that plan's limits.`;
}

export function describeAgentSeat(info: AgentSeatInfo): string {
  return `${SEAT_AGENT_NAMES[info.agent]} ${info.version} runs ${info.model}. ${describePayer(info)}`;
}

export function describeRedoOffer({ owed, estimate }: RunPlan): string {
  return `The built-in extractor filed ${plural(owed, 'conversation')} here, and a model keeps more. Expected bill to redo ${owed === 1 ? 'it' : 'them'}: ${describeBill(estimate)}.`;
}
