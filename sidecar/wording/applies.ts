import type { Applies } from '../protocol/notes';

/** Completes "Applies: …". */
export function describeApplies({ when, to }: Applies): string {
  if (when === 'always') return 'always';
  return to.length === 0 ? `to certain ${when}` : `to the ${when} ${to.join(', ')}`;
}
