/** The conversations that a run has yet to file. They are stored apart from its record, which is saved far more often. */
import { sep } from 'node:path';
import { conversationsWithMissed } from '../../conversations/rereads';
import type { Memory } from '../../memory/memory';
import type { Store } from '../../store/store';
import { owedInOrder } from './candidates';
import type { RunRecord } from './run-records';

export function saveQueue(machine: Store, run: string, keys: readonly string[]): void {
  machine.run('INSERT OR REPLACE INTO run_queues VALUES (?, ?)', [run, JSON.stringify(keys)]);
}

/**
 * What an ended run has left, in order. A conversation that has since been filed, deleted or made private leaves the
 * queue for good, so a new turn in it does not reopen the run.
 */
export function queueLeftBy(machine: Store, record: RunRecord, memory: Memory): string[] {
  const [row] = machine.all<{ keys: string }>('SELECT keys FROM run_queues WHERE run = ?', [record.id]);
  const stored = row ? (JSON.parse(row.keys) as string[]) : queueFromOptions(record, memory);
  const left = stored.length > 0 ? stillOwed(stored, record, memory) : stored;
  if (!row || left.length < stored.length) saveQueue(machine, record.id, left);
  return left;
}

/** Moves the conversations that have failed before to the end, so that they never keep a run from the others. */
export function withSuspectsLast(keys: readonly string[], suspects: readonly string[] = []): string[] {
  const suspected = new Set(suspects);
  return keys.toSorted((a, b) => Number(suspected.has(a)) - Number(suspected.has(b)));
}

function stillOwed(keys: string[], { options, redoSince }: RunRecord, { store, ledger }: Memory): string[] {
  const owed = options.missed
    ? conversationsWithMissed(store, 'words')
    : redoSince
      ? ledger.owedAmong(keys, redoSince)
      : ledger.owed();
  return keys.filter((key) => owed.has(key));
}

/** Version 0.1.0 stored no queue, so it is worked out from what the run was asked to take. */
function queueFromOptions({ status, options, redoSince, counts }: RunRecord, memory: Memory): string[] {
  if (status === 'done' || status === 'undone') return [];
  const isGiven = (path: string | null) =>
    options.paths?.some((given) => path === given || path?.startsWith(given + sep)) ?? true;
  return owedInOrder({ memory, options, redoSince, tools: [] })
    .filter(({ path }) => isGiven(path))
    .slice(0, options.limit === undefined ? undefined : Math.max(0, options.limit - counts.ingested))
    .map(({ key }) => key);
}
