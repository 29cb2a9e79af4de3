import type { WalkEffects } from '../../conversations/ledger';
import type { StoreAddress } from '../../memory/memories';
import type { Bill } from '../../protocol/bill';
import type { Failure } from '../../protocol/errors';
import type { RunLogEntry, RunOptions, RunState } from '../../protocol/runs';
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

/** A run as stored, which survives a crash. Its bill is in the spend table. */
export interface RunRecord extends Pick<
  RunState,
  'id' | 'project' | 'distiller' | 'status' | 'cause' | 'position' | 'total' | 'concluded'
> {
  address: StoreAddress;
  options: RunOptions;
  priced: boolean;
  /** For a redo: marks from before this time do not count. */
  redoSince?: string;
  counts: Omit<Tally, keyof Bill>;
  log: LogRecord[];
}

export function isActive({ status }: RunRecord): boolean {
  return ACTIVE.includes(status);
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
