import type { Core } from '../../core/core';
import type { Memory } from '../../memory/memory';
import type { Exchanged } from '../../protocol/sync';
import type { TableChange } from '../../store/changes';
import { bind, moveCursor } from '../binding';
import type { TeamLink } from '../links';
import type { Marks } from '../marks';
import { withSpace } from '../remote/space';
import { listStreams, openStream, streamFor, type Stream } from '../remote/stream';
import { Rounds } from '../rounds';
import { claim, claimLate, markSent, TeamRecord, unsent } from './shares';
import { dropCopies, sharedBody, takeIn } from './teammates';

const THE_TEAM = { gives: ['team'], seeks: ['team'] };
const RECORDS_PER_WRITE = 200;
const SHARED_TABLES = ['notes', 'tombstones', 'shares'];

/** Syncs one project with its team's space: uploads the user's shared notes and downloads teammates'. */
export class Team {
  readonly rounds: Rounds;
  private readonly id: string;
  /** True when the project is off and was checked for notes to unshare since it last changed. */
  private settled = false;

  constructor(
    private readonly core: Core,
    private readonly marks: Marks,
    private readonly project: string,
    readonly link: TeamLink,
  ) {
    this.id = core.memories.ofTeam(project).id;
    const isOn = () => core.switches.onSince(project) !== undefined;
    this.rounds = new Rounds(core, {
      isNeeded: () => isOn() || (!this.settled && marks.of(this.id)?.changed === 1),
      runRound: (signal) => (isOn() ? this.sync(signal, false) : this.sendRemovals(signal)),
    });
  }

  heard({ store }: Memory, changes: readonly TableChange[]): void {
    if (!changes.some(({ table }) => SHARED_TABLES.includes(table))) return;
    if (store.count('SELECT 1 FROM shares LIMIT 1') === 0) return;
    this.settled = false;
    this.marks.changed(this.id);
    this.rounds.soon();
  }

  now(outer: AbortSignal): Promise<Exchanged> {
    return this.rounds.run((signal) => this.sync(signal, true), outer);
  }

  /** Unshares all of the user's notes. It bypasses the scheduler, so stop that first. */
  async takeBack(signal: AbortSignal): Promise<void> {
    const { memories } = this.core;
    await this.sync(signal, true);
    await memories.use(memories.ofProject(this.project), ({ store }) => store.run('UPDATE shares SET version = NULL'));
    await this.sync(signal, true);
  }

  private sync(signal: AbortSignal, force: boolean): Promise<Exchanged> {
    const done = this.marks.begin(this.id);
    return this.inStream(signal, async (stream) => {
      if (!force && !this.marks.isDue(this.id, stream)) return { sent: 0, received: 0 };
      const counts = await this.inStores((own, team) => this.exchange(stream, own, team));
      done(stream);
      return counts;
    });
  }

  /** For a project that is off, which contacts the server only to unshare notes. */
  private async sendRemovals(signal: AbortSignal): Promise<void> {
    await this.inStores(async (own, team) => {
      this.settled = this.due(own, team, true).length === 0;
      if (!this.settled) await this.inStream(signal, (stream) => this.exchange(stream, own, team, true));
    });
  }

  private inStream<T>(signal: AbortSignal, work: (stream: Stream) => Promise<T>): Promise<T> {
    return withSpace(this.link, signal, async (space) =>
      work(await openStream(space, streamFor(space, await listStreams(space), THE_TEAM), THE_TEAM)),
    );
  }

  private inStores<T>(work: (own: Memory, team: Memory) => Promise<T>): Promise<T> {
    const { memories } = this.core;
    return memories.use(memories.ofProject(this.project), (own) =>
      memories.use(memories.ofTeam(this.project), (team) => work(own, team)),
    );
  }

  private due({ store }: Memory, team: Memory, onlyRemovals: boolean): ReturnType<typeof unsent> {
    const claimed = claimLate(store, (key) => sharedBody(team.store, key));
    dropCopies(team, claimed);
    return unsent(store, this.link.author).filter(({ record }) => !(onlyRemovals && record.note));
  }

  private async exchange(stream: Stream, own: Memory, team: Memory, onlyRemovals = false): Promise<Exchanged> {
    const { store } = own;
    const { id, author } = this.link;
    const counts = { sent: 0, received: 0 };
    let { cursor } = await bind(team.store, id, stream);
    for (;;) {
      while (cursor < stream.head) {
        const page = await stream.read(cursor, TeamRecord);
        // The user's own notes are recalled from the project's store, so keep them out of the team's.
        const theirs = store.transact(() =>
          page.values.map((one) => (claim(store, one, author) ? { ...one, note: null } : one)),
        );
        counts.received += takeIn(team, theirs);
        moveCursor(team.store, (cursor = page.cursor), page.unreadable);
      }
      const due = this.due(own, team, onlyRemovals).slice(0, RECORDS_PER_WRITE);
      if (due.length === 0) return counts;
      const written = await stream.write(
        due.map(({ record }) => record),
        cursor,
      );
      store.transact(() => {
        for (const { record, version } of due) if (written.taken.has(record.key)) markSent(store, record.key, version);
      });
      dropCopies(team, [...written.taken]);
      moveCursor(team.store, (cursor = written.cursor));
      counts.sent += written.taken.size;
    }
  }
}
