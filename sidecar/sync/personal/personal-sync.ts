import type { Core } from '../../core/core';
import type { StoreAddress } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import type { Place } from '../../projects/places';
import { wasTurnedOff } from '../../projects/switches';
import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { BackupResult, Synced, SyncProgress } from '../../protocol/sync';
import type { Target } from '../../protocol/method-schema';
import type { TableChange } from '../../store/changes';
import {
  pendingBackupRemovals,
  pendingBackupUploads,
  emptyBackupResult,
  removeBackups,
  uploadBackups,
} from './upload-backups';
import { resumeStream, savedPosition, unreadableRecordsFailure } from '../stream-position';
import type { SyncSwitches } from '../sync-switches';
import { exchangeRecords, hasUnsentRemovals } from './exchange-records';
import type { ServerLink } from '../link-file';
import type { SyncStates } from '../sync-states';
import { StreamMatcher, USER_STORE_ID } from './stream-matcher';
import { RemoteBackups } from '../remote/remote-backups';
import { withSpace, type Space } from '../remote/space';
import { eraseStreams, listStreams, openStream, recordMove, Stream, type StreamRow } from '../remote/stream';
import { restoreBackups } from './restore-backups';
import { isServerFailure, SyncScheduler } from '../scheduler';

const CONVERSATION_TABLES = ['conversations', 'messages', 'deleted_conversations'];

type SyncTotals = Omit<Synced, 'warnings'>;

/** Syncs memory and backs up conversations with the user's own server. A store's id is its project's, or `user`. */
export class PersonalSync {
  readonly scheduler: SyncScheduler;
  readonly matcher: StreamMatcher;
  /** Failures that affect one store and not the whole server, by store id. */
  readonly storeFailures = new Map<string, Failure>();
  /** Stores that are off and were checked for pending removals since they last changed. */
  private readonly checkedForRemovals = new Set<string>();

  constructor(
    private readonly core: Core,
    private readonly syncSwitches: SyncSwitches,
    private readonly states: SyncStates,
    readonly link: ServerLink,
  ) {
    this.matcher = new StreamMatcher(core, states);
    this.scheduler = new SyncScheduler(core, {
      isNeeded: (failing) => this.hasAutomaticWork(failing) || this.uncheckedOffStores().length > 0,
      runRound: (signal) => this.runRound(signal),
    });
  }

  onCommit({ id, store }: Memory, changes: readonly TableChange[]): void {
    const needsSync = ({ table, rows }: TableChange) =>
      table === 'outbox'
        ? rows.length > 0 && this.syncSwitches.isOn('sync.memory', id)
        : CONVERSATION_TABLES.includes(table) &&
          (this.syncSwitches.isOn('sync.backup', id) || pendingBackupRemovals(store).length > 0);
    const awaitsFirstSync = () =>
      this.syncSwitches.isOn('sync.memory', id) &&
      changes.some(({ table }) => table === 'notes') &&
      !savedPosition(store, this.link.id)?.queuing;
    if (!changes.some(needsSync) && !awaitsFirstSync()) return;
    this.markChanged(id);
  }

  /** Marks a store as changed and schedules a round. With no id, marks every store. */
  markChanged(id?: string): void {
    if (id === undefined) this.checkedForRemovals.clear();
    else this.checkedForRemovals.delete(id);
    this.states.markChanged(id);
    this.scheduler.syncSoon();
  }

  /**
   * Syncs user scope, the target's project, and every other project that is not turned off. If the folder has no
   * project yet and the server has its memory, one is created.
   */
  syncNow(here: Place, target: Target, outer: AbortSignal): Promise<SyncTotals> {
    const { projects, switches } = this.core;
    return this.inSpace(outer, async (space, rows) => {
      const existsOnServer =
        !here.project && this.syncSwitches.isOn('sync.memory') && this.matcher.streamAt(space, rows, here);
      const own = existsOnServer ? (await this.core.projects.ensure(target)).project : here.project;
      const others = projects.list().filter(({ id }) => !wasTurnedOff(switches.offReason({ ...here, project: id })));
      const ids = new Set([own, USER_STORE_ID, ...others.map(({ id }) => id)].filter(Boolean));
      const due = [...ids].filter((id) => id === own || this.needsSync(space, rows, id));
      const synced = await this.syncStores(space, rows, due);
      const problem = this.storeFailures.get(own);
      if (problem) throw new WaymarkError(problem.code, problem.message, problem.fix);
      return synced;
    });
  }

