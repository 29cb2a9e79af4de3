import type { ReplayedTurn, Share, VerifySummary } from '../protocol/verify';

/** The share of the defined values that are true. */
function shareOf(values: readonly (boolean | undefined)[]): Share {
  const of = values.filter((value) => value !== undefined).length;
  const count = values.filter(Boolean).length;
  return { count, of, rate: of === 0 ? null : count / of };
}

/** Accuracy is reported only when `withVerdicts` is true. */
export function summariseTurns(
  rows: readonly ReplayedTurn[],
  withVerdicts: boolean,
): Omit<VerifySummary, 'version' | 'checksum' | 'distiller' | 'conversations' | 'notes' | 'bill'> {
  const given = rows.filter(({ block }) => block !== '');
  const total = rows.reduce((sum, row) => sum + row.tokensWith - row.tokensWithout, 0);
  const latencies = rows.map(({ latencyMs }) => latencyMs).sort((a, b) => a - b);
  const percentile = (share: number) => latencies[Math.ceil(latencies.length * share) - 1] ?? 0;
  const outcomes = {
    with: shareOf(rows.map((row) => row.outcomeWith)),
    without: shareOf(rows.map((row) => row.outcomeWithout)),
  };
  return {
    turns: rows.length,
    recalled: shareOf(rows.map(({ block }) => block !== '')),
    matched: shareOf(rows.map(({ matched }) => matched > 0)),
    tokensAdded: { total, mean: total / Math.max(1, rows.length) },
    latencyMs: { median: percentile(0.5), p95: percentile(0.95) },
    clean: shareOf(given.map(({ clean }) => clean)),
    ...(withVerdicts && {
      relevance: shareOf(given.map(({ relevant }) => relevant)),
      incorrectReuse: shareOf(given.map(({ incorrect }) => incorrect)),
    }),
    ...(outcomes.with.of + outcomes.without.of > 0 && { outcomes }),
  };
}
