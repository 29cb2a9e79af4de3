import type { Chip, Footprint } from '../../../protocol/walks';
import { describeBill, describeFootprint } from '../../../wording/format';
import { indent, joinLines } from '../terminal';

/** One indented line for each note that a walk created (+), updated (~) or left as the user carved it (=). */
export function listFootprint({ created, updated, protected: kept }: Footprint): string {
  const marked = (mark: string, names: string[], after = '') => names.map((name) => `${mark} ${name}${after}`);
  return indent(
    joinLines(...marked('+', created), ...marked('~', updated), ...marked('=', kept, ' (your carve, kept)')),
  );
}

export function describeChip({ at, conversation, footprint, bill }: Chip): string {
  const when = new Date(at).toLocaleString('sv').slice(0, 16);
  return joinLines(
    `${when}  ${conversation.title}: ${describeFootprint(footprint) || 'no notes left'}; ${describeBill(bill)}`,
    listFootprint(footprint),
  );
}
