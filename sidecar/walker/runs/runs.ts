import { dirname, join } from 'node:path';
import { coverageOf } from '../../conversations/history-scanner';
import type { Privacy } from '../../conversations/privacy';
import type { StoreAddress, Memories } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import type { Models } from '../../models/models';
import { undoVersionsOfRun } from '../../notes/withdraw-versions';
import type { PermissionGuards, Permission } from '../../projects/permission-guards';
import type { Settings } from '../../projects/settings';
import { WaymarkError } from '../../protocol/errors';
import type { Params, Publish } from '../../protocol/methods';
import type { RunOptions, RunPlan, RunState } from '../../protocol/runs';
import type { Target } from '../../protocol/method-schema';
import type { Store } from '../../store/store';
import { isAhead } from '../../system/clock';
import { newId } from '../../system/ids';
import { zeroBillFor } from '../distil-request';
import type { DistillerSeats } from '../distiller-seats';
import type { Tailer } from '../tailer';
import { withScratchMemory } from '../../memory/scratch-memory';
import { remainingOptions, requireUsableBudget } from './budget';
import { copyGivenPaths, estimateRun, candidatesFromPaths, storedCandidates, type RunScope } from './candidates';
import { isActive, markInterrupted, runsOf, saveRun, type RunRecord } from './run-records';
import { Run } from './run';
import { withCurrentOwedCount, toRunState } from './run-state';

const PUBLISH_GAP_MS = 50;
const TICK_MS = 1000;

export interface RunsDependencies {
  machine: Store;
  memories: Memories;
  settings: Settings;
  models: Models;
  seats: DistillerSeats;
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

/** A run reads the project's history unless it is given paths, and a store file has no history. */
export function requireRunSource({ db }: Target, paths: RunOptions['paths']): void {
  if (db === undefined || paths) return;
  throw new WaymarkError('bad-usage', 'A store file has no history of its own. Give the paths to ingest into it.');
}

/** The machine's runs: one at a time across all projects. */
export class Runs {
  private current?: { run?: Run; interrupted?: boolean; ended: Promise<void> };
  private publishTimer?: NodeJS.Timeout;

  constructor(private readonly deps: RunsDependencies) {
    markInterrupted(deps.machine);
  }

  get busy(): boolean {
    return this.current !== undefined;
  }

  async plan(destination: WalkDestination, given: RunOptions): Promise<RunPlan> {
    const { seats, tailer } = this.deps;
    const distiller = await seats.named(seats.requireSeated());
    requireUsableBudget(given, distiller.name, zeroBillFor(distiller));
    return this.withPlanningStore(destination.address, async (memory) => {
      const scope = this.scopeOf(memory, given);
      const scan = given.paths ? undefined : await tailer.refresh(memory);
      const { candidates, warnings } = scan
        ? { ...scan, candidates: storedCandidates(scope) }
        : await candidatesFromPaths(scope);
      const taken = candidates.slice(0, given.limit);
      const last = this.stateIn(memory);
      return {
        distiller: distiller.name,
        conversations: taken.length,
        owed: candidates.length,
        estimate: await estimateRun(memory, distiller, taken),
        history: scan && coverageOf(memory.catalogue, scan, memory.ledger.owed().size),
        warnings,
        interrupted: last?.status === 'interrupted' ? last : undefined,
      };
    });
  }

  /** Prices a redo of what the built-in extractor filed, if a model is seated and this is the project's first offer. */
  async offerRedo(destination: WalkDestination): Promise<RunPlan | null> {
    const { machine, memories, seats } = this.deps;
    const { address } = destination;
    const offered = machine.count('SELECT 1 FROM redo_offers WHERE project = ?', [address.id]) > 0;
    if (offered || this.busy || (seats.seated() ?? 'builtin') === 'builtin') return null;
    if ((await memories.use(address, ({ ledger }) => ledger.walkedOnlyBy('builtin').size)) === 0) return null;
    const plan = await this.plan(destination, { redo: true, onlyBuiltin: true });
    machine.run('INSERT OR IGNORE INTO redo_offers VALUES (?)', [address.id]);
    return plan.owed > 0 ? plan : null;
  }

  /** Resolves once the run has begun. */
  start(destination: WalkDestination, given: RunOptions, interactive: boolean): Promise<RunState> {
    const seat = this.deps.seats.requireSeated();
    if (this.current) {
      const whose = this.current.run ? ` for ${this.current.run.record.project.name}` : '';
      throw new WaymarkError('run-busy', `A run is already under way${whose}.`, { action: 'stop-run' });
    }
    return new Promise((resolve, reject) => {
      const ended = this.deps.memories
        .use(destination.address, async (memory) => {
          const run = await this.prepare(destination, this.scopeOf(memory, given), seat, interactive);
          if (this.current) this.current.run = run;
          resolve(run.state());
          if (!this.deps.watched() || this.current?.interrupted) run.end('interrupted');
          return this.supervise(run, destination, seat);
        })
        .finally(() => (this.current = undefined))
        .then((state) => this.deps.publish('run/changed', state), reject);
      this.current = { ended };
    });
  }

