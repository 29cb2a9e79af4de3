import type { Core } from '../core/core';
import type { Address } from '../memory/memories';
import type { Memory } from '../memory/memory';
import type { Place } from '../projects/places';
import { wasTurnedOff } from '../projects/switches';
import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import type { BackupResult, Synced, SyncProgress } from '../protocol/sync';
import type { Target } from '../protocol/table';
import type { TableChange } from '../store/changes';
import { dueForRemoval, dueForUpload, emptyResult, removeBackups, upload } from './backup';
import { bind, bindingOf, unreadableRecordsFailure } from './binding';
import type { Choices } from './choices';
import { exchange, hasUnsentRemovals } from './exchange';
import type { Link } from './links';
import type { Marks } from './marks';
import { Placement, USER } from './placement';
import { Backups } from './remote/backups';
import { withSpace, type Space } from './remote/space';
import { eraseStreams, listStreams, openStream, recordMove, Stream, type StreamRow } from './remote/stream';
import { restore } from './restore';
import { isServerFailure, Rounds } from './rounds';

const CONVERSATION_TABLES = ['conversations', 'messages', 'deleted_conversations'];

type SyncTotals = Omit<Synced, 'warnings'>;

/** Syncs memory and backs up conversations with the user's own server. A store's id is its project's, or `user`. */
export class Personal {
  readonly rounds: Rounds;
  readonly placement: Placement;
  /** Failures that affect one store and not the whole server, by store id. */
  readonly problems = new Map<string, Failure>();
  /** Stores that are off and were checked for pending removals since they last changed. */
  private readonly settled = new Set<string>();

  constructor(
    private readonly core: Core,
    private readonly choices: Choices,
    private readonly marks: Marks,
    readonly link: Link,
  ) {
    this.placement = new Placement(core, marks);
    this.rounds = new Rounds(core, {
      isNeeded: (failing) => this.hasAutomaticWork(failing) || this.unsettled().length > 0,
      runRound: (signal) => this.round(signal),
    });
  }

  heard({ id, store }: Memory, changes: readonly TableChange[]): void {
    const needsSync = ({ table, rows }: TableChange) =>
      table === 'outbox'
        ? rows.length > 0 && this.choices.isOn('sync.memory', id)
        : CONVERSATION_TABLES.includes(table) &&
          (this.choices.isOn('sync.backup', id) || dueForRemoval(store).length > 0);
    const awaitsFirstSync = () =>
      this.choices.isOn('sync.memory', id) &&
      changes.some(({ table }) => table === 'notes') &&
      !bindingOf(store, this.link.id)?.queuing;
    if (!changes.some(needsSync) && !awaitsFirstSync()) return;
    this.changed(id);
  }

  /** Marks a store as changed and schedules a round. With no id, marks every store. */
  changed(id?: string): void {
    if (id === undefined) this.settled.clear();
    else this.settled.delete(id);
    this.marks.changed(id);
    this.rounds.soon();
  }

  /**
   * Syncs user scope, the target's project, and every other project that is not turned off. If the folder has no
   * project yet and the server has its memory, one is created.
   */
  now(here: Place, target: Target, outer: AbortSignal): Promise<SyncTotals> {
    const { projects, switches } = this.core;
    return this.inSpace(outer, async (space, rows) => {
      const existsOnServer = !here.project && this.choices.isOn('sync.memory') && this.placement.rowAt(space, rows, here);
      const own = existsOnServer ? (await this.core.projects.ensure(target)).project : here.project;
      const others = projects.list().filter(({ id }) => !wasTurnedOff(switches.offReason({ ...here, project: id })));
      const ids = new Set([own, USER, ...others.map(({ id }) => id)].filter(Boolean));
      const due = [...ids].filter((id) => id === own || this.isDue(space, rows, id));
      const synced = await this.syncAll(space, rows, due);
      const problem = this.problems.get(own);
      if (problem) throw new WaymarkError(problem.code, problem.message, problem.fix);
      return synced;
    });
  }

