import type { Target } from '../../sidecar/protocol/method-schema';
import type { GivenBudget, RunPlan } from '../../sidecar/protocol/runs';
import { amountProblem, parseAmount } from '../../sidecar/text/amounts';
import { describeSpentSoFar } from '../../sidecar/wording/runs';
import { BUDGET_LABELS, budgetOnScreen, describePrice } from '../../webview/shared/run-labels';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import { askText, confirm } from './dialogs';

/**
 * Shows a run's price, and asks for its budget as the panel's field does. Enter agrees to both. A run that costs
 * nothing is asked about only if there is a `warning`.
 */
export async function askForBudget(
  host: Host,
  target: Target,
  plan: RunPlan,
  question: string,
  warning?: string,
): Promise<GivenBudget> {
  const unit = plan.budgetUnit;
  if (!unit || plan.estimate.calls === 0) {
    if (warning) await confirm(question, `${warning}\n\n${describePrice(plan)}`, 'Ingest');
    return budgetOnScreen(plan);
  }
  const value = plan.budget[unit]?.toString() ?? '';
  const prompt = [
    warning,
    describePrice(plan),
    describeSpentSoFar(plan),
    `${BUDGET_LABELS[unit]}, or nothing for no limit.`,
  ];
  const text = await askText(plainLabel(question), plainLabel(prompt.filter(Boolean).join(' ')), {
    value,
    placeHolder: BUDGET_LABELS[unit],
    validateInput: (typed) => amountProblem(typed, { whole: unit === 'budgetRequests', optional: true }),
  });
  if (text === value) return budgetOnScreen(plan);
  const budget = { [unit]: parseAmount(text) ?? null };
  await host.request('run/setBudget', { target, ...budget });
  return budget;
}
