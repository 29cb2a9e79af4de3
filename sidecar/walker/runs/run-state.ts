/** Computes the one state of a run. The terminal, the pill and the panel show it, and decide nothing themselves. */
import type { Memory } from '../../memory/memory';
import type { Bill } from '../../protocol/bill';
import type { Failure } from '../../protocol/errors';
import type { RunControl, RunState } from '../../protocol/runs';
import { describePosition, formatCount, plural } from '../../wording/format';
import { footprintOf, conversationLabel } from '../footprint';
import { budgetIn, budgetLeft } from './budget';
import { beyondLimit, isActive, type RunRecord } from './run-records';

const STATUS_TITLES: Record<RunState['status'], string> = {
  running: 'Running',
  pausing: 'Pausing after this one',
  paused: 'Paused',
  stopping: 'Stopping after this one',
  done: 'Done',
  stopped: 'Stopped',
  budget: 'Stopped at the budget',
  failed: 'Gave up',
  interrupted: 'Interrupted',
  undone: 'Undone',
};

/** What is true of a run now, and is not in its record. */
export interface RunFacts extends Pick<RunState, 'left' | 'cause' | 'current'> {
  bill: Bill;
  countUnpricedCalls: () => number;
  leftMs?: number;
  /** Set for an ended run in a project whose memory is off. */
  off?: boolean;
}

let revision = 0;

export function toRunState(record: RunRecord, memory: Memory, facts: RunFacts): RunState {
  const { id, project, distiller, earlierDistillers = [], status, position, total, concluded, options } = record;
  const { bill, left, cause, current, leftMs = null } = facts;
  const active = isActive(record);
  const budget = budgetIn(options);
  return {
    id,
    revision: ++revision,
    project,
    kind: options.missed ? 'missed' : record.redoSince ? 'redo' : 'ingest',
    distiller,
    earlierDistillers,
    status,
    active,
    outcome: outcomeOf(record),
    title: titleOf(record),
    controls: active ? activeControls(record, facts) : endedControls(record, memory, facts),
    cause,
    problem: active ? undefined : problemOf(record, facts),
    position,
    total,
    left,
    concluded,
    current,
    tally: {
      ...record.counts,
      ...bill,
      owed: active ? record.counts.owed : owedAfter(record, memory, left),
      usd: bill.usd ?? (record.priced ? 0 : null),
    },
    unpricedCalls:
      earlierDistillers.length > 0 && (bill.usd !== null || record.priced) ? facts.countUnpricedCalls() : 0,
    budget,
    budgetLeft: budgetLeft(budget, bill),
    leftMs,
    log: record.log.map(({ conversation, effects, ...entry }) => ({
      ...entry,
      conversation: conversationLabel(memory, conversation),
      footprint: footprintOf(memory, effects),
    })),
  };
}

function outcomeOf(record: RunRecord): RunState['outcome'] {
  const { status, counts } = record;
  if (isActive(record)) return null;
  if (status === 'undone') return 'undone';
  if (status === 'failed' || counts.failed > 0) return 'failures';
  return status === 'done' && counts.skipped === 0 ? 'complete' : 'partial';
}

function titleOf({ status, counts: { failed, skipped } }: RunRecord): string {
  if (status === 'done' && failed > 0) return `Ended with ${plural(failed, 'failure')}`;
  if (status === 'done' && skipped > 0) return `Ended with ${formatCount(skipped)} skipped`;
  return STATUS_TITLES[status];
}

function activeControls({ status }: RunRecord, { current }: RunFacts): RunControl[] {
  const ofCall: RunControl[] = current ? ['restart', 'skip'] : [];
  if (status === 'stopping') return ofCall;
  return [status === 'running' ? 'pause' : 'resume', ...ofCall, 'stop'];
}

function endedControls({ id }: RunRecord, { ledger }: Memory, { left, off }: RunFacts): RunControl[] {
  const ofRest: RunControl[] = left === 0 ? [] : off ? ['dismiss'] : ['continue', 'dismiss'];
  return ledger.hasWalksOf(id) ? [...ofRest, 'undo'] : ofRest;
}

/** It leaves the cause to `cause`, which goes away once it is put right. */
function problemOf(record: RunRecord, { left, off }: RunFacts): Failure | undefined {
  if (left === 0 || off || outcomeOf(record) !== 'failures') return undefined;
  const { status, counts } = record;
  const what =
    status === 'failed' ? `gave up at ${describePosition(record)}` : `had ${plural(counts.failed, 'failure')}`;
  const message = `The last run ${what}, and has ${plural(left, 'conversation')} left.`;
  return { code: 'run-failed', message, fix: { action: 'continue-run' } };
}

/** How many conversations a new run with the same selection and no limit would take. */
function owedAfter(record: RunRecord, { ledger }: Memory, left: number): number {
  const { status, options, redoSince } = record;
  const takesAllOwed = !redoSince && !options.missed && !options.paths;
  return takesAllOwed || status === 'undone' ? ledger.owed().size : left + beyondLimit(record);
}