  /** Backs up all of a project's conversations, including those from before backup was turned on. */
  uploadAll(id: string, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, (space, rows) =>
      this.core.memories.use(this.addressOf(id), async (memory) => {
        const stream = await openStream(space, this.placement.rowOf(space, rows, id), this.placement.identityOf(id));
        await bind(memory.store, this.link.id, stream);
        const backups = new Backups(stream);
        await removeBackups(memory, backups, this.core.privacy);
        const keys = memory.catalogue.all().map(({ key }) => key);
        return upload(memory, backups, this.core.privacy, keys, (done, total) =>
          this.tell({ project: id, task: 'upload', done, total }),
        );
      }),
    );
  }

  /** Syncs memory first if that is on, so that the ledger arrives and restored conversations are not walked again. */
  restoreAll(here: Place, target: Target, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, async (space, rows) => {
      const row = this.placement.rowAt(space, rows, here);
      if (!row) return emptyResult(0);
      const id = here.project || (await this.core.projects.ensure(target)).project;
      return this.core.memories.use(this.addressOf(id), async (memory) => {
        const stream = await openStream(space, row, this.placement.identityOf(id));
        const binding = await bind(memory.store, this.link.id, stream);
        if (this.choices.isOn('sync.memory', id)) await exchange(memory, stream, binding);
        await removeBackups(memory, new Backups(stream), this.core.privacy);
        return restore(memory, new Backups(stream), (done, total) =>
          this.tell({ project: id, task: 'restore', done, total }),
        );
      });
    });
  }

  /** Erases a project's uploads. It bypasses the scheduler, so stop that first. */
  eraseProject(here: Place, signal: AbortSignal): Promise<void> {
    return withSpace(this.link, signal, async (space) => {
      await eraseStreams(space, this.placement.uploadsAt(space, await listStreams(space), here));
    });
  }

  /** The stores that sync in the background: user scope and the projects that are on. */
  private automatic(): string[] {
    const { switches, projects } = this.core;
    return switches.consent() ? [USER, ...projects.list().flatMap(({ id, on }) => (on ? id : []))] : [];
  }

  private hasAutomaticWork(failing: boolean): boolean {
    const { choices, marks } = this;
    return this.automatic().some((id) => failing || choices.isOn('sync.memory', id) || marks.of(id)?.changed !== 0);
  }

  /** The stores that are off, have uploads, and have changed since they were last checked for removals. */
  private unsettled(): string[] {
    const automatic = this.automatic();
    return [USER, ...this.core.projects.list().map(({ id }) => id)].filter((id) => {
      const mark = automatic.includes(id) || this.settled.has(id) ? undefined : this.marks.of(id);
      return mark?.stream && mark.changed;
    });
  }

  /** The stores that are off and have something to remove from the server. Contacts no server. */
  private async removing(): Promise<string[]> {
    const { memories, privacy } = this.core;
    const ids: string[] = [];
    for (const id of this.unsettled()) {
      const check = ([memory]: Memory[]) => {
        if (memory) privacy.applyTo(memory);
        if (memory && (dueForRemoval(memory.store).length > 0 || this.isForgetting(memory))) ids.push(id);
        else this.settled.add(id);
      };
      await memories.useExisting([this.addressOf(id)], check).catch((error: unknown) => {
        this.problems.set(id, failureOf(error));
        this.settled.add(id);
      });
    }
    return ids;
  }

  private isForgetting({ id, store }: Memory): boolean {
    return this.choices.isOn('sync.memory', id) && hasUnsentRemovals(store);
  }

  private async round(signal: AbortSignal): Promise<void> {
    const removing = await this.removing();
    if (removing.length === 0 && !this.hasAutomaticWork(this.rounds.failing)) return;
    await withSpace(this.link, signal, async (space) => {
      const rows = await listStreams(space);
      const due = this.automatic().filter((id) => this.isDue(space, rows, id));
      await this.syncAll(space, rows, [...removing, ...due], removing);
    });
  }

  private inSpace<T>(outer: AbortSignal, work: (space: Space, rows: StreamRow[]) => Promise<T>): Promise<T> {
    return this.rounds.run(
      (signal) => withSpace(this.link, signal, async (space) => work(space, await listStreams(space))),
      outer,
    );
  }

  private isDue(space: Space, rows: StreamRow[], id: string): boolean {
    return this.marks.isDue(id, this.placement.rowOf(space, rows, id));
  }

  private async syncAll(space: Space, rows: StreamRow[], ids: string[], onlyRemoving: string[] = []): Promise<SyncTotals> {
    const synced: SyncTotals = { sent: 0, received: 0, backedUp: 0, failures: [] };
    for (const id of ids) {
      const hadProblem = this.problems.delete(id);
      try {
        if (onlyRemoving.includes(id)) await this.sendRemovals(space, rows, id);
        else await this.syncOne(space, rows, id, synced);
      } catch (error) {
        const failure = failureOf(error);
        if (isServerFailure(failure) || failure.code === 'cancelled') throw error;
        this.problems.set(id, failure);
        this.settled.add(id);
const name = id === USER ? 'User scope' : this.core.projects.info(id).name;
synced.failures.push({ ...failure, message: `${name}: ${failure.message}` });
      }
      if (hadProblem !== this.problems.has(id)) this.core.publish('status/changed', {});
    }
    return synced;
  }

  /** Sends only removals, for a store that is off. It stays marked as changed, so the rest is sent once it is on. */
  private async sendRemovals(space: Space, rows: StreamRow[], id: string): Promise<void> {
    const row = this.placement.rowUsedBy(rows, id);
    if (!row) throw erasedElsewhere();
    await this.core.memories.use(this.addressOf(id), async (memory) => {
      const stream = new Stream(space, row);
      const hasRemovals = this.isForgetting(memory);
      const binding = await bind(memory.store, this.link.id, stream);
      await removeBackups(memory, new Backups(stream), this.core.privacy);
      if (hasRemovals) await exchange(memory, stream, binding, { onlyRemovals: true });
    });
  }

  private async syncOne(space: Space, rows: StreamRow[], id: string, synced: SyncTotals): Promise<void> {
    const { memories } = this.core;
    const [row, used] = [this.placement.rowOf(space, rows, id), this.placement.rowUsedBy(rows, id)];
    const done = this.marks.begin(id);
    const address = this.addressOf(id);
    const isOn = (choice: 'sync.memory' | 'sync.backup') => this.choices.isOn(choice, id);
    if (!row && this.marks.of(id)?.stream) throw erasedElsewhere();
    if (row && used && row !== used) await recordMove(space, used, row);
    const hasNoStore = !memories.exists(address);
    if (row ? hasNoStore && !isOn('sync.memory') : hasNoStore || !(isOn('sync.memory') || isOn('sync.backup'))) {
      done(row);
      return;
    }
    await memories.use(address, async (memory) => {
      const stream = await openStream(space, row, this.placement.identityOf(id));
      const binding = await bind(memory.store, this.link.id, stream);
      const backups = new Backups(stream);
      await removeBackups(memory, backups, this.core.privacy);
      if (isOn('sync.memory')) {
        const { sent, received } = await exchange(memory, stream, binding, {
          onProgress: (counts) => this.tell({ project: id, task: 'memory', done: counts.sent + counts.received }),
        });
        synced.sent += sent;
        synced.received += received;
        const unreadable = (bindingOf(memory.store, this.link.id)?.unreadable ?? 0) - binding.unreadable;
        if (unreadable > 0) synced.failures.push(unreadableRecordsFailure(unreadable));
      }
      if (isOn('sync.backup')) {
        const { copied, replying } = await upload(
          memory,
          backups,
          this.core.privacy,
          dueForUpload(memory.store, this.choices.backupSince(id)),
        );
        synced.backedUp += copied;
        // The reply may never finish and cause a change, so have the next poll check again.
        if (replying > 0) this.marks.changed(id);
      }
      done(stream);
    });
  }

  private addressOf(id: string): Address {
    return id === USER ? this.core.memories.ofUser() : this.core.memories.ofProject(id);
  }

  private tell(progress: SyncProgress): void {
    this.core.publish('sync/progress', progress);
  }
}

function erasedElsewhere(): WaymarkError {
  return new WaymarkError(
    'not-found',
    "This project's uploads were erased from another machine, so it no longer syncs. Its memory here is whole. " +
      'To upload it again, set up sync once more.', { action: 'set-up-sync' },
  );
}
