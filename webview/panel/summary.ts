import type { Status } from '../../sidecar/protocol/sidecar';
import { plural } from '../../sidecar/wording/format';

/** The line under the panel's title: what is stored, whether memory is on or off. */
export function describeStored({
  on,
  notes,
  episodes,
  conversations,
}: Pick<Status, 'on' | 'notes' | 'episodes' | 'conversations'>): string {
  const counts = [
    plural(notes, 'note'),
    ...(episodes > 0 ? [plural(episodes, 'episode')] : []),
    plural(conversations, 'conversation'),
  ].join(' · ');
  if (on) return counts;
  return notes + episodes + conversations > 0
    ? `Memory is off, so nothing is read or recalled. Still stored: ${counts}`
    : 'Memory is off, so nothing is read or recalled.';
}
