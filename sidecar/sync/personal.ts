import type { Address } from '../memory/memories';
import type { Memory } from '../memory/memory';
import type { Place } from '../projects/places';
import { wasTurnedOff } from '../projects/switches';
import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import type { BackupResult, Synced, SyncProgress } from '../protocol/sync';
import { describeUnreadable } from '../wording/sync';
import type { TableChange } from '../store/changes';
import { dueForRemoval, dueForUpload, emptyResult, removeBackups, upload } from './backup';
import { bind, bindingOf } from './binding';
import type { Choices } from './choices';
import { exchange, hasUnsentRemovals } from './exchange';
import type { Link } from './links';
import type { Marks } from './marks';
import { roundsOf, type SyncParts } from './parts';
import { Placement, USER } from './placement';
import { Backups } from './remote/backups';
import { withSpace, type Space } from './remote/space';
import { eraseStreams, listStreams, openStream, recordMove, Stream, type StreamRow } from './remote/stream';
import { restore } from './restore';
import { isServerFailure, type Rounds } from './rounds';

const CONVERSATION_TABLES = ['conversations', 'messages', 'deleted_conversations'];

/** A person's own server: memory sync and backup for each of their stores. */
export class Personal {
  readonly rounds: Rounds;
  readonly placement: Placement;
  /** What keeps single stores from syncing, while the server itself is well. */
  readonly problems = new Map<string, Failure>();
  /** Stores that are off, and were found to have no removal waiting. */
  private readonly settled = new Set<string>();

  constructor(
    private readonly parts: SyncParts,
    private readonly choices: Choices,
    private readonly marks: Marks,
    readonly link: Link,
  ) {
    this.placement = new Placement(parts, marks);
    this.rounds = roundsOf(parts, {
      wanted: (failing) => this.hasAutomaticWork(failing) || this.unsettled().length > 0,
      round: (signal) => this.round(signal),
    });
  }

  heard({ id, store }: Memory, changes: readonly TableChange[]): void {
    const matters = ({ table, rows }: TableChange) =>
      table === 'outbox'
        ? rows.length > 0 && this.choices.isOn('sync.memory', id)
        : CONVERSATION_TABLES.includes(table) &&
          (this.choices.isOn('sync.backup', id) || dueForRemoval(store).length > 0);
    const unqueued = () =>
      this.choices.isOn('sync.memory', id) &&
      changes.some(({ table }) => table === 'notes') &&
      !bindingOf(store, this.link.id)?.queuing;
    if (!changes.some(matters) && !unqueued()) return;
    this.changed(id);
  }

  /** With no store, for all of them. */
  changed(id?: string): void {
    if (id === undefined) this.settled.clear();
    else this.settled.delete(id);
    this.marks.changed(id);
    this.rounds.soon();
  }

  /**
   * Syncs user scope, the project here and every other that is not turned off. A folder that has no project yet gets
   * one if the server has its memory.
   */
  now(here: Place, create: () => Promise<Place>, outer: AbortSignal): Promise<Synced> {
    const { projects, switches } = this.parts;
    return this.inSpace(outer, async (space, rows) => {
      const awaited = !here.project && this.choices.isOn('sync.memory') && this.placement.rowAt(space, rows, here);
      const own = awaited ? (await create()).project : here.project;
      const others = projects.list().filter(({ id }) => !wasTurnedOff(switches.offReason({ ...here, project: id })));
      const ids = new Set([own, USER, ...others.map(({ id }) => id)].filter(Boolean));
      const due = [...ids].filter((id) => id === own || this.isDue(space, rows, id));
      const synced = await this.syncAll(space, rows, due);
      const problem = this.problems.get(own);
      if (problem) throw new WaymarkError(problem.code, problem.message);
      return synced;
    });
  }

