/** Moves back the times that were stored while the clock was ahead, so that no comparison has to allow for them. */

import { projectOf } from '../memory/memories';
import type { Memory } from '../memory/memory';
import { localDay } from '../models/billing/local-day';
import { refreshCurrentVersion } from '../notes/note-storage';
import { failureOf } from '../protocol/errors';
import type { Store } from '../store/store';
import { CLOCK_SLACK_MS, DAY_MS, isAhead, isClockBehind, isoAt, pullBack } from '../system/clock';
import { keepIdsAfter } from '../system/ids';
import type { Log } from '../system/log';

type Column = readonly [table: string, column: string];

/** Times that only this machine's clock has written. */
const LOCAL_TIMES: Column[] = [
  ['conversations', 'last_at'],
  ['checkpoints', 'at'],
];
/** Times that sync also brings from other machines. */
const SYNCED_TIMES: Column[] = [
  ['versions', 'date'],
  ['walks', 'at'],
];
const ALL_TIMES: Column[] = [
  ...LOCAL_TIMES,
  ...SYNCED_TIMES,
  ['conversations', 'first_at'],
  ['messages', 'at'],
  ['notices', 'at'],
];
/** An ingested turn older than this is backlog, which need not have come after a note that was filed before it. */
const BACKLOG_MS = 30 * DAY_MS;

/** Repairs each store on its first use, and again when the clock has gone back since its last. */
export class ClockRepair {
  private readonly lastUsedAt = new WeakMap<Store, number>();

  constructor(
    private readonly machine: Store,
    private readonly log: Log,
  ) {}

  /** Call it before and after each use of a memory, and without one at the start. It never throws. */
  check(memory?: Memory): void {
    const { machine } = this;
    this.ifDue(machine, () => repairMachine(machine));
    // A team's store has only what teammates wrote.
    if (memory && projectOf(memory.id) === memory.id) this.ifDue(memory.store, () => repairMemory(memory, machine));
  }

  private ifDue(store: Store, repair: () => void): void {
    const due = Date.now() < (this.lastUsedAt.get(store) ?? Infinity) - CLOCK_SLACK_MS;
    try {
      if (due && !isClockBehind()) repair();
      this.lastUsedAt.set(store, Date.now());
    } catch (error) {
      this.log('times not repaired', { code: failureOf(error).code });
    }
  }
}

function repairMachine(machine: Store): void {
  keepIdsAfter(latestIn(machine, ['runs', 'id']));
  const [limit, yesterday] = [Date.now() + CLOCK_SLACK_MS, Date.now() - DAY_MS];
  const isAheadIn = ([table, column]: Column) => machine.count(`SELECT max(${column}) FROM ${table}`) > limit;
  // Spending on a day that has yet to come would use up that day's cap.
  if (isAheadIn(['spend', 'at']))
    machine.run('UPDATE spend SET at = ?, day = ? WHERE at > ?', [yesterday, localDay(yesterday), limit]);
  const starts: Column[] = [
    ['places', 'since'],
    ['backup_starts', 'at'],
    ['synced', 'at'],
  ];
  for (const [table, column] of starts.filter(isAheadIn))
    machine.run(`UPDATE ${table} SET ${column} = ?1 WHERE ${column} > ?1`, [Date.now()]);
}

function repairMemory({ id, store }: Memory, machine: Store): void {
  for (const table of ['versions', 'walks']) keepIdsAfter(latestIn(store, [table, 'id']));
  const onSince = isoAt(machine.count('SELECT on_since FROM projects WHERE id = ?', [id]));
  // In a synced store, a note from the future may just as well mean that this machine's clock is slow.
  const evidence = store.count('SELECT count(*) FROM stream') > 0 ? LOCAL_TIMES : [...LOCAL_TIMES, ...SYNCED_TIMES];
  if (!isAhead(onSince) && !evidence.some((column) => isAhead(latestIn(store, column)))) return;

  const now = isoAt(Date.now());
  const times = ALL_TIMES.flatMap(([table, column]) =>
    store.all<{ time: string | null }>(
      `SELECT DISTINCT ${column} AS time FROM ${table} WHERE ${column} > ?1
       UNION SELECT max(${column}) FROM ${table} WHERE ${column} <= ?1`,
      [now],
    ),
  ).flatMap(({ time }) => time ?? []);
  // The moment of turning on keeps its place among the turns, so none from before it is walked.
  const moves = pullBack(onSince > now ? [...times, onSince] : times);
  store.transact(() => {
    for (const move of moves) store.run('INSERT OR REPLACE INTO redated VALUES (?, ?, ?)', [...move, now]);
    const versions = store.all<{ id: string; note: string }>(
      'SELECT id, note FROM versions WHERE date > ? ORDER BY date DESC',
      [now],
    );
    for (const [table, column] of ALL_TIMES) {
      const moved = `(SELECT became FROM redated WHERE was = ${table}.${column})`;
      store.run(`UPDATE ${table} SET ${column} = ${moved} WHERE ${column} > ?`, [now]);
    }
    for (const version of versions) keepBeforeSuccessors(store, version);
    for (const note of new Set(versions.map((version) => version.note))) refreshCurrentVersion(store, note);
  });
  const movedOnSince = moves.get(onSince);
  if (movedOnSince) machine.run('UPDATE projects SET on_since = ? WHERE id = ?', [Date.parse(movedOnSince), id]);
}

/** Version 0.1.0 went on filing after the clock was put right, so the latest time may belong to a successor. */
function keepBeforeSuccessors(store: Store, { id, note }: { id: string; note: string }): void {
  const [first] = store.all<{ date: string }>(
    `SELECT date FROM versions WHERE note = ? AND parent = ?
     AND (date > ? OR NOT EXISTS (SELECT 1 FROM walks WHERE id = walk AND run IS NOT NULL)) ORDER BY date LIMIT 1`,
    [note, id, isoAt(Date.now() - BACKLOG_MS)],
  );
  if (first) store.run('UPDATE versions SET date = min(date, ?) WHERE id = ?', [isoAt(Date.parse(first.date) - 1), id]);
}

function latestIn(store: Store, [table, column]: Column): string | undefined {
  return store.all<{ latest: string | null }>(`SELECT max(${column}) AS latest FROM ${table}`)[0]?.latest ?? undefined;
}
