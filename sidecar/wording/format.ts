// Formats counts, money, time and run states, in the same words for the terminal and the editor.
import type { Bill } from '../protocol/bill';
import type { RunState } from '../protocol/runs';
import type { Footprint } from '../protocol/walks';

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Small sums keep two significant digits, so that a small bill does not show as $0.00. */
export function formatUsd(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? Math.min(8, 1 - Math.floor(Math.log10(usd))) : 2;
  return `$${usd.toFixed(digits)}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function describeTokens({ tokens: { input, cached, output, thinking } }: Bill): string {
  const cachedPart = cached > 0 ? ` (${formatCount(cached)} cached)` : '';
  return `${formatCount(input + cached)} in${cachedPart}, ${formatCount(output)} out, ${formatCount(thinking)} thinking`;
}

/** A bill's dollars, with any list price labelled as one. Undefined when it has neither. */
export function describeCost({ usd, listUsd }: Bill): string | undefined {
  if (listUsd === undefined) return usd === null ? undefined : formatUsd(usd);
  return `${usd ? `${formatUsd(usd)}, and ` : ''}${formatUsd(listUsd)} at list price, drawn from a plan`;
}

/** With no price on file it gives the tokens and no dollar figure. */
export function describeBill(bill: Bill): string {
  if (bill.calls === 0) return 'no model calls';
  const price = describeCost(bill) ?? 'no price on file';
  return `${price}${bill.estimated ? ', estimated' : ''} (${plural(bill.calls, 'call')}; tokens: ${describeTokens(bill)})`;
}

/** Such as "2 new, 1 updated". Empty when nothing was created, updated or protected. */
export function describeFootprint(footprint: Footprint | Record<keyof Footprint, number>): string {
  const labels = { created: 'new', updated: 'updated', protected: 'protected' };
  return (['created', 'updated', 'protected'] as const)
    .map((kind) => ({
      label: labels[kind],
      count: typeof footprint[kind] === 'number' ? footprint[kind] : footprint[kind].length,
    }))
    .flatMap(({ label, count }) => (count > 0 ? `${formatCount(count)} ${label}` : []))
    .join(', ');
}

export function describePosition({ position, total }: Pick<RunState, 'position' | 'total'>): string {
  return `${formatCount(position)} of ${formatCount(total)}`;
}

/** The state of a run's current conversation, such as "distilling 12s, 1 restart". */
export function describePhase({
  phase,
  elapsedMs,
  silentMs,
  stalled,
  restarts,
}: NonNullable<RunState['current']>): string {
  return [
    phase === 'distilling' ? `${phase} ${formatDuration(elapsedMs)}` : phase,
    ...(restarts > 0 ? [plural(restarts, 'restart')] : []),
    ...(stalled ? [`no output for ${formatDuration(silentMs)}: the call may be stalled`] : []),
  ].join(', ');
}

/** "a, b and c". */
export function listAll(items: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}
