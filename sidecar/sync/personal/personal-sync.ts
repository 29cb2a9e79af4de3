import type { Memory } from '../../memory/memory';
import { countNotes } from '../../notes/note-storage';
import type { Place } from '../../projects/places';
import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { Target } from '../../protocol/method-schema';
import type { BackupResult, ServerProject } from '../../protocol/sync';
import type { TableChange } from '../../store/changes';
import type { ServerLink } from '../link-file';
import { withSpace, type Space } from '../remote/space';
import { eraseStreams, listStreams, type StreamRow } from '../remote/stream-names';
import { isServerFailure, SyncScheduler } from '../scheduler';
import { countUnsent, savedPosition } from '../stream-position';
import { listServerProjects, LOOKALIKE_NOTICE, requireServerProject } from './server-projects';
import { mayUpload, storeAddress, StoreSync, type SyncParts, type SyncTotals } from './store-sync';
import { StreamMatcher, USER_STORE_ID } from './stream-matcher';
import { CONVERSATION_TABLES, emptyBackupResult } from './upload-backups';

const OFF_NOTICE: Failure = {
  code: 'memory-off',
  message: 'Memory is off for this project, so none of its notes were uploaded.',
  fix: { action: 'turn-on' },
};

const noTotals = (): SyncTotals => ({ sent: 0, received: 0, backedUp: 0, failures: [] });

/** Decides which stores sync with the user's own server, and when. A store's id is its project's, or `user`. */
export class PersonalSync {
  readonly scheduler: SyncScheduler;
  readonly matcher: StreamMatcher;
  /** Failures that affect one store and not the whole server, by store id. */
  readonly storeFailures = new Map<string, Failure>();

  constructor(
    private readonly parts: SyncParts,
    readonly link: ServerLink,
  ) {
    this.matcher = new StreamMatcher(parts.core, parts.uploads, link);
    this.scheduler = new SyncScheduler(parts.core, {
      isNeeded: (failing) => this.hasWork(failing) || parts.uploads.unlisted().length > 0,
      runRound: (signal) => this.runRound(signal),
    });
  }

  onCommit({ id, store }: Memory, changes: readonly TableChange[]): void {
    const { syncSwitches, states } = this.parts;
    const needsSync = ({ table, rows }: TableChange) =>
      table === 'outbox'
        ? rows.length > 0 && syncSwitches.isOn('sync.memory', id)
        : CONVERSATION_TABLES.includes(table) && syncSwitches.isOn('sync.backup', id);
    const awaitsFirstSync = () =>
      syncSwitches.isOn('sync.memory', id) &&
      changes.some(({ table }) => table === 'notes') &&
      !savedPosition(store, this.link.id)?.queuing;
    if (!changes.some(needsSync) && !awaitsFirstSync()) return;
    states.markChanged(id);
    this.scheduler.syncSoon();
  }

  /**
   * Syncs user scope and every project that is on. The target's project fetches even if it is off. If the folder has no
   * project yet and the server has its memory, one is created.
   */
  syncNow(here: Place, target: Target, outer: AbortSignal): Promise<SyncTotals> {
    const { core, syncSwitches } = this.parts;
    return this.inSpace(outer, async (space, rows) => {
      const row = this.matcher.streamAt(space, rows, here);
      const existsOnServer = !here.project && syncSwitches.isOn('sync.memory') && row;
      const own = existsOnServer ? (await core.projects.ensure(target)).project : here.project;
      const others = this.uploadingStores().filter((id) => id !== own && this.needsSync(space, rows, id));
      const totals = await this.syncStores(space, rows, own ? [own, ...others] : others);
      const problem = this.storeFailures.get(own);
      if (problem) throw new WaymarkError(problem.code, problem.message, problem.fix);
      if (!syncSwitches.isOn('sync.memory', own)) return totals;

      const { notes, unsent } = await this.countsOf(own);
      if (unsent > 0 && !mayUpload(core, own)) totals.failures.push(OFF_NOTICE);
      if ((!row || notes === 0) && this.matcher.lookalikes(space, rows, here).length > 0)
        totals.failures.push(LOOKALIKE_NOTICE);
      return totals;
    });
  }

