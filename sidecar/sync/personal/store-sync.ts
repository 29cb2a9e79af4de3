import type { Core } from '../../core/core';
import type { StoreAddress } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import { WaymarkError } from '../../protocol/errors';
import type { BackupResult, Synced, SyncProgress } from '../../protocol/sync';
import type { ServerLink } from '../link-file';
import { RemoteBackups } from '../remote/remote-backups';
import type { Space } from '../remote/space';
import { Stream } from '../remote/stream';
import { listStreams, recordMove, registerStream, releaseNames, type StreamRow } from '../remote/stream-names';
import { resumeStream, savedPosition, unreadableRecordsFailure, type StreamPosition } from '../stream-position';
import type { SyncStates } from '../sync-states';
import type { SyncSwitch, SyncSwitches } from '../sync-switches';
import type { Uploads } from '../uploads';
import { eraseRecords } from './erase-records';
import { exchangeRecords } from './exchange-records';
import { followPrivateMarks } from './follow-private-marks';
import { restoreBackups } from './restore-backups';
import { USER_STORE_ID, type StreamMatcher } from './stream-matcher';
import { pendingBackupUploads, removeBackups, uploadBackups } from './upload-backups';

export type SyncTotals = Omit<Synced, 'warnings'>;

export interface SyncParts {
  core: Core;
  syncSwitches: SyncSwitches;
  states: SyncStates;
  uploads: Uploads;
}

export function storeAddress({ memories }: Core, id: string): StoreAddress {
  return id === USER_STORE_ID ? memories.ofUser() : memories.ofProject(id);
}

/** A project uploads only while it is on, and user scope unless memory was turned off everywhere. */
export function mayUpload({ switches }: Core, id: string): boolean {
  return id === USER_STORE_ID ? switches.consent() !== false : switches.onSince(id) !== undefined;
}

/** What one store does over one connection to the user's server. `rows` are the streams that the server has. */
export class StoreSync {
  constructor(
    private readonly parts: SyncParts & { link: ServerLink; matcher: StreamMatcher },
    private readonly space: Space,
    private readonly rows: StreamRow[],
    private readonly id: string,
  ) {}

  /** Exchanges memory and uploads backups, as far as the switches allow, and adds to `totals`. */
  async sync(totals: SyncTotals): Promise<void> {
    const { core, states, syncSwitches, link } = this.parts;
    const { id } = this;
    const row = this.ownStream();
    const done = states.beginSync(id);
    const last = states.get(id)?.stream;
    if (!row && last && !this.rows.some((one) => one.id === last)) throw erasedElsewhereError();
    const exists = core.memories.exists(storeAddress(core, id));
    const startsStream = exists && mayUpload(core, id) && (this.isOn('sync.memory') || this.isOn('sync.backup'));
    if (row ? exists || this.isOn('sync.memory') : startsStream) {
      await this.inStream(row, async (memory, stream, position) => {
        const { sent, received } = await this.exchange(memory, stream, position);
        totals.sent += sent;
        totals.received += received;
        const unreadable = (savedPosition(memory.store, link.id)?.unreadable ?? 0) - position.unreadable;
        if (unreadable > 0) totals.failures.push(unreadableRecordsFailure(unreadable));
        if (this.isOn('sync.backup')) {
          const keys = pendingBackupUploads(memory.store, syncSwitches.backupSince(id));
          const { copied, replying } = await uploadBackups(
            memory,
            new RemoteBackups(stream),
            core.privacy,
            this.whileOn(keys),
          );
          totals.backedUp += copied;
          // The reply may never finish and cause a change, so have the next poll check again.
          if (replying > 0) states.markChanged(id);
        }
        done(stream);
      });
    } else done(row);
    // What it holds back is sent once it is on.
    if (!mayUpload(core, id)) states.markChanged(id);
  }

  /** Backs up all conversations, including those from before backup was turned on. */
  uploadAll(): Promise<BackupResult> {
    return this.inStream(this.ownStream(), (memory, stream) => {
      const keys = memory.catalogue.all().map(({ key }) => key);
      return uploadBackups(memory, new RemoteBackups(stream), this.parts.core.privacy, this.whileOn(keys), (done) =>
        this.report({ task: 'upload', done, total: keys.length }),
      );
    });
  }

  /** Syncs memory first if that is on, so that the ledger arrives and restored conversations are not walked again. */
  restoreAll(row: StreamRow): Promise<BackupResult> {
    return this.inStream(row, async (memory, stream, position) => {
      await this.exchange(memory, stream, position);
      return restoreBackups(memory, new RemoteBackups(stream), (done, total) =>
        this.report({ task: 'restore', done, total }),
      );
    });
  }

