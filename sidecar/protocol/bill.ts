/** Token counts that never overlap, so their sum is the total. */
export interface Tokens {
  /** Input that was not read from the provider's cache. */
  input: number;
  /** Input that was read from the provider's cache. */
  cached: number;
  /** Output that was not thinking. */
  output: number;
  thinking: number;
}

/** What some model calls cost. */
export interface Bill {
  calls: number;
  tokens: Tokens;
  /** Null when no call has a price on file. */
  usd: number | null;
  /** What the calls that drew on an agent's plan would cost at list price. It is not charged, and is not in `usd`. */
  listUsd?: number;
  /** True when Waymark estimated a count that the provider did not report. */
  estimated: boolean;
}

export function emptyBill(usd: number | null = null): Bill {
  return { calls: 0, tokens: { input: 0, cached: 0, output: 0, thinking: 0 }, usd, estimated: false };
}

export function addBills(a: Bill, b: Bill): Bill {
  return {
    calls: a.calls + b.calls,
    tokens: {
      input: a.tokens.input + b.tokens.input,
      cached: a.tokens.cached + b.tokens.cached,
      output: a.tokens.output + b.tokens.output,
      thinking: a.tokens.thinking + b.tokens.thinking,
    },
    usd: a.usd === null && b.usd === null ? null : (a.usd ?? 0) + (b.usd ?? 0),
    ...((a.listUsd ?? b.listUsd) !== undefined && { listUsd: (a.listUsd ?? 0) + (b.listUsd ?? 0) }),
    estimated: a.estimated || b.estimated,
  };
}

/** The dollars that a run's budget counts: those charged and those at list price. Undefined when there is no price of either kind. */
export function budgetedUsd({ usd, listUsd }: Bill): number | undefined {
  return usd === null ? listUsd : usd + (listUsd ?? 0);
}

export function totalTokens({ input, cached, output, thinking }: Tokens): number {
  return input + cached + output + thinking;
}
