import type { GivenBudget, RunBudget, RunPlan } from '../../sidecar/protocol/runs';
import { describeCost, describeTokens, plural } from '../../sidecar/wording/format';
import { seatName } from './labels';

export const BUDGET_LABELS: Record<keyof RunBudget, string> = {
  budgetUsd: 'Budget, in dollars',
  budgetRequests: 'Budget, in requests',
};

/** A plan's budget, named in full, so that the run gets the one that the user saw and no other. */
export function budgetOnScreen({ budget, budgetUnit }: RunPlan): GivenBudget {
  return budgetUnit ? { budgetUsd: budget.budgetUsd ?? null, budgetRequests: budget.budgetRequests ?? null } : {};
}

export function describePrice({ estimate, distiller }: RunPlan): string {
  if (estimate.calls === 0)
    return distiller === 'builtin' ? 'Free, with the built-in extractor.' : 'It needs no model calls.';
  const cost = describeCost(estimate);
  const price = cost
    ? `About ${cost}${estimate.usd === null ? ',' : ''} with ${seatName(distiller)}`
    : `No price on file for ${seatName(distiller)}`;
  return `${price} (${plural(estimate.calls, 'call')}; tokens: ${describeTokens(estimate)}).`;
}
