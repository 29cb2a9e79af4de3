import { budgetedUsd, type Bill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { RunOptions } from '../../protocol/runs';
import { parseAgentSeat } from '../../protocol/seat-agents';
import { formatUsd, plural } from '../../wording/format';

/** Allows for floating-point error, so that a call that fits exactly is not refused. */
const EPSILON_USD = 1e-9;

export function requireUsableBudget({ budgetUsd }: RunOptions, distiller: string, zero: Bill): void {
  if (budgetUsd === undefined || budgetedUsd(zero) !== undefined) return;
  if (parseAgentSeat(distiller)) {
    const message = `${distiller} has no list price on file, so a budget in dollars could not stop it.`;
    throw new WaymarkError('bad-usage', `${message} Limit the number of requests instead.`, { action: 'ingest' });
  }
  throw new WaymarkError(
    'bad-usage',
    `${distiller} has no price on file, so a budget in dollars could not stop it. ` +
      'Limit the number of requests instead, or give its prices.',
    { action: 'edit-model', model: distiller, field: 'prices' },
  );
}

/** Throws 'budget-reached' unless one more call, costing `reserve` at most, fits. */
export function requireWithinBudget({ budgetUsd, budgetRequests }: RunOptions, spent: Bill, reserve: Bill): void {
  const over = (budget: string) =>
    new WaymarkError('budget-reached', `The next call would go over the budget of ${budget}.`);
  if (budgetRequests !== undefined && spent.calls >= budgetRequests) throw over(plural(budgetRequests, 'request'));
  if (budgetUsd !== undefined && (budgetedUsd(spent) ?? 0) + (budgetedUsd(reserve) ?? 0) > budgetUsd + EPSILON_USD)
    throw over(`${formatUsd(budgetUsd)}${reserve.listUsd === undefined ? '' : ' at list price'}`);
}

/** The options for continuing a run, with its budget and limit reduced by what it has used. */
export function remainingOptions(options: RunOptions, spent: Bill, position: number): RunOptions {
  const less = (budget: number | undefined, used: number) =>
    budget === undefined ? undefined : Math.max(0, budget - used);
  return {
    ...options,
    budgetUsd: less(options.budgetUsd, budgetedUsd(spent) ?? 0),
    budgetRequests: less(options.budgetRequests, spent.calls),
    limit: less(options.limit, position),
  };
}
