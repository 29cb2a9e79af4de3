// Words a run's budget and its results, for the terminal and the editor alike.
import type { RunBudget, RunPlan, RunState } from '../protocol/runs';
import { describeBill, describeCost, formatCount, formatUsd, plural } from './format';

/** Such as "$0.50" or "20 requests". Undefined when there is no limit. */
export function describeBudget({ budgetUsd, budgetRequests }: RunBudget): string | undefined {
  const parts = [
    ...(budgetUsd === undefined ? [] : [formatUsd(budgetUsd)]),
    ...(budgetRequests === undefined ? [] : [plural(budgetRequests, 'request')]),
  ];
  return parts.join(' and ') || undefined;
}

/** Such as "$0.38 left of $0.50". Undefined when there is no limit. */
export function describeBudgetLeft({ budget, budgetLeft }: RunState): string | undefined {
  const whole = describeBudget(budget);
  return whole && `${describeBudget(budgetLeft) ?? ''} left of ${whole}`;
}

/** Says that a continued run's budget counts what it has spent already. Undefined if it has spent nothing. */
export function describeSpentSoFar({ continues, budgetUnit }: RunPlan): string | undefined {
  if (!continues?.tally.calls || !budgetUnit) return undefined;
  const { tally } = continues;
  const spent = (budgetUnit === 'budgetUsd' ? describeCost(tally) : undefined) ?? plural(tally.calls, 'request');
  return `A budget is for the whole run, which has used ${spent}.`;
}

/** Undefined when the run's dollars cover all of its calls, or it shows none. */
export function describeUnpriced({ unpricedCalls }: RunState): string | undefined {
  return unpricedCalls > 0 ? `${plural(unpricedCalls, 'call')} had no price on file` : undefined;
}

export function describeRunBill(run: RunState): string {
  return [describeBill(run.tally), describeUnpriced(run)].filter(Boolean).join('; ');
}

/** The conversations that a run did not file, such as ["2 failed", "1 skipped"]. */
export function listUnfiled({ tally }: RunState): string[] {
  return (['failed', 'skipped'] as const).flatMap((kind) =>
    tally[kind] > 0 ? `${formatCount(tally[kind])} ${kind}` : [],
  );
}

/** What an ended run has left. A redo's conversations are filed already, so they are not called owed. */
export function describeLeft({ kind }: RunState, count: number): string {
  return `${formatCount(count)} ${{ ingest: 'still owed', redo: 'left to redo', missed: 'left' }[kind]}`;
}

export function describeDistillers({ earlierDistillers, distiller }: RunState, name = (seat: string) => seat): string {
  return [...earlierDistillers, distiller].map(name).join(', then ');
}

export function describeUndo({ notes, run }: { notes: number; run: RunState }): string {
  return `Undid the run, which had touched ${plural(notes, 'note')}. Owed now: ${plural(run.tally.owed, 'conversation')}.`;
}
