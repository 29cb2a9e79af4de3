import type { Core } from '../../core/core';
import type { Memory } from '../../memory/memory';
import type { RecordCounts } from '../../protocol/sync';
import type { TableChange } from '../../store/changes';
import { resumeStream, saveAnchor, saveCursor } from '../stream-position';
import type { TeamLink } from '../link-file';
import type { SyncStates } from '../sync-states';
import { withSpace } from '../remote/space';
import { Stream } from '../remote/stream';
import { findStream, listStreams, registerStream } from '../remote/stream-names';
import { SyncScheduler } from '../scheduler';
import { claimOwnRecord, claimArrivedNotes, markSent, TeamRecord, unsentShares } from './shares';
import { dropOwnCopies, sharedBody, applyTeamRecords } from './teammate-notes';

const TEAM_IDENTITY = { lookupNames: ['team'] };
const RECORDS_PER_WRITE = 200;
const SHARED_TABLES = ['notes', 'tombstones', 'shares'];

/** Syncs one project with its team's space: uploads the user's shared notes and downloads teammates'. */
export class TeamSync {
  readonly scheduler: SyncScheduler;
  private readonly id: string;
  /** True when the project is off and was checked for notes to unshare since it last changed. */
  private checkedForRemovals = false;

  constructor(
    private readonly core: Core,
    private readonly states: SyncStates,
    private readonly project: string,
    readonly link: TeamLink,
  ) {
    this.id = core.memories.ofTeam(project).id;
    const isOn = () => core.switches.onSince(project) !== undefined;
    this.scheduler = new SyncScheduler(core, {
      isNeeded: () => isOn() || (!this.checkedForRemovals && states.get(this.id)?.changed === 1),
      runRound: (signal) => (isOn() ? this.sync(signal, false) : this.sendRemovals(signal)),
    });
  }

  onCommit({ store }: Memory, changes: readonly TableChange[]): void {
    if (!changes.some(({ table }) => SHARED_TABLES.includes(table))) return;
    if (store.count('SELECT 1 FROM shares LIMIT 1') === 0) return;
    this.checkedForRemovals = false;
    this.states.markChanged(this.id);
    this.scheduler.syncSoon();
  }

  /** A project that was turned off fetches and unshares, and uploads nothing. */
  syncNow(outer: AbortSignal): Promise<RecordCounts> {
    return this.scheduler.run(
      (signal) =>
        this.core.switches.isTurnedOff(this.project) ? this.fetchAndUnshare(signal) : this.sync(signal, true),
      outer,
    );
  }

  /** Unshares all of the user's notes. It bypasses the scheduler, so stop that first. */
  async unshareAll(signal: AbortSignal): Promise<void> {
    const { memories } = this.core;
    await this.fetchAndUnshare(signal);
    await memories.use(memories.ofProject(this.project), ({ store }) => store.run('UPDATE shares SET version = NULL'));
    await this.fetchAndUnshare(signal);
  }

  /** Whether the team still has a note that was unshared, forgotten or rejected here. */
  hasUnsentRemovals(): Promise<boolean> {
    const { memories } = this.core;
    return memories.useExisting([memories.ofProject(this.project)], (open) =>
      open.some(({ store }) => unsentShares(store, this.link.author).some(({ record }) => !record.note)),
    );
  }

  private fetchAndUnshare(signal: AbortSignal): Promise<RecordCounts> {
    return this.inStream(signal, (stream) => this.inStores((own, team) => this.exchange(stream, own, team, true)));
  }

  private sync(signal: AbortSignal, force: boolean): Promise<RecordCounts> {
    const done = this.states.beginSync(this.id);
    return this.inStream(signal, async (stream) => {
      if (!force && !this.states.needsSync(this.id, stream)) return { sent: 0, received: 0 };
      const counts = await this.inStores((own, team) => this.exchange(stream, own, team));
      done(stream);
      return counts;
    });
  }

  /** For a project that is off, which contacts the server only to unshare notes. */
  private async sendRemovals(signal: AbortSignal): Promise<void> {
    await this.inStores(async (own, team) => {
      this.checkedForRemovals = this.pendingUploads(own, team, true).length === 0;
      if (!this.checkedForRemovals) await this.inStream(signal, (stream) => this.exchange(stream, own, team, true));
    });
  }

  private inStream<T>(signal: AbortSignal, work: (stream: Stream) => Promise<T>): Promise<T> {
    return withSpace(this.link, signal, async (space) => {
      const found = findStream(space, await listStreams(space), TEAM_IDENTITY);
      return work(new Stream(space, await registerStream(space, found, TEAM_IDENTITY)));
    });
  }

  private inStores<T>(work: (own: Memory, team: Memory) => Promise<T>): Promise<T> {
    const { memories } = this.core;
    return memories.use(memories.ofProject(this.project), (own) =>
      memories.use(memories.ofTeam(this.project), (team) => work(own, team)),
    );
  }

  private pendingUploads({ store }: Memory, team: Memory, onlyRemovals: boolean): ReturnType<typeof unsentShares> {
    const claimed = claimArrivedNotes(store, (key) => sharedBody(team.store, key));
    dropOwnCopies(team, claimed);
    return unsentShares(store, this.link.author).filter(({ record }) => !(onlyRemovals && record.note));
  }

  private async exchange(stream: Stream, own: Memory, team: Memory, onlyRemovals = false): Promise<RecordCounts> {
    const { store } = own;
    const { id, author } = this.link;
    const counts = { sent: 0, received: 0 };
    let { cursor } = await resumeStream(team.store, id, stream);
    for (;;) {
      while (cursor < stream.head) {
        const page = await stream.read(cursor, TeamRecord);
        // The user's own notes are recalled from the project's store, so keep them out of the team's.
        const theirs = store.transact(() =>
          page.values.map((one) => (claimOwnRecord(store, one, author) ? { ...one, note: null } : one)),
        );
        counts.received += applyTeamRecords(team, theirs);
        saveCursor(team.store, (cursor = page.cursor), page.unreadable);
      }
      const due = this.pendingUploads(own, team, onlyRemovals).slice(0, RECORDS_PER_WRITE);
      if (due.length === 0) break;
      const written = await stream.write(
        due.map(({ record }) => record),
        cursor,
      );
      store.transact(() => {
        for (const { record, version } of due) if (written.taken.has(record.key)) markSent(store, record.key, version);
      });
      dropOwnCopies(team, [...written.taken]);
      saveCursor(team.store, (cursor = written.cursor));
      counts.sent += written.taken.size;
    }
    await saveAnchor(team.store, stream, cursor);
    return counts;
  }
}
