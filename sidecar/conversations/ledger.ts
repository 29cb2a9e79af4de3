import type { Bill } from '../protocol/bill';
import type { Store } from '../store/store';

/** What one walk did, as note ids. The names are looked up when it is shown, so a forgotten name is stored nowhere. */
export type Effects = Record<'created' | 'updated' | 'protected', string[]>;

export interface WalkRecord {
  id: string;
  conversation: string;
  /** The id of the last message walked. */
  message: string;
  distiller: string;
  run?: string;
  effects?: Effects;
  bill: Bill;
}

/** A message is owed unless it is marked or private. With a date, marks made before that date do not count. */
const OWED = `NOT EXISTS (
    SELECT 1 FROM ledger JOIN walks ON walks.id = ledger.walk WHERE ledger.message = own.key AND walks.at >= ?1)
  AND own.key NOT IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))`;

/** Which messages have been walked, and by which distiller. */
export class Ledger {
  private owedCache?: Set<string>;

  constructor(private readonly store: Store) {
    store.onCommit((changes) => {
      if (changes.some(({ table }) => ['messages', 'ledger', 'conversations'].includes(table)))
        this.owedCache = undefined;
    });
  }

  /** The keys of the conversations that have unmarked messages. `redoSince` leaves earlier marks out of account. */
  owed(redoSince?: string): ReadonlySet<string> {
    const query = () => {
      const sql = `SELECT key FROM conversations AS c
        WHERE EXISTS (SELECT 1 FROM messages AS own WHERE own.conversation = c.key AND ${OWED})`;
      return new Set(this.store.all<{ key: string }>(sql, [redoSince ?? '']).map(({ key }) => key));
    };
    return redoSince ? query() : (this.owedCache ??= query());
  }

  /** Which of these messages are owed. They need not be in the catalogue. */
  unmarked(messageKeys: readonly string[], redoSince = ''): Set<string> {
    const sql = `SELECT key FROM (SELECT value AS key FROM json_each(?2)) AS own WHERE ${OWED}`;
    return new Set(
      this.store.all<{ key: string }>(sql, [redoSince, JSON.stringify(messageKeys)]).map(({ key }) => key),
    );
  }

  hasUnmarkedSince(conversation: string, since: string): boolean {
    const sql = `SELECT 1 FROM messages AS own WHERE conversation = ?2 AND at >= ?3 AND ${OWED} LIMIT 1`;
    return this.store.count(sql, ['', conversation, since]) > 0;
  }

  /** How many turns that were said since some time wait for a live walk. */
  waitingTurns(since: string): number {
    const sql = `SELECT count(DISTINCT key) FROM messages AS own WHERE role = 'user' AND at >= ?2 AND ${OWED}
      AND conversation IN (SELECT key FROM conversations WHERE live AND last_at >= ?2)`;
    return this.store.count(sql, ['', since]);
  }

  /** The keys of the messages that this conversation shares with a private one, or all of them if it is private. */
  hidden(conversation: string): Set<string> {
    const sql = `SELECT key FROM messages WHERE conversation = ?
      AND key IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))`;
    return new Set(this.store.all<{ key: string }>(sql, [conversation]).map(({ key }) => key));
  }

  /** Call it in the transaction that files the walk's notes, so a crash neither loses a turn nor files it twice. */
  mark(walk: WalkRecord, messageKeys: string[]): void {
    const { id, conversation, message, distiller, run, effects, bill } = walk;
    const values = [id, conversation, message, distiller, run, new Date().toISOString()];
    this.store.run('INSERT INTO walks VALUES (?, ?, ?, ?, ?, ?, ?, ?)', [
      ...values,
      effects && JSON.stringify(effects),
      JSON.stringify(bill),
    ]);
    for (const key of messageKeys) this.store.run('INSERT OR IGNORE INTO ledger VALUES (?, ?)', [key, id]);
  }

  hasWalksOf(run: string): boolean {
    return this.store.count('SELECT 1 FROM walks WHERE run = ? LIMIT 1', [run]) > 0;
  }

  /** Leaves a run's turns as they stood before it. */
  unmarkRun(run: string): void {
    this.store.run('DELETE FROM ledger WHERE walk IN (SELECT id FROM walks WHERE run = ?)', [run]);
    this.store.run('DELETE FROM walks WHERE run = ?', [run]);
  }

  /** The latest walks that left a footprint, newest first. */
  trail(limit: number): (WalkRecord & { effects: Effects; at: string })[] {
    type Row = Omit<WalkRecord, 'bill' | 'run'> & { at: string; footprint: string; bill: string; run: string | null };
    const sql = 'SELECT * FROM walks WHERE footprint IS NOT NULL ORDER BY id DESC LIMIT ?';
    return this.store.all<Row>(sql, [limit]).map(({ footprint, bill, run, ...walk }) => ({
      ...walk,
      run: run ?? undefined,
      effects: JSON.parse(footprint) as Effects,
      bill: JSON.parse(bill) as Bill,
    }));
  }
}
