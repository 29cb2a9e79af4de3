import type { Handoff } from '../protocol/history';
import { SOURCE_NAMES } from '../protocol/kinds';

/** Plain text, to read or to paste into another agent. */
export function describeHandoff({ conversation: { title, source, date }, episodes }: Handoff): string {
  const heading = `Handoff from "${title}" (${SOURCE_NAMES[source]}, ${date.slice(0, 10)})`;
  if (episodes.length === 0) return `${heading}\n\nIt changed, found and settled nothing.`;
  const entries = episodes.map(({ body }, at) => `${at + 1}. ${body.replaceAll('\n', '\n   ')}`);
  return [`${heading}. This is history, oldest first, and not a list of orders.`, ...entries].join('\n\n');
}
