import { totalTokens, type Bill } from '../../sidecar/protocol/bill';
import { SOURCE_NAMES, type Author, type NoteKind } from '../../sidecar/protocol/kinds';
import type { Prices } from '../../sidecar/protocol/models';
import { describeStale } from '../../sidecar/wording/note-warnings';
import type { StaleFile } from '../../sidecar/protocol/notes';
import { isDeadEnd, type Outcome } from '../../sidecar/text/episode-text';
import { formatUsd, plural } from '../../sidecar/wording/format';

/** A codicon for each kind of note. */
export const KIND_ICONS: Record<NoteKind, string> = {
  decision: 'law',
  constraint: 'lock',
  preference: 'heart',
  fact: 'info',
  procedure: 'terminal',
  result: 'verified',
  episode: 'history',
};

export const OUTCOME_ICONS: Record<Outcome, string> = {
  verified: 'pass',
  unverified: 'circle-large-outline',
  unfinished: 'debug-pause',
  reverted: 'error',
  'reported broken': 'error',
};

export const describeOutcome = (outcome: Outcome) =>
  isDeadEnd(outcome) ? `Dead end: ${outcome}` : capitalise(outcome);

export const AUTHOR_NAMES: Record<Author, string> = { walker: 'Walker', agent: 'Agent', user: 'You' };

export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export { seatInSentence, seatName } from '../../sidecar/wording/agent-seats';

export function sourceName(source: string): string {
  return Object.entries(SOURCE_NAMES).find(([id]) => id === source)?.[1] ?? source;
}

/** A bill in a word or two. With no price on file it gives the tokens. */
export function shortBill(bill: Bill): string {
  if (bill.usd !== null && bill.usd > 0) return formatUsd(bill.usd);
  const tokens = totalTokens(bill.tokens);
  return bill.usd === null && tokens > 0 ? plural(tokens, 'token') : 'free';
}

export function describePrices(prices: (Prices & { like?: string }) | null): string {
  return prices
    ? `${formatUsd(prices.input)} in, ${formatUsd(prices.output)} out per million tokens${prices.like ? `, assumed to be as for ${prices.like}` : ''}`
    : 'no price on file';
}

export const staleWarning = (files: StaleFile[]) => `May be stale: ${describeStale(files)}.`;

export function conversationTabLabel(title: string, preview?: boolean): string {
  return preview ? `Preview: ${title}` : title;
}
