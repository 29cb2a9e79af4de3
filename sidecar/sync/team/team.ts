import type { Memory } from '../../memory/memory';
import type { Exchanged } from '../../protocol/sync';
import type { TableChange } from '../../store/changes';
import { bind, moveCursor } from '../binding';
import type { TeamLink } from '../links';
import type { Marks } from '../marks';
import { roundsOf, type SyncParts } from '../parts';
import { withSpace } from '../remote/space';
import { listStreams, openStream, streamFor, type Stream } from '../remote/stream';
import type { Rounds } from '../rounds';
import { claim, markSent, TeamRecord, unsent } from './shares';
import { takeIn } from './teammates';

const THE_TEAM = { gives: ['team'], seeks: ['team'] };
const RECORDS_PER_WRITE = 200;

/** One project's membership of a team's space. */
export class Team {
  readonly rounds: Rounds;
  private readonly id: string;

  constructor(
    private readonly parts: SyncParts,
    private readonly marks: Marks,
    private readonly project: string,
    readonly link: TeamLink,
  ) {
    this.id = parts.memories.ofTeam(project).id;
    this.rounds = roundsOf(parts, {
      wanted: () => parts.switches.onSince(project) !== undefined,
      round: (signal) => this.sync(signal, false),
    });
  }

  heard({ store }: Memory, changes: readonly TableChange[]): void {
    if (!changes.some(({ table }) => table === 'notes' || table === 'shares')) return;
    if (store.count('SELECT 1 FROM shares LIMIT 1') === 0) return;
    this.marks.changed(this.id);
    this.rounds.soon();
  }

  now(outer: AbortSignal): Promise<Exchanged> {
    return this.rounds.run((signal) => this.sync(signal, true), outer);
  }

  /** Takes back all that the person has shared. It does not wait its turn, so stop the rounds first. */
  async takeBack(signal: AbortSignal): Promise<void> {
    const { memories } = this.parts;
    await this.sync(signal, true);
    await memories.use(memories.ofProject(this.project), ({ store }) => store.run('UPDATE shares SET version = NULL'));
    await this.sync(signal, true);
  }

  private sync(signal: AbortSignal, asked: boolean): Promise<Exchanged> {
    const { memories } = this.parts;
    const done = this.marks.begin(this.id);
    return withSpace(this.link, signal, async (space) => {
      const stream = await openStream(space, streamFor(space, await listStreams(space), THE_TEAM), THE_TEAM);
      if (!asked && !this.marks.isDue(this.id, stream)) return { sent: 0, received: 0 };
      const counts = await memories.use(memories.ofProject(this.project), (own) =>
        memories.use(memories.ofTeam(this.project), (team) => this.exchange(stream, own, team)),
      );
      done(stream);
      return counts;
    });
  }

  private async exchange(stream: Stream, { store }: Memory, team: Memory): Promise<Exchanged> {
    const { id, author } = this.link;
    const counts = { sent: 0, received: 0 };
    let { cursor } = await bind(team.store, id, stream);
    for (;;) {
      while (cursor < stream.head) {
        const page = await stream.read(cursor, TeamRecord);
        // The person's own note is recalled from the project, so no copy of it stays among the teammates'.
        const theirs = store.transact(() =>
          page.values.map((one) => (claim(store, one, author) ? { ...one, note: null } : one)),
        );
        counts.received += takeIn(team, theirs);
        moveCursor(team.store, (cursor = page.cursor), page.unreadable);
      }
      const due = unsent(store, author).slice(0, RECORDS_PER_WRITE);
      if (due.length === 0) return counts;
      const written = await stream.write(
        due.map(({ record }) => record),
        cursor,
      );
      store.transact(() => {
        for (const { record, version } of due) if (written.taken.has(record.key)) markSent(store, record.key, version);
      });
      moveCursor(team.store, (cursor = written.cursor));
      counts.sent += written.taken.size;
    }
  }
}