  uploadAll(id: string, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, (space, rows) => this.storeSync(space, rows, id).uploadAll());
  }

  restoreAll(here: Place, target: Target, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, async (space, rows) => {
      const row = this.matcher.streamAt(space, rows, here);
      const id = here.project || (row && (await this.parts.core.projects.ensure(target)).project);
      const result = row && id ? await this.storeSync(space, rows, id).restoreAll(row) : emptyBackupResult(0);
      if (result.total > 0 || this.matcher.lookalikes(space, rows, here).length === 0) return result;
      const { code, message, fix } = LOOKALIKE_NOTICE;
      throw new WaymarkError(code, `This project has no backups. ${message}`, fix);
    });
  }

  serverProjects(here: Place, outer: AbortSignal): Promise<ServerProject[]> {
    return this.inSpace(outer, (space, rows) => listServerProjects(this.matcher, space, rows, here));
  }

  join(here: Place, target: Target, wanted: string, outer: AbortSignal): Promise<SyncTotals> {
    return this.inSpace(outer, async (space, rows) => {
      const row = requireServerProject(this.matcher, space, rows, here, wanted);
      const { project } = await this.parts.core.projects.ensure(target);
      const totals = noTotals();
      await this.storeSync(space, rows, project).join(row, totals);
      this.storeFailures.delete(project);
      return totals;
    });
  }

  separate(here: Place, outer: AbortSignal): Promise<SyncTotals> {
    return this.inSpace(outer, async (space, rows) => {
      if (!here.project || !this.matcher.streamAt(space, rows, here))
        throw new WaymarkError('not-found', 'This project is not on the server, so it is joined to no other.');
      const totals = noTotals();
      await this.storeSync(space, rows, here.project).separate(totals);
      return totals;
    });
  }

  /** Erases a project's uploads. It bypasses the scheduler, so stop that first. */
  async eraseProject(here: Place, signal: AbortSignal): Promise<void> {
    await this.adoptUploads();
    await withSpace(this.link, signal, async (space) => {
      await this.sendErasures(space);
      await eraseStreams(space, this.matcher.allStreamsAt(space, await listStreams(space), here));
    });
    this.parts.uploads.drop(this.link, here.project);
  }

  private uploadingStores(): string[] {
    const { core } = this.parts;
    return [USER_STORE_ID, ...core.projects.list().map(({ id }) => id)].filter((id) => mayUpload(core, id));
  }

  /** Nothing syncs in the background before memory is first turned on. */
  private automaticStores(): string[] {
    return this.parts.core.switches.consent() ? this.uploadingStores() : [];
  }

  private hasWork(failing: boolean): boolean {
    const { syncSwitches, states, uploads } = this.parts;
    const isDue = (id: string) => failing || syncSwitches.isOn('sync.memory', id) || states.get(id)?.changed !== 0;
    return this.automaticStores().some(isDue) || uploads.pendingStores(this.link).length > 0;
  }

  private async runRound(signal: AbortSignal): Promise<void> {
    await this.adoptUploads();
    if (!this.hasWork(this.scheduler.failing)) return;
    await withSpace(this.link, signal, async (space) => {
      const rows = await listStreams(space);
      const due = this.automaticStores().filter((id) => this.needsSync(space, rows, id));
      await this.syncStores(space, rows, due);
    });
  }

  private inSpace<T>(outer: AbortSignal, work: (space: Space, rows: StreamRow[]) => Promise<T>): Promise<T> {
    return this.scheduler.run(async (signal) => {
      await this.adoptUploads();
      return withSpace(this.link, signal, async (space) => work(space, await listStreams(space)));
    }, outer);
  }

  private async adoptUploads(): Promise<void> {
    const { core, uploads } = this.parts;
    for (const id of uploads.unlisted()) {
      const adopt = ([memory]: Memory[]) => uploads.adopt(id, memory, this.link);
      await this.attempt(id, () => core.memories.useExisting([storeAddress(core, id)], adopt));
    }
  }

  private needsSync(space: Space, rows: StreamRow[], id: string): boolean {
    return this.parts.states.needsSync(id, this.matcher.streamOf(space, rows, id));
  }

  /** Syncs some stores, then sends every store's erasures. */
  private async syncStores(space: Space, rows: StreamRow[], ids: string[]): Promise<SyncTotals> {
    const totals = noTotals();
    const failed = new Set<string>();
    for (const id of ids) {
      const failures = await this.attempt(id, () => this.storeSync(space, rows, id).sync(totals));
      if (failures.length > 0) failed.add(id);
      totals.failures.push(...failures);
    }
    totals.failures.push(...(await this.sendErasures(space, failed)));
    return totals;
  }

  /** `failed` are the stores that keep their failure even if this succeeds. */
  private async sendErasures(space: Space, failed = new Set<string>()): Promise<Failure[]> {
    const ids = this.parts.uploads.pendingStores(this.link);
    const rows = ids.length > 0 ? await listStreams(space) : [];
    const failures: Failure[] = [];
    for (const id of ids)
      failures.push(...(await this.attempt(id, () => this.storeSync(space, rows, id).erase(), failed.has(id))));
    return failures;
  }

  /** Returns a failure that is one store's alone, so that the others can go on. The server's failures are thrown. */
  private async attempt(id: string, work: () => Promise<void>, keepFailure = false): Promise<Failure[]> {
    const { core } = this.parts;
    const hadProblem = this.storeFailures.has(id);
    try {
      await work();
      if (!keepFailure) this.storeFailures.delete(id);
      return [];
    } catch (error) {
      const failure = failureOf(error);
      if (isServerFailure(failure) || failure.code === 'cancelled') throw error;
      this.storeFailures.set(id, failure);
      const name = id === USER_STORE_ID ? 'User scope' : core.projects.info(id).name;
      return [{ ...failure, message: `${name}: ${failure.message}` }];
    } finally {
      if (hadProblem !== this.storeFailures.has(id)) core.publish('status/changed', {});
    }
  }

  private async countsOf(project: string): Promise<{ notes: number; unsent: number }> {
    const { memories } = this.parts.core;
    return memories.useExisting(project ? [memories.ofProject(project)] : [], ([memory]) => ({
      notes: memory ? countNotes(memory.store) : 0,
      unsent: memory ? countUnsent(memory.store, this.link.id) : 0,
    }));
  }

  private storeSync(space: Space, rows: StreamRow[], id: string): StoreSync {
    return new StoreSync({ ...this.parts, link: this.link, matcher: this.matcher }, space, rows, id);
  }
}
