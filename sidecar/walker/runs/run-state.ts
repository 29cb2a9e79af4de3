import type { Memory } from '../../memory/memory';
import type { Bill } from '../../protocol/bill';
import type { RunState } from '../../protocol/runs';
import { footprintOf, conversationLabel } from '../footprint';
import { isActive, type RunRecord } from './run-records';

let revision = 0;

/** A run as clients see it, with titles and names in place of the record's keys and ids. */
export function toRunState(record: RunRecord, memory: Memory, bill: Bill): RunState {
  const { id, project, distiller, status, cause, position, total, concluded, counts } = record;
  return {
    id,
    revision: ++revision,
    project,
    distiller,
    status,
    active: isActive(record),
    cause,
    position,
    total,
    concluded,
    tally: { ...counts, ...bill, usd: bill.usd ?? (record.priced ? 0 : null) },
    leftMs: null,
    log: record.log.map(({ conversation, effects, ...entry }) => ({
      ...entry,
      conversation: conversationLabel(memory, conversation),
      footprint: footprintOf(memory, effects),
    })),
  };
}

/**
 * Updates a failed run's owed count, since live walks may have filed what it left. Once nothing is owed, its cause is
 * dropped.
 */
export function withCurrentOwedCount(record: RunRecord, { ledger }: Memory): RunRecord {
  if (record.status !== 'failed' || record.redoSince || record.options.missed) return record;
  const owed = Math.min(record.counts.owed, ledger.owed().size);
  return { ...record, counts: { ...record.counts, owed }, cause: owed > 0 ? record.cause : undefined };
}
