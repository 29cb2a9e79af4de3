import type { Settings } from '../../projects/settings';
import { budgetedUsd, type Bill } from '../../protocol/bill';
import { WaymarkError, type Failure } from '../../protocol/errors';
import type { GivenBudget, RunBudget, RunPlan } from '../../protocol/runs';
import { parseAgentSeat } from '../../protocol/seat-agents';
import { formatUsd, plural } from '../../wording/format';
import { describeBudget } from '../../wording/runs';
import { builtinDistiller } from '../builtin';

/** Allows for floating-point error, so that a call that fits exactly is not refused. */
const EPSILON_USD = 1e-9;

const UNITS = ['budgetUsd', 'budgetRequests'] as const;

const isPriced = (zero: Bill) => budgetedUsd(zero) !== undefined;

/** Both parts are present, so that spreading it replaces a whole budget. */
export function budgetIn({ budgetUsd, budgetRequests }: GivenBudget): Record<keyof RunBudget, number | undefined> {
  return { budgetUsd: budgetUsd ?? undefined, budgetRequests: budgetRequests ?? undefined };
}

/** The budget that a request names, which replaces any other in both units. Undefined if it names none. */
export function givenBudget(given: GivenBudget): RunBudget | undefined {
  return given.budgetUsd === undefined && given.budgetRequests === undefined ? undefined : budgetIn(given);
}

/** The project's remembered budget, in the unit that can stop a distiller whose empty bill is `zero`. */
export function rememberedBudget(settings: Settings, project: string, zero: Bill): RunBudget {
  return isPriced(zero)
    ? budgetIn({ budgetUsd: settings.get('ingest.budgetUsd', project) })
    : budgetIn({ budgetRequests: settings.get('ingest.budgetRequests', project) });
}

export function rememberBudget(settings: Settings, project: string, given: GivenBudget): void {
  for (const unit of UNITS) if (given[unit] !== undefined) settings.set(`ingest.${unit}`, given[unit], project);
}

/** The part of a budget that can stop this distiller, and the unit to ask the user for. */
export function offeredBudget(
  budget: RunBudget,
  distiller: string,
  zero: Bill,
): Pick<RunPlan, 'budget' | 'budgetUnit'> {
  if (distiller === builtinDistiller.name) return { budget: {} };
  const { budgetUsd, budgetRequests } = budget;
  if (!isPriced(zero)) return { budget: { budgetRequests }, budgetUnit: 'budgetRequests' };
  return {
    budget,
    budgetUnit: budgetUsd === undefined && budgetRequests !== undefined ? 'budgetRequests' : 'budgetUsd',
  };
}

export function requireUsableBudget({ budgetUsd }: GivenBudget, distiller: string, zero: Bill): void {
  if (typeof budgetUsd !== 'number' || isPriced(zero)) return;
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
export function requireWithinBudget({ budgetUsd, budgetRequests }: RunBudget, spent: Bill, reserve: Bill): void {
  const over = (budget: string, unit: keyof RunBudget, cost = '') =>
    new WaymarkError('budget-reached', `The next call${cost} would go over the budget of ${budget}.`, {
      action: 'continue-run',
      raise: unit,
    });
  if (budgetRequests !== undefined && spent.calls >= budgetRequests)
    throw over(plural(budgetRequests, 'request'), 'budgetRequests');
  if (budgetUsd !== undefined && (budgetedUsd(spent) ?? 0) + (budgetedUsd(reserve) ?? 0) > budgetUsd + EPSILON_USD)
    throw over(
      `${formatUsd(budgetUsd)}${reserve.listUsd === undefined ? '' : ' at list price'}`,
      'budgetUsd',
      `, of up to about ${formatUsd(budgetedUsd(reserve) ?? 0)},`,
    );
}

/** What a run may still spend, in each unit that its budget limits. */
export function budgetLeft({ budgetUsd, budgetRequests }: RunBudget, spent: Bill): RunBudget {
  const less = (budget: number | undefined, used: number) =>
    budget === undefined ? undefined : Math.max(0, budget - used);
  return { budgetUsd: less(budgetUsd, budgetedUsd(spent) ?? 0), budgetRequests: less(budgetRequests, spent.calls) };
}

/** Set when a run has spent all of its budget, as it has once the budget is lowered below its bill. */
export function budgetUsedUp(budget: RunBudget, spent: Bill): Failure | undefined {
  const left = budgetLeft(budget, spent);
  const raise = UNITS.find((unit) => left[unit] === 0);
  const message = `The run has used all of its budget of ${describeBudget(budget) ?? ''}.`;
  return raise && { code: 'budget-reached', message, fix: { action: 'continue-run', raise } };
}
