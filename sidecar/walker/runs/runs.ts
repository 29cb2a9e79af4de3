import { dirname, join } from 'node:path';
import { coverageOf } from '../../conversations/histories';
import type { Privacy } from '../../conversations/privacy';
import type { Address, Memories } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import type { Models } from '../../models/models';
import { undoVersionsOfRun } from '../../notes/filing';
import type { Guards, Permission } from '../../projects/guards';
import type { Settings } from '../../projects/settings';
import { WaymarkError } from '../../protocol/errors';
import type { Params, Publish } from '../../protocol/methods';
import type { RunOptions, RunPlan, RunState } from '../../protocol/runs';
import type { Store } from '../../store/store';
import { newId } from '../../system/ids';
import { openingBill } from '../request';
import type { Seats } from '../seats';
import type { Tailer } from '../tailer';
import { withScratchMemory } from '../../memory/scratch-memory';
import { remainderOf, requireUsableBudget } from './budget';
import { copyGiven, estimateRun, givenCandidates, storedCandidates, type Reach } from './queue';
import { isActive, markInterrupted, runsOf, saveRun, type RunRecord } from './records';
import { Run } from './run';
import { asItStands, stateOf } from './state';

const PUSH_GAP_MS = 50;
const TICK_MS = 1000;

export interface RunsParts {
  machine: Store;
  memories: Memories;
  settings: Settings;
  models: Models;
  seats: Seats;
  tailer: Tailer;
  guards: Guards;
  privacy: Privacy;
  publish: Publish;
  /** Whether any window or command is connected. */
  watched: () => boolean;
}

/** The store that a run files into, and the project that it is shown and billed as. */
export interface Subject {
  address: Address;
  project: RunState['project'];
  /** Throws once memory has been turned off there. */
  permission: Permission;
}

/** The machine's runs: one at a time across all projects. */
export class Runs {
  private current?: { run?: Run; interrupted?: boolean; ended: Promise<void> };
  private pushing?: NodeJS.Timeout;

  constructor(private readonly parts: RunsParts) {
    markInterrupted(parts.machine);
  }

  get busy(): boolean {
    return this.current !== undefined;
  }