  /** Sends the store's erasures to every stream that may hold a copy, whatever the switches say. */
  async erase(): Promise<void> {
    const { core, matcher, uploads, link } = this.parts;
    const { space, rows, id } = this;
    await core.memories.useExisting([storeAddress(core, id)], async ([memory]) => {
      const done = uploads.beginErasing(id, link);
      if (memory) {
        const { store } = memory;
        const used = matcher.lastUsedStream(rows, id);
        const streams = this.withOtherCopies(used && new Stream(space, used));
        const position = used && streams[0] && (await resumeStream(store, link.id, streams[0]));
        await this.removeBackups(memory, streams);
        const hasSentAll = position?.queued === 1 && store.count('SELECT 1 FROM outbox LIMIT 1') === 0;
        for (const stream of streams.slice(hasSentAll ? 1 : 0)) await eraseRecords(store, stream);
      }
      done();
    });
  }

  /** Makes another stream the store's own. Its name or remote goes along, so its other machines follow. */
  async join(row: StreamRow, totals: SyncTotals): Promise<void> {
    const { core, matcher, uploads, link } = this.parts;
    const { space, id } = this;
    const own = this.ownStream();
    if (own !== row) {
      if (own) await recordMove(space, own, row);
      await releaseNames(space, matcher.identityOf(id).lookupNames);
    }
    await registerStream(space, row, matcher.identityOf(id));
    await core.memories.use(storeAddress(core, id), (memory) => uploads.record(memory, row.id, link));
    await new StoreSync(this.parts, space, await listStreams(space), id).sync(totals);
  }

  /** Moves the store to a new stream that has no tie to the earlier ones, so that no later erasure reaches those. */
  async separate(totals: SyncTotals): Promise<void> {
    const { core, matcher, uploads, link } = this.parts;
    const identity = matcher.identityOf(this.id);
    await this.erase();
    await releaseNames(this.space, [...identity.lookupNames, ...identity.remoteNames]);
    const row = await registerStream(this.space, undefined, identity);
    await core.memories.use(storeAddress(core, this.id), (memory) => {
      uploads.drop(link, this.id);
      uploads.record(memory, row.id, link);
    });
    await new StoreSync(this.parts, this.space, [row], this.id).sync(totals);
  }

  private ownStream(): StreamRow | undefined {
    return this.parts.matcher.streamOf(this.space, this.rows, this.id);
  }

  /** Opens the store and its stream, which is created if `found` is undefined, and exchanges deletions and private marks. */
  private inStream<T>(
    found: StreamRow | undefined,
    work: (memory: Memory, stream: Stream, position: StreamPosition) => Promise<T>,
  ): Promise<T> {
    const { core, matcher, uploads, link } = this.parts;
    const { space, rows, id } = this;
    return core.memories.use(storeAddress(core, id), async (memory) => {
      const used = matcher.lastUsedStream(rows, id);
      const row = found && !mayUpload(core, id) ? found : await registerStream(space, found, matcher.identityOf(id));
      if (used && used.id !== row.id) {
        // With none found, the earlier stream is another project's.
        if (found) await recordMove(space, used, row);
        else uploads.drop(link, id);
      }
      if (used?.id !== row.id || !savedPosition(memory.store, link.id)) uploads.record(memory, row.id, link);
      const stream = new Stream(space, row);
      const position = await resumeStream(memory.store, link.id, stream);
      await this.removeBackups(memory, this.withOtherCopies(stream));
      await followPrivateMarks(core, memory, new RemoteBackups(stream));
      return work(memory, stream, position);
    });
  }

  private withOtherCopies(own: Stream | undefined): Stream[] {
    const others = this.parts.matcher.otherCopies(this.space, this.rows, this.id, own);
    return [...(own ? [own] : []), ...others.map((row) => new Stream(this.space, row))];
  }

  private removeBackups(memory: Memory, streams: Stream[]): Promise<void> {
    const copies = streams.map((stream) => new RemoteBackups(stream));
    return removeBackups(memory, copies, this.parts.core.privacy);
  }

  private async exchange(memory: Memory, stream: Stream, position: StreamPosition) {
    if (!this.isOn('sync.memory')) return { sent: 0, received: 0 };
    return exchangeRecords(memory, stream, position, {
      mayUpload: () => mayUpload(this.parts.core, this.id),
      onProgress: ({ sent, received }) => this.report({ task: 'memory', done: sent + received }),
    });
  }

  /** Stops yielding as soon as the project is off. */
  private *whileOn(keys: string[]): Generator<string> {
    for (const key of keys) if (mayUpload(this.parts.core, this.id)) yield key;
  }

  private isOn(choice: SyncSwitch): boolean {
    return this.parts.syncSwitches.isOn(choice, this.id);
  }

  private report(progress: Omit<SyncProgress, 'project'>): void {
    this.parts.core.publish('sync/progress', { project: this.id, ...progress });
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