  /** Backs up all of a project's conversations, including those from before backup was turned on. */
  uploadAll(id: string, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, (space, rows) =>
      this.core.memories.use(this.addressOf(id), async (memory) => {
        const stream = await openStream(space, this.matcher.streamOf(space, rows, id), this.matcher.identityOf(id));
        await resumeStream(memory.store, this.link.id, stream);
        const backups = new RemoteBackups(stream);
        await removeBackups(memory, backups, this.core.privacy);
        const keys = memory.catalogue.all().map(({ key }) => key);
        return uploadBackups(memory, backups, this.core.privacy, keys, (done, total) =>
          this.reportProgress({ project: id, task: 'upload', done, total }),
        );
      }),
    );
  }

  /** Syncs memory first if that is on, so that the ledger arrives and restored conversations are not walked again. */
  restoreAll(here: Place, target: Target, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, async (space, rows) => {
      const row = this.matcher.streamAt(space, rows, here);
      if (!row) return emptyBackupResult(0);
      const id = here.project || (await this.core.projects.ensure(target)).project;
      return this.core.memories.use(this.addressOf(id), async (memory) => {
        const stream = await openStream(space, row, this.matcher.identityOf(id));
        const position = await resumeStream(memory.store, this.link.id, stream);
        if (this.syncSwitches.isOn('sync.memory', id)) await exchangeRecords(memory, stream, position);
        await removeBackups(memory, new RemoteBackups(stream), this.core.privacy);
        return restoreBackups(memory, new RemoteBackups(stream), (done, total) =>
          this.reportProgress({ project: id, task: 'restore', done, total }),
        );
      });
    });
  }

  /** Erases a project's uploads. It bypasses the scheduler, so stop that first. */
  eraseProject(here: Place, signal: AbortSignal): Promise<void> {
    return withSpace(this.link, signal, async (space) => {
      await eraseStreams(space, this.matcher.allStreamsAt(space, await listStreams(space), here));
    });
  }

  /** The stores that sync in the background: user scope and the projects that are on. */
  private automaticStores(): string[] {
    const { switches, projects } = this.core;
    return switches.consent() ? [USER_STORE_ID, ...projects.list().flatMap(({ id, on }) => (on ? id : []))] : [];
  }

  private hasAutomaticWork(failing: boolean): boolean {
    const { syncSwitches, states } = this;
    return this.automaticStores().some(
      (id) => failing || syncSwitches.isOn('sync.memory', id) || states.get(id)?.changed !== 0,
    );
  }

  /** The stores that are off, have uploads, and have changed since they were last checked for removals. */
  private uncheckedOffStores(): string[] {
    const automatic = this.automaticStores();
    return [USER_STORE_ID, ...this.core.projects.list().map(({ id }) => id)].filter((id) => {
      const state = automatic.includes(id) || this.checkedForRemovals.has(id) ? undefined : this.states.get(id);
      return state?.stream && state.changed;
    });
  }

  /** The stores that are off and have something to remove from the server. Contacts no server. */
  private async offStoresWithRemovals(): Promise<string[]> {
    const { memories, privacy } = this.core;
    const ids: string[] = [];
    for (const id of this.uncheckedOffStores()) {
      const check = ([memory]: Memory[]) => {
        if (memory) privacy.applyTo(memory);
        if (memory && (pendingBackupRemovals(memory.store).length > 0 || this.hasNoteRemovals(memory))) ids.push(id);
        else this.checkedForRemovals.add(id);
      };
      await memories.useExisting([this.addressOf(id)], check).catch((error: unknown) => {
        this.storeFailures.set(id, failureOf(error));
        this.checkedForRemovals.add(id);
      });
    }
    return ids;
  }

  private hasNoteRemovals({ id, store }: Memory): boolean {
    return this.syncSwitches.isOn('sync.memory', id) && hasUnsentRemovals(store);
  }

  private async runRound(signal: AbortSignal): Promise<void> {
    const removing = await this.offStoresWithRemovals();
    if (removing.length === 0 && !this.hasAutomaticWork(this.scheduler.failing)) return;
    await withSpace(this.link, signal, async (space) => {
      const rows = await listStreams(space);
      const due = this.automaticStores().filter((id) => this.needsSync(space, rows, id));
      await this.syncStores(space, rows, [...removing, ...due], removing);
    });
  }

  private inSpace<T>(outer: AbortSignal, work: (space: Space, rows: StreamRow[]) => Promise<T>): Promise<T> {
    return this.scheduler.run(
      (signal) => withSpace(this.link, signal, async (space) => work(space, await listStreams(space))),
      outer,
    );
  }

  private needsSync(space: Space, rows: StreamRow[], id: string): boolean {
    return this.states.needsSync(id, this.matcher.streamOf(space, rows, id));
  }

  private async syncStores(
    space: Space,
    rows: StreamRow[],
    ids: string[],
    onlyRemoving: string[] = [],
  ): Promise<SyncTotals> {
    const synced: SyncTotals = { sent: 0, received: 0, backedUp: 0, failures: [] };
    for (const id of ids) {
      const hadProblem = this.storeFailures.delete(id);
      try {
        if (onlyRemoving.includes(id)) await this.sendRemovals(space, rows, id);
        else await this.syncStore(space, rows, id, synced);
      } catch (error) {
        const failure = failureOf(error);
        if (isServerFailure(failure) || failure.code === 'cancelled') throw error;
        this.storeFailures.set(id, failure);
        this.checkedForRemovals.add(id);
        const name = id === USER_STORE_ID ? 'User scope' : this.core.projects.info(id).name;
        synced.failures.push({ ...failure, message: `${name}: ${failure.message}` });
      }
      if (hadProblem !== this.storeFailures.has(id)) this.core.publish('status/changed', {});
    }
    return synced;
  }

  /** Sends only removals, for a store that is off. It stays marked as changed, so the rest is sent once it is on. */
  private async sendRemovals(space: Space, rows: StreamRow[], id: string): Promise<void> {
    const row = this.matcher.lastUsedStream(rows, id);
    if (!row) throw erasedElsewhereError();
    await this.core.memories.use(this.addressOf(id), async (memory) => {
      const stream = new Stream(space, row);
      const hasRemovals = this.hasNoteRemovals(memory);
      const position = await resumeStream(memory.store, this.link.id, stream);
      await removeBackups(memory, new RemoteBackups(stream), this.core.privacy);
      if (hasRemovals) await exchangeRecords(memory, stream, position, { onlyRemovals: true });
    });
  }

  private async syncStore(space: Space, rows: StreamRow[], id: string, synced: SyncTotals): Promise<void> {
    const { memories } = this.core;
    const [row, used] = [this.matcher.streamOf(space, rows, id), this.matcher.lastUsedStream(rows, id)];
    const done = this.states.beginSync(id);
    const address = this.addressOf(id);
    const isOn = (choice: 'sync.memory' | 'sync.backup') => this.syncSwitches.isOn(choice, id);
    if (!row && this.states.get(id)?.stream) throw erasedElsewhereError();
    if (row && used && row !== used) await recordMove(space, used, row);
    const hasNoStore = !memories.exists(address);
    if (row ? hasNoStore && !isOn('sync.memory') : hasNoStore || !(isOn('sync.memory') || isOn('sync.backup'))) {
      done(row);
      return;
    }
    await memories.use(address, async (memory) => {
      const stream = await openStream(space, row, this.matcher.identityOf(id));
      const position = await resumeStream(memory.store, this.link.id, stream);
      const backups = new RemoteBackups(stream);
      await removeBackups(memory, backups, this.core.privacy);
      if (isOn('sync.memory')) {
        const { sent, received } = await exchangeRecords(memory, stream, position, {
          onProgress: (counts) =>
            this.reportProgress({ project: id, task: 'memory', done: counts.sent + counts.received }),
        });
        synced.sent += sent;
        synced.received += received;
        const unreadable = (savedPosition(memory.store, this.link.id)?.unreadable ?? 0) - position.unreadable;
        if (unreadable > 0) synced.failures.push(unreadableRecordsFailure(unreadable));
      }
      if (isOn('sync.backup')) {
        const { copied, replying } = await uploadBackups(
          memory,
          backups,
          this.core.privacy,
          pendingBackupUploads(memory.store, this.syncSwitches.backupSince(id)),
        );
        synced.backedUp += copied;
        // The reply may never finish and cause a change, so have the next poll check again.
        if (replying > 0) this.states.markChanged(id);
      }
      done(stream);
    });
  }

  private addressOf(id: string): StoreAddress {
    return id === USER_STORE_ID ? this.core.memories.ofUser() : this.core.memories.ofProject(id);
  }

  private reportProgress(progress: SyncProgress): void {
    this.core.publish('sync/progress', progress);
  }
}

function erasedElsewhereError(): WaymarkError {
  return new WaymarkError(
    'not-found',
    "This project's uploads were erased from another machine, so it no longer syncs. Its memory here is whole. " +
      'To upload it again, set up sync once more.',
    { action: 'set-up-sync' },
  );
}