  async plan(subject: Subject, given: RunOptions): Promise<RunPlan> {
    const { seats, tailer } = this.parts;
    const distiller = await seats.named(seats.requireSeated());
    requireUsableBudget(given, distiller.name, openingBill(distiller).usd !== null);
    return this.look(subject.address, async (memory) => {
      const reach = this.reachOf(memory, given);
      const scan = given.paths ? undefined : await tailer.refresh(memory);
      const { candidates, warnings } = scan
        ? { ...scan, candidates: storedCandidates(reach) }
        : await givenCandidates(reach);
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

  /** Answers once the run has begun. */
  start(subject: Subject, given: RunOptions, interactive: boolean): Promise<RunState> {
    const seat = this.parts.seats.requireSeated();
    if (this.current) {
      const whose = this.current.run ? ` for ${this.current.run.record.project.name}` : '';
      throw new WaymarkError(
        'run-busy',
        `A run is already under way${whose}. See "waymark run status", or end it with "waymark run stop".`,
      );
    }
    return new Promise((resolve, reject) => {
      const ended = this.parts.memories
        .use(subject.address, async (memory) => {
          const run = await this.prepare(subject, this.reachOf(memory, given), seat, interactive);
          if (this.current) this.current.run = run;
          resolve(run.state());
          if (!this.parts.watched() || this.current?.interrupted) run.end('interrupted');
          return this.see(run, subject, seat);
        })
        .finally(() => (this.current = undefined))
        .then((state) => this.parts.publish('run/changed', state), reject);
      this.current = { ended };
    });
  }

  /** Takes up a store's last run where it stopped, on the same distiller. */
  continue(subject: Subject, interactive: boolean): Promise<RunState> {
    const [last] = runsOf(this.parts.machine, subject.address.id, 1);
    if (!last || last.status === 'done' || last.status === 'undone') {
      throw new WaymarkError('no-run', 'No run was left unfinished here. Start one with "waymark ingest".');
    }
    const options = remainderOf(last.options, this.parts.models.billOfRun(last.id), last.counts.ingested);
    this.parts.seats.requireStillSeated(last.distiller);
    return this.start(subject, options, interactive);
  }

  control(action: Params<'run/control'>['action']): RunState {
    const run = this.current?.run;
    if (!run) throw new WaymarkError('no-run', 'No run is under way. Start one with "waymark ingest".');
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
    const [last] = memory ? runsOf(this.parts.machine, memory.id, 1) : [];
    return memory && last && stateOf(asItStands(last, memory), memory, this.parts.models.billOfRun(last.id));
  }

  undo(memory: Memory, id?: string): { run: RunState; notes: number } {
    const { machine, models } = this.parts;
    const filedAny = (run: RunRecord) => memory.ledger.hasWalksOf(run.id);
    const record = runsOf(machine, memory.id).find((run) => (id === undefined ? filedAny(run) : run.id === id));
    if (!record) throw new WaymarkError('no-run', `This project has no run ${id ?? 'that filed anything'} to undo.`);
    if (isActive(record))
      throw new WaymarkError('run-busy', 'That run is under way. End it first with "waymark run stop".');
    const notes = memory.store.transact(() => {
      const touched = undoVersionsOfRun(memory.store, record.id);
      memory.ledger.unmarkRun(record.id);
      return touched;
    });
    record.status = 'undone';
    record.counts.owed = memory.ledger.owed().size;
    saveRun(machine, record);
    return { run: stateOf(record, memory, models.billOfRun(record.id)), notes };
  }

  /** An empty store stands in for a store file that does not exist yet, so that planning creates none. */
  private look<T>(address: Address, work: (memory: Memory) => Promise<T>): Promise<T> {
    const { memories, machine } = this.parts;
    return address.portable && !memories.exists(address)
      ? withScratchMemory(join(dirname(machine.file), 'scratch'), work)
      : memories.use(address, work);
  }

  /** Sees a run to its end, which comes early if memory is turned off or its distiller loses the seat. */
  private async see(run: Run, { permission }: Subject, seat: string): Promise<RunState> {
    const { guards, seats } = this.parts;
    const unwatch = [
      guards.watch(permission, (cause) => run.end('stopped', { cause, atOnce: true })),
      guards.watch(
        () => seats.requireStillSeated(seat),
        (cause) => run.end('stopped', { cause }),
      ),
    ];
    const ticking = setInterval(() => this.push(), TICK_MS);
    await run.work();
    clearInterval(ticking);
    for (const stop of unwatch) stop();
    return run.state();
  }

  private reachOf(memory: Memory, given: RunOptions): Reach {
    const { settings, machine, seats } = this.parts;
    const options = {
      ...given,
      order: given.order ?? settings.get('ingest.order'),
      pauseSeconds: given.pauseSeconds ?? settings.get('ingest.pauseSeconds'),
    };
    // A redo that was cut short goes on from where it stopped, so that nothing it finished is paid for again.
    const sameRedo = (run: RunRecord) => run.redoSince && run.options.paths?.join() === given.paths?.join();
    const last = given.redo ? runsOf(machine, memory.id).find(sameRedo) : undefined;
    const unfinished = last?.distiller === seats.seated() && last?.status !== 'undone' && (last?.counts.owed ?? 0) > 0;
    const redoSince = given.redo ? (unfinished ? last?.redoSince : new Date().toISOString()) : undefined;
    return { memory, options, redoSince, tools: settings.get('walk.tools', memory.id) };
  }

  private async prepare({ address, project }: Subject, reach: Reach, seat: string, interactive: boolean): Promise<Run> {
    const { machine, seats, settings, tailer, guards, privacy } = this.parts;
    const { options, redoSince } = reach;
    const priced = openingBill(await seats.named(seat)).usd !== null;
    requireUsableBudget(options, seat, priced);
    const among = options.paths && (await copyGiven(reach));
    if (!among) await tailer.refresh(reach.memory);

    const counts = { ingested: 0, failed: 0, skipped: 0, owed: 0, created: 0, updated: 0, protected: 0 };
    const about = { id: newId(), address, project, distiller: seat, options, priced, redoSince };
    const record: RunRecord = { ...about, status: 'running', position: 0, total: 0, concluded: 0, counts, log: [] };
    const save = () => saveRun(machine, record);
    const run = new Run(record, {
      reach,
      among,
      interactive,
      save,
      distiller: () => seats.named(seat),
      whenPrivate: (key, then) => guards.watch(() => privacy.requireOpen(key), then),
      changed: () => this.push(),
    });
    machine.transact(() => {
      settings.set('ingest.order', options.order);
      settings.set('ingest.pauseSeconds', options.pauseSeconds);
      save();
    });
    return run;
  }

  /** Tells every client, with changes that come close together sent as one. */
  private push(): void {
    this.pushing ??= setTimeout(() => {
      this.pushing = undefined;
      const state = this.current?.run?.state();
      if (state?.active) this.parts.publish('run/changed', state);
    }, PUSH_GAP_MS);
  }
}