  uploadAll(id: string, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, (space, rows) =>
      this.parts.memories.use(this.addressOf(id), async (memory) => {
        const stream = await openStream(space, this.placement.rowOf(space, rows, id), this.placement.identityOf(id));
        await bind(memory.store, this.link.id, stream);
        const backups = new Backups(stream);
        await removeBackups(memory, backups, this.parts.privacy);
        const keys = memory.catalogue.all().map(({ key }) => key);
        return upload(memory, backups, this.parts.privacy, keys, (done, total) =>
          this.tell({ project: id, task: 'upload', done, total }),
        );
      }),
    );
  }

  /** The ledger comes first where memory is synced, so that what is restored is not owed. */
  restoreAll(here: Place, create: () => Promise<Place>, outer: AbortSignal): Promise<BackupResult> {
    return this.inSpace(outer, async (space, rows) => {
      const row = this.placement.rowAt(space, rows, here);
      if (!row) return emptyResult(0);
      const id = here.project || (await create()).project;
      return this.parts.memories.use(this.addressOf(id), async (memory) => {
        const stream = await openStream(space, row, this.placement.identityOf(id));
        const binding = await bind(memory.store, this.link.id, stream);
        if (this.choices.isOn('sync.memory', id)) await exchange(memory, stream, binding);
        await removeBackups(memory, new Backups(stream), this.parts.privacy);
        return restore(memory, new Backups(stream), (done, total) =>
          this.tell({ project: id, task: 'restore', done, total }),
        );
      });
    });
  }

  /** It does not wait its turn, so stop the rounds first. */
  eraseProject(here: Place, signal: AbortSignal): Promise<void> {
    return withSpace(this.link, signal, async (space) => {
      await eraseStreams(space, this.placement.uploadsAt(space, await listStreams(space), here));
    });
  }

  /** The stores that sync without being asked. */
  private automatic(): string[] {
    const { switches, projects } = this.parts;
    return switches.consent() ? [USER, ...projects.list().flatMap(({ id, on }) => (on ? id : []))] : [];
  }

  private hasAutomaticWork(failing: boolean): boolean {
    const { choices, marks } = this;
    return this.automatic().some((id) => failing || choices.isOn('sync.memory', id) || marks.of(id)?.changed !== 0);
  }

  /** The stores that are off, have uploads, and have changed since they were last looked at. */
  private unsettled(): string[] {
    const automatic = this.automatic();
    return [USER, ...this.parts.projects.list().map(({ id }) => id)].filter((id) => {
      const mark = automatic.includes(id) || this.settled.has(id) ? undefined : this.marks.of(id);
      return mark?.stream && mark.changed;
    });
  }

  /** Those of them that have a removal waiting. It contacts no server. */
  private async removing(): Promise<string[]> {
    const { memories, privacy } = this.parts;
    const ids: string[] = [];
    for (const id of this.unsettled()) {
      const look = ([memory]: Memory[]) => {
        if (memory) privacy.applyTo(memory);
        if (memory && (dueForRemoval(memory.store).length > 0 || this.isForgetting(memory))) ids.push(id);
        else this.settled.add(id);
      };
      await memories.useExisting([this.addressOf(id)], look).catch((error: unknown) => {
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

  private async syncAll(space: Space, rows: StreamRow[], ids: string[], onlyRemoving: string[] = []): Promise<Synced> {
    const synced: Synced = { sent: 0, received: 0, backedUp: 0, warnings: [] };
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
        synced.warnings.push(`${id === USER ? 'User scope' : this.parts.projects.info(id).name}: ${failure.message}`);
      }
      if (hadProblem !== this.problems.has(id)) this.parts.publish('status/changed', {});
    }
    return synced;
  }

  /** For a store that is off. It stays marked as changed, so that the rest goes up once it is on. */
  private async sendRemovals(space: Space, rows: StreamRow[], id: string): Promise<void> {
    const row = this.placement.rowUsedBy(rows, id);
    if (!row) throw erasedElsewhere();
    await this.parts.memories.use(this.addressOf(id), async (memory) => {
      const stream = new Stream(space, row);
      const forgetting = this.isForgetting(memory);
      const binding = await bind(memory.store, this.link.id, stream);
      await removeBackups(memory, new Backups(stream), this.parts.privacy);
      if (forgetting) await exchange(memory, stream, binding, { onlyRemovals: true });
    });
  }

  private async syncOne(space: Space, rows: StreamRow[], id: string, synced: Synced): Promise<void> {
    const { memories } = this.parts;
    const [row, used] = [this.placement.rowOf(space, rows, id), this.placement.rowUsedBy(rows, id)];
    const done = this.marks.begin(id);
    const address = this.addressOf(id);
    const isOn = (choice: 'sync.memory' | 'sync.backup') => this.choices.isOn(choice, id);
    if (!row && this.marks.of(id)?.stream) throw erasedElsewhere();
    if (row && used && row !== used) await recordMove(space, used, row);
    const nothingHere = !memories.exists(address);
    if (row ? nothingHere && !isOn('sync.memory') : nothingHere || !(isOn('sync.memory') || isOn('sync.backup'))) {
      done(row);
      return;
    }
    await memories.use(address, async (memory) => {
      const stream = await openStream(space, row, this.placement.identityOf(id));
      const binding = await bind(memory.store, this.link.id, stream);
      const backups = new Backups(stream);
      await removeBackups(memory, backups, this.parts.privacy);
      if (isOn('sync.memory')) {
        const { sent, received } = await exchange(memory, stream, binding, {
          onProgress: (counts) => this.tell({ project: id, task: 'memory', done: counts.sent + counts.received }),
        });
        synced.sent += sent;
        synced.received += received;
        const unreadable = (bindingOf(memory.store, this.link.id)?.unreadable ?? 0) - binding.unreadable;
        if (unreadable > 0) synced.warnings.push(describeUnreadable(unreadable));
      }
      if (isOn('sync.backup')) {
        const { copied, replying } = await upload(
          memory,
          backups,
          this.parts.privacy,
          dueForUpload(memory.store, this.choices.backupSince(id)),
        );
        synced.backedUp += copied;
        // The reply may never come, so the next poll looks again.
        if (replying > 0) this.marks.changed(id);
      }
      done(stream);
    });
  }

  private addressOf(id: string): Address {
    return id === USER ? this.parts.memories.ofUser() : this.parts.memories.ofProject(id);
  }

  private tell(progress: SyncProgress): void {
    this.parts.publish('sync/progress', progress);
  }
}

function erasedElsewhere(): WaymarkError {
  return new WaymarkError(
    'not-found',
    "This project's uploads were erased from another machine, so it no longer syncs. Its memory here is whole. " +
      'To upload it again, run "waymark sync setup" once more.',
  );
}
