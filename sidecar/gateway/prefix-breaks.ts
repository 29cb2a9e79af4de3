import type { Amend } from './http/forward';
import { unbound } from './rewriting/binding';
import { rewrite } from './rewriting/rewrite';
import type { Flight } from './request-state';
import { insertionsOf } from './injecting';

/** Whether the request goes as it came, where its conversation's earlier ones were changed. */
function lapses({ override, placing, policy }: Flight): boolean {
  if (!override || !placing?.context.length) return false;
  if (insertionsOf(placing).length > 0) return true;
  try {
    return rewrite(placing.request, [], policy.steadying) !== undefined;
  } catch {
    // This may be the very fault that the request fell back from.
    return true;
  }
}

/** The thinking in the reply to such a request is bound to the bare prefix, so later requests are refused too. */
export function noteLapse(flight: Flight): void {
  const { wire, placing } = flight;
  try {
    if (wire.name === 'messages' && lapses(flight)) placing?.log.lapse(placing.context.map(({ turn }) => turn));
  } catch {
    // The request goes on, and the mark lasts for as long as the sidecar does.
  }
}

/** Only where the gateway itself has shifted the prefix. A refusal that the client has earned is the client's. */
export function amendOf(flight: Flight): Amend | undefined {
  const { wire, placing, passage, override } = flight;
  if (wire.name !== 'messages') return undefined;
  // With a log that cannot be read, there is no telling what the request has lost.
  const shifted = placing
    ? placing.context.some(({ turn }) => turn.lapsed === true || turn.altered !== undefined) || lapses(flight)
    : override?.cause === 'fallback';
  return shifted ? (headers, refusal) => unbound(passage, headers, refusal) : undefined;
}
