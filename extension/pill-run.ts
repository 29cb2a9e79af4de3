import { totalTokens } from '../sidecar/protocol/bill';
import type { Prices } from '../sidecar/protocol/models';
import type { RunState } from '../sidecar/protocol/runs';
import {
  describePhase,
  describePosition,
  formatCount,
  formatDuration,
  formatUsd,
  plural,
} from '../sidecar/wording/format';
import { describeBudgetLeft, describeRunBill } from '../sidecar/wording/runs';
import { advise } from '../webview/shared/fixes';
import { describePrices } from '../webview/shared/labels';

export function activeRunPill(run: RunState, problems: string[], prices?: Prices | null) {
  const { tally, current, cause, leftMs } = run;
  const tokens = totalTokens(tally.tokens);
  const budget = describeBudgetLeft(run);
  const label = [
    `${formatCount(run.position)}/${formatCount(run.total)}`,
    ...(tokens === 0 ? [] : [tally.usd === null ? plural(tokens, 'token') : formatUsd(tally.usd)]),
    ...(tally.failed > 0 ? [`${formatCount(tally.failed)} failed`] : []),
  ];
  const lines = [
    `${run.title}: ${describePosition(run)} in ${run.project.name}${leftMs ? `, about ${formatDuration(leftMs)} left` : ''}.`,
    ...(cause ? [advise(cause).message] : []),
    ...(current ? [`${current.conversation.title}: ${describePhase(current)}`] : []),
    `Bill: ${describeRunBill(run)}`,
    ...(budget ? [`Budget: ${budget}.`] : []),
    ...(prices ? [`Rates for ${run.distiller}: ${describePrices(prices)}.`] : []),
    ...problems,
  ];
  return {
    icon: run.status === 'paused' ? 'debug-pause' : 'sync~spin',
    label: label.join(' · '),
    attention: cause !== undefined || tally.failed > 0 || current?.stalled === true || problems.length > 0,
    lines: [...new Set(lines)],
  };
}

/** Undefined unless the run was cut short and can be continued. `lines` follow its own. */
export function interruptedRunPill(run: RunState, lines: string[]) {
  if (run.status !== 'interrupted' || !run.controls.includes('continue')) return undefined;
  const position = describePosition(run);
  const stopped = `The last run was interrupted at ${position}, after ${describeRunBill(run)}. Click to continue it.`;
  return { icon: 'debug-pause', label: `Ingest interrupted at ${position}`, lines: [stopped, ...lines] };
}
