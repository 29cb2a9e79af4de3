import type { Privacy } from '../../conversations/privacy';
import type { StoreAddress, Memories } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import type { PermissionGuards, Permission } from '../../projects/permission-guards';
import type { Settings } from '../../projects/settings';
import type { Bill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { Params, Publish } from '../../protocol/methods';
import type { GivenBudget, RunLaunch, RunOptions, RunState } from '../../protocol/runs';
import { newId } from '../../system/ids';
import { zeroBillFor } from '../distil-request';
import type { Distiller } from '../distiller';
import type { Tailer } from '../tailer';
import { budgetIn, givenBudget, rememberBudget, rememberedBudget, requireUsableBudget } from './budget';
import { copyGivenPaths, owedInOrder } from './candidates';
import { EndedRuns, type EndedRunsDependencies } from './ended-runs';
import { Run } from './run';
import { RunPlanner, type PreparedRun } from './run-planner';
import { saveQueue } from './run-queue';
import { isActive, markInterrupted, saveRun, setBudget, type RunRecord } from './run-records';

const PUBLISH_GAP_MS = 50;
const TICK_MS = 1000;

export interface RunsDependencies extends EndedRunsDependencies {
  memories: Memories;
  settings: Settings;
  tailer: Tailer;
  guards: PermissionGuards;
  privacy: Privacy;
  publish: Publish;
  /** Whether any window or command is connected. */
  watched: () => boolean;
}

/** The store that a walk or a run saves notes in, and the project that it is shown and billed as. */
export interface WalkDestination {
  address: StoreAddress;
  project: RunState['project'];
  /** Throws once memory has been turned off there. */
  permission: Permission;
}

/** The machine's runs: one at a time across all projects. */
export class Runs {
  readonly ended: EndedRuns;
  readonly planner: RunPlanner;
  private current?: { run?: Run; interrupted?: boolean; ended: Promise<void> };
  private publishTimer?: NodeJS.Timeout;

  constructor(private readonly deps: RunsDependencies) {
    markInterrupted(deps.machine);
    this.ended = new EndedRuns(deps);
    this.planner = new RunPlanner(deps, this);
  }

  get busy(): boolean {
    return this.current !== undefined;
  }

  /** Resolves once the run has begun. */
  start(destination: WalkDestination, given: RunOptions, launch: RunLaunch): Promise<RunState> {
    return this.launch(destination, launch, async (memory, { name }, zero) => {
      const { settings, tailer } = this.deps;
      const budget = givenBudget(given) ?? rememberedBudget(settings, memory.id, zero);
      requireUsableBudget(budget, name, zero);
      const scope = this.planner.newScope(memory, given, name);
      const onlyKeys = given.paths && (await copyGivenPaths(scope));
      if (!onlyKeys) await tailer.refresh(memory);
      const owed = owedInOrder(scope, onlyKeys).map(({ key }) => key);
      const queue = owed.slice(0, given.limit);
      const suspects = new Set(this.ended.last(memory)?.suspects);
      const record: RunRecord = {
        id: newId(),
        address: destination.address,
        project: destination.project,
        distiller: name,
        options: { ...scope.options, ...budgetIn(budget) },
        priced: zero.usd !== null,
        redoSince: scope.redoSince,
        status: 'running',
        position: 0,
        total: queue.length,
        concluded: 0,
        counts: { ingested: 0, failed: 0, skipped: 0, owed: owed.length, created: 0, updated: 0, protected: 0 },
        log: [],
        suspects: owed.filter((key) => suspects.has(key)),
      };
      return { record, scope, queue };
    });
  }

  /** Goes on with a store's last run, on the distiller that is seated now. It keeps its id, counts, bill and budget. */
  continue(destination: WalkDestination, given: GivenBudget, launch: RunLaunch): Promise<RunState> {
    return this.launch(destination, launch, async (memory, { name }, zero) => {
      const { record: last, scope, queue } = this.planner.restOfLastRun(memory);
      const budget = givenBudget(given) ?? budgetIn(last.options);
      requireUsableBudget(budget, name, zero);
      if (!last.options.paths) await this.deps.tailer.refresh(memory);
      const total = Math.max(last.total, last.counts.ingested + queue.length);
      const record: RunRecord = {
        ...last,
        distiller: name,
        earlierDistillers: [...new Set(last.earlierDistillers).add(last.distiller)].filter((one) => one !== name),
        options: { ...scope.options, ...budgetIn(budget) },
        priced: zero.usd !== null,
        status: 'running',
        cause: undefined,
        total,
        position: total - queue.length,
        // What failed or was skipped is in the queue again.
        counts: { ...last.counts, failed: 0, skipped: 0, owed: this.ended.stateOf(last, memory).tally.owed },
      };
      return { record, scope, queue };
    });
  }

  control({ action, conversation, ...given }: Params<'run/control'>): RunState {
    const run = this.current?.run;
    if (!run) throw new WaymarkError('no-run', 'No run is under way.', { action: 'ingest' });
    const budget = givenBudget(given);
    if (budget) {
      requireUsableBudget(budget, run.record.distiller, run.zeroBill);
      setBudget(run.record, budget);
      saveRun(this.deps.machine, run.record);
    }
    if (action === 'pause' || action === 'resume') run[action]();
    else if (action === 'restart' || action === 'skip') run.drop(action, conversation);
    else run.end('stopped', { atOnce: action === 'abandon' });
    return this.stateOf(run);
  }

  /** Remembers a budget for the project's next runs, and gives it to the one that is unfinished. */
  setBudget(memory: Memory, given: GivenBudget): RunState | undefined {
    const { machine, settings } = this.deps;
    machine.transact(() => {
      rememberBudget(settings, memory.id, given);
      this.ended.setBudget(memory, budgetIn(given));
    });
    return this.stateIn(memory);
  }

  /** Ends any active run as interrupted, and settles when it has ended. */
  async interrupt({ atOnce }: { atOnce?: boolean } = {}): Promise<void> {
    const { current } = this;
    if (!current) return;
    current.interrupted = true;
    current.run?.end('interrupted', { atOnce });
    await current.ended;
  }

  /** The active run, else this store's last. */
  stateIn(memory?: Memory): RunState | undefined {
    if (this.current?.run) return this.stateOf(this.current.run);
    const last = memory && this.ended.last(memory);
    return last && this.ended.stateOf(last, memory);
  }

  private stateOf(run: Run): RunState {
    return isActive(run.record)
      ? run.state((cause) => this.ended.stillHolds(cause, run.record))
      : this.ended.stateOf(run.record, run.memory);
  }

  /** Takes the machine's one place for a run, and resolves once the prepared run has begun. */
  private launch(
    destination: WalkDestination,
    { interactive = false, pricedFor }: RunLaunch,
    prepare: (memory: Memory, distiller: Distiller, zero: Bill) => Promise<PreparedRun>,
  ): Promise<RunState> {
    const { seats, memories, publish, watched } = this.deps;
    const seat = seats.requireSeated();
    if (pricedFor !== undefined && pricedFor !== seat)
      throw new WaymarkError(
        'no-seat',
        `That price was for ${pricedFor}, and ${seat} is seated now. Nothing was started.`,
        { action: 'ingest' },
      );
    if (this.current) {
      const whose = this.current.run ? ` for ${this.current.run.record.project.name}` : '';
      throw new WaymarkError('run-busy', `A run is already under way${whose}.`, { action: 'stop-run' });
    }
    return new Promise((resolve, reject) => {
      const ended = memories
        .use(destination.address, async (memory) => {
          const distiller = await seats.named(seat);
          const zero = zeroBillFor(distiller);
          const run = this.begin(await prepare(memory, distiller, zero), zero, interactive);
          if (this.current) this.current.run = run;
          resolve(this.stateOf(run));
          if (!watched() || this.current?.interrupted) run.end('interrupted');
          return this.supervise(run, destination, seat);
        })
        .finally(() => (this.current = undefined))
        .then((state) => publish('run/changed', state), reject);
      this.current = { ended };
    });
  }

  private begin({ record, scope, queue }: PreparedRun, zeroBill: Bill, interactive: boolean): Run {
    const { machine, models, seats, settings, guards, privacy } = this.deps;
    const save = () => saveRun(machine, record);
    machine.transact(() => {
      settings.set('ingest.order', record.options.order);
      settings.set('ingest.pauseSeconds', record.options.pauseSeconds);
      saveQueue(machine, record.id, queue);
      save();
    });
    return new Run(record, {
      scope,
      queue,
      zeroBill,
      spent: models.billOfRun(record.id),
      interactive,
      save,
      saveLeft: (keys) => saveQueue(machine, record.id, keys),
      distiller: () => seats.named(record.distiller),
      countUnpricedCalls: () => models.unpricedCallsOfRun(record.id),
      hasFault: () => models.faults.of(record.distiller) !== undefined,
      whenPrivate: (key, then) => guards.watch(() => privacy.requireNotPrivate(key), then),
      changed: () => this.publishState(),
    });
  }

  /** Runs to the end, stopping early if memory is turned off or the distiller loses its seat. */
  private async supervise(run: Run, { permission }: WalkDestination, seat: string): Promise<RunState> {
    const { guards, seats } = this.deps;
    const unwatch = [
      guards.watch(permission, (cause) => run.end('stopped', { cause, atOnce: true })),
      guards.watch(
        () => seats.requireStillSeated(seat),
        (cause) => run.end('stopped', { cause }),
      ),
    ];
    const ticking = setInterval(() => this.publishState(), TICK_MS);
    await run.execute();
    clearInterval(ticking);
    for (const stop of unwatch) stop();
    return this.stateOf(run);
  }

  /** Publishes the run's state to every client, throttled. */
  private publishState(): void {
    this.publishTimer ??= setTimeout(() => {
      this.publishTimer = undefined;
      const run = this.current?.run;
      if (run && isActive(run.record)) this.deps.publish('run/changed', this.stateOf(run));
    }, PUBLISH_GAP_MS);
  }
}
