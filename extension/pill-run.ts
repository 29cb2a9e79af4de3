import { totalTokens } from '../sidecar/protocol/bill';
import type { Prices } from '../sidecar/protocol/models';
import type { RunState } from '../sidecar/protocol/runs';
import {
  describeBill,
  describePhase,
  describePosition,
  formatCount,
  formatDuration,
  formatUsd,
  plural,
  RUN_STATUS_NAMES,
} from '../sidecar/wording/format';
import { advise } from '../webview/shared/fixes';
import { describePrices } from '../webview/shared/labels';

export function activeRunPill(run: RunState, problems: string[], prices?: Prices | null) {
  const { tally, current, cause, leftMs } = run;
  const tokens = totalTokens(tally.tokens);
  const cost = tokens === 0 ? '' : tally.usd === null ? ` · ${plural(tokens, 'token')}` : ` · ${formatUsd(tally.usd)}`;
  return {
    icon: run.status === 'paused' ? 'debug-pause' : 'sync~spin',
    label: `${formatCount(run.position)}/${formatCount(run.total)}${cost}`,
    attention: cause !== undefined || current?.stalled === true || problems.length > 0,
    lines: [
      `${RUN_STATUS_NAMES[run.status]}: ${describePosition(run)} in ${run.project.name}${leftMs ? `, about ${formatDuration(leftMs)} left` : ''}.`,
      ...(cause ? [advise(cause).message] : []),
      ...(current ? [`${current.conversation.title}: ${describePhase(current)}`] : []),
      `Bill: ${describeBill(tally)}`,
      ...(prices ? [`Rates for ${run.distiller}: ${describePrices(prices)}.`] : []),
      ...problems,
    ],
  };
}

/** Undefined unless the run was cut short and has something left. `lines` follow its own. */
export function interruptedRunPill(run: RunState, lines: string[]) {
  if (run.status !== 'interrupted' || run.tally.owed === 0) return undefined;
  const position = describePosition(run);
  const stopped = `The last run was interrupted at ${position}, after ${describeBill(run.tally)}. Click to continue it.`;
  return { icon: 'debug-pause', label: `Ingest interrupted at ${position}`, lines: [stopped, ...lines] };
}
