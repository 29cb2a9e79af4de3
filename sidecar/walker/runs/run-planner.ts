import { dirname, join } from 'node:path';
import { coverageOf } from '../../conversations/history-scanner';
import type { StoreAddress } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import { withScratchMemory } from '../../memory/scratch-memory';
import type { GivenBudget, RunOptions, RunPlan } from '../../protocol/runs';
import { zeroBillFor } from '../distil-request';
import { budgetIn, givenBudget, offeredBudget, rememberedBudget, requireUsableBudget } from './budget';
import { candidatesFromPaths, estimateRun, queuedCandidates, storedCandidates, type RunScope } from './candidates';
import { type RunRecord } from './run-records';
import { scopeOf } from './run-scope';
import type { Runs, RunsDependencies, WalkDestination } from './runs';

/** A run that is about to begin, or to go on. */
export interface PreparedRun {
  record: RunRecord;
  scope: RunScope;
  queue: string[];
}

/** Works out what a run would cover and cost, and starts nothing. */
export class RunPlanner {
  constructor(
    private readonly deps: RunsDependencies,
    private readonly runs: Pick<Runs, 'ended' | 'busy' | 'stateIn'>,
  ) {}

  async plan(destination: WalkDestination, given: RunOptions): Promise<RunPlan> {
    const { seats, tailer, settings } = this.deps;
    const distiller = await seats.named(seats.requireSeated());
    const zero = zeroBillFor(distiller);
    requireUsableBudget(given, distiller.name, zero);
    return this.withPlanningStore(destination.address, async (memory) => {
      const scope = this.newScope(memory, given, distiller.name);
      const scan = given.paths ? undefined : await tailer.refresh(memory);
      const { candidates, warnings } = scan
        ? { ...scan, candidates: storedCandidates(scope) }
        : await candidatesFromPaths(scope);
      const taken = candidates.slice(0, given.limit);
      const last = this.runs.stateIn(memory);
      return {
        distiller: distiller.name,
        conversations: taken.length,
        owed: candidates.length,
        estimate: await estimateRun(memory, distiller, taken),
        ...offeredBudget(givenBudget(given) ?? rememberedBudget(settings, memory.id, zero), distiller.name, zero),
        history: scan && coverageOf(memory.catalogue, scan, memory.ledger.owed().size),
        warnings,
        interrupted: last?.status === 'interrupted' && last.left > 0 ? last : undefined,
      };
    });
  }

  /** Prices what a store's last run has left, for the distiller that is seated now. */
  async planRest(destination: WalkDestination, given: GivenBudget): Promise<RunPlan> {
    const { seats, tailer } = this.deps;
    return this.withPlanningStore(destination.address, async (memory) => {
      const { record, scope, queue } = this.restOfLastRun(memory);
      const distiller = await seats.named(seats.requireSeated());
      const zero = zeroBillFor(distiller);
      requireUsableBudget(given, distiller.name, zero);
      const scan = record.options.paths ? undefined : await tailer.refresh(memory);
      return {
        distiller: distiller.name,
        conversations: queue.length,
        owed: queue.length,
        estimate: await estimateRun(memory, distiller, queuedCandidates(scope, queue)),
        ...offeredBudget(givenBudget(given) ?? budgetIn(record.options), distiller.name, zero),
        history: scan && coverageOf(memory.catalogue, scan, memory.ledger.owed().size),
        warnings: scan?.warnings ?? [],
        continues: this.runs.ended.stateOf(record, memory),
      };
    });
  }

  /** Prices a redo of what the built-in extractor filed, if a model is seated and this is the project's first offer. */
  async offerRedo(destination: WalkDestination): Promise<RunPlan | null> {
    const { machine, memories, seats } = this.deps;
    const { address } = destination;
    const offered = machine.count('SELECT 1 FROM redo_offers WHERE project = ?', [address.id]) > 0;
    if (offered || this.runs.busy || (seats.seated() ?? 'builtin') === 'builtin') return null;
    if ((await memories.use(address, ({ ledger }) => ledger.walkedOnlyBy('builtin').size)) === 0) return null;
    const plan = await this.plan(destination, { redo: true, onlyBuiltin: true });
    machine.run('INSERT OR IGNORE INTO redo_offers VALUES (?)', [address.id]);
    return plan.owed > 0 ? plan : null;
  }

  /** What a new run with these options covers. */
  newScope(memory: Memory, given: RunOptions, distiller: string): RunScope {
    const redoSince = given.redo ? this.runs.ended.redoStart(memory, given, distiller) : undefined;
    return scopeOf(this.deps.settings, memory, given, redoSince);
  }

  /** What the last run has left, in the order and with the pause that are remembered now. */
  restOfLastRun(memory: Memory): PreparedRun {
    const { record, queue } = this.runs.ended.requireUnfinished(memory);
    const options = { ...record.options, order: undefined, pauseSeconds: undefined };
    const scope = scopeOf(this.deps.settings, memory, options, record.redoSince);
    return { record, scope, queue: scope.options.order === record.options.order ? queue : queue.reverse() };
  }

  /**
   * Opens the store for planning. A scratch store replaces a store file that does not exist yet, so that planning
   * creates none.
   */
  private withPlanningStore<T>(address: StoreAddress, work: (memory: Memory) => Promise<T>): Promise<T> {
    const { memories, machine } = this.deps;
    return address.portable && !memories.exists(address)
      ? withScratchMemory(join(dirname(machine.file), 'scratch'), work)
      : memories.use(address, work);
  }
}
