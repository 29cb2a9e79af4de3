import type { Memory } from '../../memory/memory';
import { isModelFault } from '../../protocol/model-faults';
import type { Models } from '../../models/models';
import { undoVersionsOfRun } from '../../notes/withdraw-versions';
import type { Switches } from '../../projects/switches';
import { WaymarkError, type Failure } from '../../protocol/errors';
import type { RunBudget, RunOptions, RunState } from '../../protocol/runs';
import type { Store } from '../../store/store';
import { isAhead } from '../../system/clock';
import type { DistillerSeats } from '../distiller-seats';
import { budgetUsedUp } from './budget';
import { queueLeftBy, saveQueue } from './run-queue';
import { beyondLimit, isActive, runsOf, saveRun, setBudget, type RunRecord } from './run-records';
import { toRunState } from './run-state';

export interface EndedRunsDependencies {
  machine: Store;
  models: Models;
  seats: DistillerSeats;
  switches: Switches;
}

/** Shows, dismisses and undoes the runs that have ended. */
export class EndedRuns {
  constructor(private readonly deps: EndedRunsDependencies) {}

  last(memory: Memory): RunRecord | undefined {
    return runsOf(this.deps.machine, memory.id, 1)[0];
  }

  stateOf(record: RunRecord, memory: Memory): RunState {
    const { machine, models } = this.deps;
    const left = queueLeftBy(machine, record, memory).length;
    const bill = models.billOfRun(record.id);
    const causes = left > 0 ? [record.cause, budgetUsedUp(record.options, bill)] : [];
    const cause = causes.find((one) => one && this.stillHolds(one, record));
    const countUnpricedCalls = () => models.unpricedCallsOfRun(record.id);
    return toRunState(record, memory, { bill, countUnpricedCalls, left, cause, off: this.isOff(record) });
  }

  /** False once the user has put right what paused or ended a run. */
  stillHolds({ code }: Failure, record: RunRecord): boolean {
    const seated = this.deps.seats.seated() === record.distiller;
    if (code === 'memory-off') return this.isOff(record);
    if (code === 'no-seat') return !seated;
    if (isModelFault(code) && record.modelAtFault && !this.deps.models.faults.of(record.distiller)) return false;
    return seated;
  }

  /** The store's last run and the conversations that it has left, if there are any. */
  unfinished(memory: Memory): { record: RunRecord; queue: string[] } | undefined {
    const record = this.last(memory);
    const queue = record && !isActive(record) ? queueLeftBy(this.deps.machine, record, memory) : [];
    return record && queue.length > 0 ? { record, queue } : undefined;
  }

  requireUnfinished(memory: Memory): { record: RunRecord; queue: string[] } {
    const found = this.unfinished(memory);
    if (!found) throw new WaymarkError('no-run', 'No run was left unfinished here.', { action: 'ingest' });
    return found;
  }

  /**
   * When a redo began. One that is asked for again, on the same distiller, goes on where it stopped, so that nothing it
   * finished is paid for again.
   */
  redoStart(memory: Memory, { paths, onlyBuiltin }: RunOptions, distiller: string): string {
    const { machine } = this.deps;
    const last = runsOf(machine, memory.id).find(
      ({ redoSince, options }) =>
        redoSince && options.paths?.join() === paths?.join() && !options.onlyBuiltin === !onlyBuiltin,
    );
    const now = new Date().toISOString();
    if (last?.distiller !== distiller || last.status === 'undone' || last.dismissed || isAhead(last.redoSince))
      return now;
    return queueLeftBy(machine, last, memory).length + beyondLimit(last) > 0 ? (last.redoSince ?? now) : now;
  }

  /** Changes the budget that an unfinished run will be continued with. */
  setBudget(memory: Memory, budget: RunBudget): void {
    const { record } = this.unfinished(memory) ?? {};
    if (!record) return;
    setBudget(record, budget);
    saveRun(this.deps.machine, record);
  }

  dismiss(memory: Memory): RunState {
    const { record } = this.requireUnfinished(memory);
    this.close({ ...record, dismissed: true });
    return this.stateOf(record, memory);
  }

  /** With no id, it undoes the last run that filed anything. A redo that was asked for several times is undone whole. */
  undo(memory: Memory, id?: string): { run: RunState; notes: number } {
    const runs = runsOf(this.deps.machine, memory.id);
    const record = runs.find((run) => (id === undefined ? memory.ledger.hasWalksOf(run.id) : run.id === id));
    if (!record) throw new WaymarkError('no-run', `This project has no run ${id ?? 'that filed anything'} to undo.`);
    const parts =
      id === undefined && record.redoSince ? runs.filter((run) => run.redoSince === record.redoSince) : [record];
    if (parts.some(isActive))
      throw new WaymarkError('run-busy', 'That run is under way. It has to end first.', { action: 'stop-run' });
    const notes = memory.store.transact(() => {
      const touched = parts.flatMap((part) => undoVersionsOfRun(memory.store, part.id));
      for (const part of parts) memory.ledger.unmarkRun(part.id);
      return new Set(touched).size;
    });
    for (const part of parts) this.close({ ...part, status: 'undone' });
    return { run: this.stateOf({ ...record, status: 'undone' }, memory), notes };
  }

  private isOff({ address }: RunRecord): boolean {
    return !address.portable && this.deps.switches.onSince(address.id) === undefined;
  }

  /** Saves a run with nothing left to continue. */
  private close(record: RunRecord): void {
    const { machine } = this.deps;
    machine.transact(() => {
      saveRun(machine, record);
      saveQueue(machine, record.id, []);
    });
  }
}