  /** Continues a store's last run where it stopped, on the same distiller. */
  continue(destination: WalkDestination, interactive: boolean): Promise<RunState> {
    const [last] = runsOf(this.deps.machine, destination.address.id, 1);
    if (!last || last.status === 'done' || last.status === 'undone') {
      throw new WaymarkError('no-run', 'No run was left unfinished here.', { action: 'ingest' });
    }
    const options = remainingOptions(last.options, this.deps.models.billOfRun(last.id), last.counts.ingested);
    this.deps.seats.requireStillSeated(last.distiller);
    return this.start(destination, options, interactive);
  }

  control(action: Params<'run/control'>['action']): RunState {
    const run = this.current?.run;
    if (!run) throw new WaymarkError('no-run', 'No run is under way.', { action: 'ingest' });
    if (action === 'pause' || action === 'resume') run[action]();
    else if (action === 'restart' || action === 'skip') run.drop(action);
    else run.end('stopped', { atOnce: action === 'abandon' });
    return run.state();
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
    if (this.current?.run) return this.current.run.state();
    const [last] = memory ? runsOf(this.deps.machine, memory.id, 1) : [];
    return (
      memory && last && toRunState(withCurrentOwedCount(last, memory), memory, this.deps.models.billOfRun(last.id))
    );
  }

  undo(memory: Memory, id?: string): { run: RunState; notes: number } {
    const { machine, models } = this.deps;
    const filedAny = (run: RunRecord) => memory.ledger.hasWalksOf(run.id);
    const record = runsOf(machine, memory.id).find((run) => (id === undefined ? filedAny(run) : run.id === id));
    if (!record) throw new WaymarkError('no-run', `This project has no run ${id ?? 'that filed anything'} to undo.`);
    if (isActive(record))
      throw new WaymarkError('run-busy', 'That run is under way. It has to end first.', { action: 'stop-run' });
    const notes = memory.store.transact(() => {
      const touched = undoVersionsOfRun(memory.store, record.id);
      memory.ledger.unmarkRun(record.id);
      return touched;
    });
    record.status = 'undone';
    record.counts.owed = memory.ledger.owed().size;
    saveRun(machine, record);
    return { run: toRunState(record, memory, models.billOfRun(record.id)), notes };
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
    return run.state();
  }

  private scopeOf(memory: Memory, given: RunOptions): RunScope {
    const { settings, machine, seats } = this.deps;
    if (given.missed && (given.paths || given.redo || given.onlyBuiltin))
      throw new WaymarkError(
        'bad-usage',
        'A run of what was missed picks its own turns. Give it no paths and no redo.',
        { action: 'ingest-missed' },
      );
    const options = {
      ...given,
      order: given.order ?? settings.get('ingest.order'),
      pauseSeconds: given.pauseSeconds ?? settings.get('ingest.pauseSeconds'),
    };
    // An unfinished redo continues where it stopped, so that nothing it finished is paid for again.
    const sameRedo = (run: RunRecord) =>
      run.redoSince &&
      run.options.paths?.join() === given.paths?.join() &&
      !run.options.onlyBuiltin === !given.onlyBuiltin;
    const last = given.redo ? runsOf(machine, memory.id).find(sameRedo) : undefined;
    const unfinished = last?.distiller === seats.seated() && last?.status !== 'undone' && (last?.counts.owed ?? 0) > 0;
    const redoSince = given.redo
      ? unfinished && !isAhead(last?.redoSince)
        ? last?.redoSince
        : new Date().toISOString()
      : undefined;
    const missed = given.missed ? 'words' : undefined;
    return { memory, options, redoSince, missed, tools: settings.get('walk.tools', memory.id) };
  }

  private async prepare(
    { address, project }: WalkDestination,
    scope: RunScope,
    seat: string,
    interactive: boolean,
  ): Promise<Run> {
    const { machine, seats, settings, tailer, guards, privacy } = this.deps;
    const { options, redoSince } = scope;
    const zero = zeroBillFor(await seats.named(seat));
    const priced = zero.usd !== null;
    requireUsableBudget(options, seat, zero);
    const onlyKeys = options.paths && (await copyGivenPaths(scope));
    if (!onlyKeys) await tailer.refresh(scope.memory);

    const counts = { ingested: 0, failed: 0, skipped: 0, owed: 0, created: 0, updated: 0, protected: 0 };
    const about = { id: newId(), address, project, distiller: seat, options, priced, redoSince };
    const record: RunRecord = { ...about, status: 'running', position: 0, total: 0, concluded: 0, counts, log: [] };
    const save = () => saveRun(machine, record);
    const run = new Run(record, {
      scope,
      onlyKeys,
      interactive,
      save,
      distiller: () => seats.named(seat),
      whenPrivate: (key, then) => guards.watch(() => privacy.requireNotPrivate(key), then),
      changed: () => this.publishState(),
    });
    machine.transact(() => {
      settings.set('ingest.order', options.order);
      settings.set('ingest.pauseSeconds', options.pauseSeconds);
      save();
    });
    return run;
  }

  /** Publishes the run's state to every client, throttled. */
  private publishState(): void {
    this.publishTimer ??= setTimeout(() => {
      this.publishTimer = undefined;
      const state = this.current?.run?.state();
      if (state?.active) this.deps.publish('run/changed', state);
    }, PUBLISH_GAP_MS);
  }
}
