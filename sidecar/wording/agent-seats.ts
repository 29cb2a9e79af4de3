import type { AgentSeatInfo } from '../protocol/agent-seats';
import type { RunPlan } from '../protocol/runs';
import { SEAT_AGENT_NAMES } from '../protocol/seat-agents';
import { describeBill, plural } from './format';

export function describePayer({ account }: AgentSeatInfo): string {
  return `Calls are paid for by ${account}, and draw on that plan's limits.`;
}

export function describeAgentSeat(info: AgentSeatInfo): string {
  return `${SEAT_AGENT_NAMES[info.agent]} ${info.version} runs ${info.model}. ${describePayer(info)}`;
}

export function describeRedoOffer({ owed, estimate }: RunPlan): string {
  return `The built-in extractor filed ${plural(owed, 'conversation')} here, and a model keeps more. Expected bill to redo ${owed === 1 ? 'it' : 'them'}: ${describeBill(estimate)}.`;
}
