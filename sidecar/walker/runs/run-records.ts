import type { WalkEffects } from '../../conversations/ledger';
import type { StoreAddress } from '../../memory/memories';
import type { Bill } from '../../protocol/bill';
import type { Failure } from '../../protocol/errors';
import type { RunBudget, RunLogEntry, RunOptions, RunState } from '../../protocol/runs';
import type { Tally } from '../../protocol/walks';
import type { Store } from '../../store/store';

const ACTIVE: RunState['status'][] = ['running', 'pausing', 'paused', 'stopping'];

/**
 * One conversation's outcome. It holds only keys and ids, so that no note or conversation text reaches the machine's
 * store.
 */
export interface LogRecord {
  conversation: string;
  outcome: RunLogEntry['outcome'];
  effects: WalkEffects;
  bill: Bill;
  failure?: Failure;
}

/** A run as stored, which survives a crash. Continuing it changes the same record. Its bill is in the spend table. */
export interface RunRecord extends Pick<
  RunState,
  'id' | 'project' | 'distiller' | 'status' | 'cause' | 'position' | 'total' | 'concluded'
> {
  address: StoreAddress;
  options: RunOptions & RunBudget;
  earlierDistillers?: string[];
  priced: boolean;
  /** For a redo: marks from before this time do not count. */
  redoSince?: string;
  counts: Omit<Tally, keyof Bill>;
  log: LogRecord[];
  /** The conversations that failed, in this run or those before it, for a cause that may lie with them. */
  suspects?: string[];
  /** Its last failure was recorded as the model's fault, so it is no cause once that fault is gone. */
  modelAtFault?: boolean;
  /** The user chose not to continue it. */
  dismissed?: boolean;
}

export function isActive({ status }: RunRecord): boolean {
  return ACTIVE.includes(status);
}

/** How many conversations its `limit` kept out of the run. */
export function beyondLimit({ options, total, counts }: RunRecord): number {
  return options.limit === undefined ? 0 : Math.max(0, counts.owed - (total - counts.ingested));
}

/** A budget that stopped the run is no longer its cause once it has been changed. */
export function setBudget(record: RunRecord, budget: RunBudget): void {
  const { budgetUsd, budgetRequests } = record.options;
  const changed = budget.budgetUsd !== budgetUsd || budget.budgetRequests !== budgetRequests;
  if (changed && record.cause?.code === 'budget-reached') record.cause = undefined;
  record.options = { ...record.options, ...budget };
}

export function saveRun(machine: Store, record: RunRecord): void {
  machine.run('INSERT OR REPLACE INTO runs VALUES (?, ?, ?)', [record.id, record.address.id, JSON.stringify(record)]);
}

/** A store's runs, newest first. */
export function runsOf(machine: Store, memoryId: string, limit = -1): RunRecord[] {
  const rows = machine.all<{ record: string }>('SELECT record FROM runs WHERE project = ? ORDER BY id DESC LIMIT ?', [
    memoryId,
    limit,
  ]);
  return rows.map(({ record }) => JSON.parse(record) as RunRecord);
}

/** Called at start-up. A run that is still recorded as active died with the previous sidecar. */
export function markInterrupted(machine: Store): void {
  const cutOff = machine.all<{ record: string }>(
    `SELECT record FROM runs WHERE record ->> 'status' IN (SELECT value FROM json_each(?))`,
    [JSON.stringify(ACTIVE)],
  );
  for (const { record } of cutOff) saveRun(machine, { ...(JSON.parse(record) as RunRecord), status: 'interrupted' });
}
