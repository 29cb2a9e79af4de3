import type { Settings } from '../projects/settings';
import { WaymarkError } from '../protocol/errors';
import { SeatName, type Seat, type SeatAssignments } from '../protocol/models';
import { parseAgentSeat, SEAT_AGENTS } from '../protocol/seat-agents';
import type { ModelRegistry } from './registry';

const EDITOR = 'editor:';

/** Parses a seat setting's value, or a distiller's name given for one command. */
export function parseSeat(name: string): Seat {
  if (name === 'none' || name === 'builtin') return { kind: name, name };
  return name.startsWith(EDITOR) ? { kind: 'editor', name, id: name.slice(EDITOR.length) } : { kind: 'model', name };
}

export function seatsOf(settings: Settings): SeatAssignments {
  return { primary: settings.get('seat.primary'), secondary: settings.get('seat.secondary') };
}

export function seatsHeldBy(settings: Settings, name: string): SeatName[] {
  return SeatName.options.filter((which) => seatsOf(settings)[which] === name);
}

function requireAgentSeat(name: string): void {
  if (parseAgentSeat(name)) return;
  const seats = SEAT_AGENTS.map((agent) => `agent:${agent}`).join(', ');
  throw new WaymarkError(
    'bad-usage',
    `"${name}" is not an agent seat. The seats are ${seats}. A model's id may follow, as in agent:claude-code:sonnet.`,
    { action: 'choose-distiller' },
  );
}

/** An editor model's id is not verified, since no window may be open. */
export function setSeat(settings: Settings, registry: ModelRegistry, which: SeatName, name: string): SeatAssignments {
  const seat = parseSeat(name);
  if (name.startsWith('agent:') && !registry.find(name)) requireAgentSeat(name);
  else if (seat.kind === 'model') registry.get(name);
  if (seat.kind === 'editor' && seat.id.trim() === '') {
    throw new WaymarkError('bad-usage', 'Name the editor\'s model after the colon, as in "editor:ID".');
  }
  settings.set(`seat.${which}`, name);
  return seatsOf(settings);
}
