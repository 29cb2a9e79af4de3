import { useState } from 'preact/hooks';
import type { RunBudget, RunPlan } from '../../sidecar/protocol/runs';
import { amountProblem, parseAmount } from '../../sidecar/text/amounts';
import { request } from '../extension-api';
import { useAction, useProject } from '../hooks';
import { BUDGET_LABELS, budgetOnScreen } from '../shared/run-labels';

interface Draft {
  unit: keyof RunBudget;
  text: string;
  /** The values that the sidecar has held since the typing began. Any other was set elsewhere, and replaces the draft. */
  values: (number | undefined)[];
}

/**
 * The field for the budget of the run that `plan` prices, which the sidecar holds as `stored`. Each keystroke is saved,
 * since a hidden tab loses its page. `given` is what a run should begin with, and is absent if the field cannot be read.
 */
export function useBudget(plan: RunPlan | undefined, stored: RunBudget) {
  const { target } = useProject();
  const { perform, failure } = useAction();
  const [typed, setTyped] = useState<Draft>();
  const unit = plan?.budgetUnit;
  if (!plan || !unit) return { given: plan && budgetOnScreen(plan) };

  const draft = typed?.unit === unit && typed.values.includes(stored[unit]) ? typed : undefined;
  const text = draft?.text ?? stored[unit]?.toString() ?? '';
  const problemIn = (input: string) => amountProblem(input, { whole: unit === 'budgetRequests', optional: true });
  const problem = problemIn(text);
  const onInput = (input: string) => {
    setTyped({ unit, text: input, values: [...(draft?.values ?? [stored[unit]]), parseAmount(input)] });
    if (!problemIn(input)) perform(() => request('run/setBudget', { target, [unit]: parseAmount(input) ?? null }));
  };
  const budget = { ...(!draft && plan.budget), [unit]: parseAmount(text) };

  return {
    given: problem ? undefined : budgetOnScreen({ ...plan, budget }),
    failure: problem ? { message: `The budget cannot be read. ${problem}` } : failure,
    field: (
      <label class="field">
        <span>{BUDGET_LABELS[unit]}</span>
        <input
          inputMode="decimal"
          placeholder="None"
          aria-invalid={problem !== undefined}
          value={text}
          onInput={({ currentTarget }) => onInput(currentTarget.value)}
        />
      </label>
    ),
  };
}
