import { totalTokens } from '../../../protocol/bill';
import type { RunLogEntry, RunPlan, RunState } from '../../../protocol/runs';
import {
  describeBill,
  describeFootprint,
  describePhase,
  describePosition,
  formatDuration,
  plural,
} from '../../../wording/format';
import {
  describeBudget,
  describeBudgetLeft,
  describeDistillers,
  describeLeft,
  describeRunBill,
  describeSpentSoFar,
  listUnfiled,
} from '../../../wording/runs';
import { describeFailure } from '../../../wording/fixes';
import { describeCoverage } from './coverage-view';
import { indent, joinLines } from '../terminal';
import { listFootprint } from './footprint-view';

const BAR_CHARS = 24;

export function describePlan(plan: RunPlan): string {
  const { history, interrupted, continues, conversations, owed, distiller, estimate } = plan;
  const selected =
    conversations < owed
      ? `${conversations} of ${plural(owed, 'owed conversation')}`
      : plural(owed, continues ? 'conversation' : 'owed conversation');
  const budget = describeBudget(plan.budget);
  return joinLines(
    !continues && history && describeCoverage(history),
    interrupted &&
      `The last run was cut short at ${describePosition(interrupted)}, having spent ${describeRunBill(interrupted)}. What it finished is not paid for again.`,
    owed > 0 &&
      `To ${continues ? 'continue' : 'ingest'}: ${selected}, with ${distiller}. Expected bill: ${describeBill(estimate)}.`,
    owed > 0 && budget && `Budget: ${budget}. ${describeSpentSoFar(plan) ?? ''}`.trim(),
  );
}

export function describeLogEntry({ conversation, outcome, footprint, bill, failure }: RunLogEntry): string {
  const result = outcome === 'ingested' ? describeFootprint(footprint) || 'no notes' : outcome;
  const billed = totalTokens(bill.tokens) > 0 ? `; ${describeBill(bill)}` : '';
  return joinLines(
    `${conversation.title}: ${result}${billed}${failure ? `. ${describeFailure(failure)}` : ''}`,
    listFootprint(footprint) || false,
  );
}

/** The progress bar and the lines below it, which are redrawn while a run is active. */
export function describeProgress(run: RunState): string[] {
  const { current, leftMs, tally, status, cause } = run;
  const budget = describeBudgetLeft(run);
  const filled = run.total === 0 ? BAR_CHARS : Math.floor((run.position / run.total) * BAR_CHARS);
  const facts = [
    describePosition(run),
    describeFootprint(tally),
    ...listUnfiled(run),
    leftMs !== null && leftMs >= 1000 && `about ${formatDuration(leftMs)} left`,
  ];
  const activity = current
    ? `${describePhase(current)}: ${current.conversation.title}`
    : status === 'running'
      ? 'waiting for the next'
      : '';
  return [
    `[${'#'.repeat(filled).padEnd(BAR_CHARS, '.')}] ${facts.filter(Boolean).join(' | ')}`,
    [status === 'running' ? '' : `${run.title}.`, status === 'paused' ? 'Go on with "waymark run resume".' : activity]
      .join(' ')
      .trim(),
    ...(cause ? [describeFailure(cause)] : []),
    `Bill: ${describeRunBill(run)}${budget ? `. Budget: ${budget}` : ''}`,
  ];
}

/** `withCause` is false when the cause is printed as the command's error. */
export function describeEnd(run: RunState, withCause = true): string {
  const { tally, status, cause } = run;
  if (status === 'undone')
    return `Undone: what it filed from ${plural(tally.ingested, 'conversation')} was taken back. Bill: ${describeRunBill(run)}.`;
  const counts = [
    `${plural(tally.ingested, 'conversation')} ingested`,
    ...listUnfiled(run),
    describeLeft(run, tally.owed),
  ];
  const continuable = run.controls.includes('continue') && cause?.fix?.action !== 'continue-run';
  return joinLines(
    `${run.title}${status === 'done' ? '' : `${status === 'budget' ? ',' : ''} at ${describePosition(run)}`}: ${counts.join(', ')}.`,
    `Notes: ${describeFootprint(tally) || 'none'}. Bill: ${describeRunBill(run)}.`,
    withCause && cause && describeFailure(cause),
    continuable && '"waymark run resume" goes on with what is left.',
  );
}

export function describeRun(run: RunState): string {
  return joinLines(
    `Run ${run.id} for ${run.project.name}, with ${describeDistillers(run)}`,
    run.active ? describeProgress(run).join('\n') : describeEnd(run),
    run.status !== 'undone' &&
      run.log.length > 0 &&
      `Latest:\n${indent(run.log.slice(0, 5).map(describeLogEntry).join('\n'))}`,
  );
}
