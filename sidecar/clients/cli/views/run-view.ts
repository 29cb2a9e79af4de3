import { totalTokens } from '../../../protocol/bill';
import type { RunLogEntry, RunPlan, RunState } from '../../../protocol/runs';
import {
  describeBill,
  describeFootprint,
  describePhase,
  describePosition,
  formatDuration,
  plural,
  RUN_STATUS_NAMES,
} from '../../../wording/format';
import { describeFailure } from '../../../wording/fixes';
import { describeCoverage } from './coverage-view';
import { indent, joinLines } from '../terminal';
import { listFootprint } from './footprint-view';

const BAR_CHARS = 24;

export function describePlan({ history, interrupted, conversations, owed, distiller, estimate }: RunPlan): string {
  const selected =
    conversations < owed
      ? `${conversations} of ${plural(owed, 'owed conversation')}`
      : plural(owed, 'owed conversation');
  return joinLines(
    history && describeCoverage(history),
    interrupted &&
      `The last run was cut short at ${describePosition(interrupted)}, having spent ${describeBill(interrupted.tally)}. What it finished is not paid for again.`,
    owed > 0 && `To ingest: ${selected}, with ${distiller}. Expected bill: ${describeBill(estimate)}.`,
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
  const filled = run.total === 0 ? BAR_CHARS : Math.floor((run.position / run.total) * BAR_CHARS);
  const facts = [
    describePosition(run),
    describeFootprint(tally),
    tally.failed > 0 && `${tally.failed} failed`,
    leftMs !== null && leftMs >= 1000 && `about ${formatDuration(leftMs)} left`,
  ];
  const activity = current
    ? `${describePhase(current)}: ${current.conversation.title}`
    : status === 'running'
      ? 'waiting for the next'
      : '';
  return [
    `[${'#'.repeat(filled).padEnd(BAR_CHARS, '.')}] ${facts.filter(Boolean).join(' | ')}`,
    [
      status === 'running' ? '' : `${RUN_STATUS_NAMES[status]}.`,
      status === 'paused' ? 'Go on with "waymark run resume".' : activity,
    ]
      .join(' ')
      .trim(),
    ...(cause ? [describeFailure(cause)] : []),
    `Bill: ${describeBill(tally)}`,
  ];
}

export function describeEnd(run: RunState): string {
  const { tally, status, cause } = run;
  if (status === 'undone')
    return `Undone: what it filed from ${plural(tally.ingested, 'conversation')} was taken back. Bill: ${describeBill(tally)}.`;
  const others = (['failed', 'skipped'] as const).flatMap((kind) =>
    tally[kind] > 0 ? `, ${tally[kind]} ${kind}` : [],
  );
  return joinLines(
    `${RUN_STATUS_NAMES[status]}${status === 'done' ? '' : ` at ${describePosition(run)}`}: ${plural(tally.ingested, 'conversation')} ingested${others.join('')}, ${tally.owed} still owed.`,
    `Notes: ${describeFootprint(tally) || 'none'}. Bill: ${describeBill(tally)}.`,
    (status === 'budget' || status === 'stopped') && cause && describeFailure(cause),
    (status === 'interrupted' || (status === 'stopped' && !cause)) &&
      tally.owed > 0 &&
      '"waymark run resume" goes on with what is left.',
  );
}

export function describeRun(run: RunState): string {
  return joinLines(
    `Run ${run.id} for ${run.project.name}, with ${run.distiller}`,
    run.active
      ? describeProgress(run).join('\n')
      : joinLines(describeEnd(run), run.status === 'failed' && run.cause && describeFailure(run.cause)),
    run.status !== 'undone' &&
      run.log.length > 0 &&
      `Latest:\n${indent(run.log.slice(0, 5).map(describeLogEntry).join('\n'))}`,
  );
}
