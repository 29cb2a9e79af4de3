import type { Bill } from '../protocol/bill';
import type { TableChange } from '../store/changes';
import type { Store } from '../store/store';

/** The ids of the notes that one walk affected. Names are looked up for display, so a forgotten name is stored nowhere. */
export type WalkEffects = Record<'created' | 'updated' | 'protected', string[]>;

export interface LedgerWalk {
  id: string;
  conversation: string;
  /** The id of the last message walked. */
  message: string;
  distiller: string;
  run?: string;
  effects?: WalkEffects;
  bill: Bill;
}

/** SQL for whether the message `own` is owed: not marked and not private. Marks made before the date `?1` are ignored. */
const OWED = `NOT EXISTS (
    SELECT 1 FROM ledger JOIN walks ON walks.id = ledger.walk WHERE ledger.message = own.key AND walks.at >= ?1)
  AND own.key NOT IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))`;

const HAS_OWED = `EXISTS (SELECT 1 FROM messages AS own WHERE own.conversation = c.key AND ${OWED})`;

/** Which messages have been walked, and by which distiller. */
export class Ledger {
  /** Updated incrementally on each commit, because the status asks for it after every walk. */
  private cache?: { owed: Set<string>; privateKeys: string };

  constructor(private readonly store: Store) {
    store.onCommit((changes) => this.updateCache(changes));
  }

  /** The keys of the conversations that have unmarked messages. Marks made before `redoSince` are ignored. */
  owed(redoSince?: string): ReadonlySet<string> {
    const query = () => new Set(this.keys(`SELECT key FROM conversations AS c WHERE ${HAS_OWED}`, [redoSince ?? '']));
    return redoSince ? query() : (this.cache ??= { owed: query(), privateKeys: this.privateKeys() }).owed;
  }

  /** Which of these conversations a redo has yet to take. It is quick, since most are found at their first message. */
  owedAmong(conversations: readonly string[], redoSince: string): Set<string> {
    const sql = `SELECT key FROM (SELECT value AS key FROM json_each(?2)) AS c WHERE ${HAS_OWED}`;
    return new Set(this.keys(sql, [redoSince, JSON.stringify(conversations)]));
  }

  /** Which of these messages are owed. They need not be in the catalogue. */
  unmarked(messageKeys: readonly string[], redoSince = ''): Set<string> {
    const sql = `SELECT key FROM (SELECT value AS key FROM json_each(?2)) AS own WHERE ${OWED}`;
    return new Set(this.keys(sql, [redoSince, JSON.stringify(messageKeys)]));
  }

  hasUnmarkedSince(conversation: string, since: string): boolean {
    const sql = `SELECT 1 FROM messages AS own WHERE conversation = ?2 AND at >= ?3 AND ${OWED} LIMIT 1`;
    return this.store.count(sql, ['', conversation, since]) > 0;
  }

  /** Whether anything that was said before a date is still owed. */
  owesBefore(date: string): boolean {
    const sql = `SELECT 1 FROM messages AS own
      WHERE conversation IN (SELECT value FROM json_each(?3)) AND at < ?2 AND ${OWED} LIMIT 1`;
    return this.store.count(sql, ['', date, JSON.stringify([...this.owed()])]) > 0;
  }

  /** How many turns dated `since` or later wait for a live walk. */
  waitingTurns(since: string): number {
    const sql = `SELECT count(DISTINCT key) FROM messages AS own WHERE role = 'user' AND at >= ?2 AND ${OWED}
      AND conversation IN (SELECT key FROM conversations WHERE live AND last_at >= ?2)`;
    return this.store.count(sql, ['', since]);
  }

  /** The keys of the messages that this conversation shares with a private one, or all of them if it is private. */
  privateMessageKeys(conversation: string): Set<string> {
    const sql = `SELECT key FROM messages WHERE conversation = ?
      AND key IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))`;
    return new Set(this.keys(sql, [conversation]));
  }

  /** Call it in the transaction that saves the walk's notes, so that a crash neither loses a turn nor files it twice. */
  mark(walk: LedgerWalk, messageKeys: string[]): void {
    const { id, conversation, message, distiller, run, effects, bill } = walk;
    const values = [id, conversation, message, distiller, run, new Date().toISOString()];
    this.store.run('INSERT INTO walks VALUES (?, ?, ?, ?, ?, ?, ?, ?)', [
      ...values,
      effects && JSON.stringify(effects),
      JSON.stringify(bill),
    ]);
    this.store.run('INSERT OR IGNORE INTO ledger SELECT value, ? FROM json_each(?)', [id, JSON.stringify(messageKeys)]);
  }

  /** The keys of the conversations with a message that this distiller has walked, and no other. */
  walkedOnlyBy(distiller: string): Set<string> {
    const sql = `SELECT DISTINCT conversation AS key FROM messages WHERE messages.key IN (
      SELECT ledger.message FROM ledger JOIN walks ON walks.id = ledger.walk
      GROUP BY ledger.message HAVING min(distiller = ?))`;
    return new Set(this.keys(sql, [distiller]));
  }

  hasWalks(): boolean {
    return this.store.count('SELECT 1 FROM walks LIMIT 1') > 0;
  }

  hasWalksOf(run: string): boolean {
    return this.store.count('SELECT 1 FROM walks WHERE run = ? LIMIT 1', [run]) > 0;
  }

  /** Removes a run's marks, so that the turns that only it walked are owed again. */
  unmarkRun(run: string): void {
    this.store.run('DELETE FROM ledger WHERE walk IN (SELECT id FROM walks WHERE run = ?)', [run]);
    this.store.run('DELETE FROM walks WHERE run = ?', [run]);
  }

  /** The latest walks that left a footprint, newest first. */
  recentWalks(limit: number): (LedgerWalk & { effects: WalkEffects; at: string })[] {
    type Row = Omit<LedgerWalk, 'bill' | 'run'> & { at: string; footprint: string; bill: string; run: string | null };
    const sql = 'SELECT * FROM walks WHERE footprint IS NOT NULL ORDER BY id DESC LIMIT ?';
    return this.store.all<Row>(sql, [limit]).map(({ footprint, bill, run, ...walk }) => ({
      ...walk,
      run: run ?? undefined,
      effects: JSON.parse(footprint) as WalkEffects,
      bill: JSON.parse(bill) as Bill,
    }));
  }

  private updateCache(changes: TableChange[]): void {
    const { cache } = this;
    if (!cache) return;
    const firstColumn = (name: string) =>
      changes.flatMap(({ table, gone, rows }) => (table === name ? [...gone, ...rows].map(([cell]) => cell) : []));
    if (firstColumn('conversations').length > 0 && this.privateKeys() !== cache.privateKeys) {
      this.cache = undefined;
      return;
    }
    const [messages, conversations] = [firstColumn('ledger'), firstColumn('messages')];
    if (messages.length + conversations.length === 0) return;
    // A private conversation that gains a message hides it in its forks too.
    const touched = this.keys(
      `SELECT DISTINCT conversation AS key FROM messages WHERE key IN (SELECT value FROM json_each(?1)
         UNION SELECT key FROM messages WHERE conversation IN (SELECT value FROM json_each(?2)))
       UNION SELECT value FROM json_each(?2)`,
      [JSON.stringify(messages), JSON.stringify([...new Set(conversations)])],
    );
    for (const key of touched) {
      const owed = this.store.count(`SELECT ${HAS_OWED} FROM (SELECT ?2 AS key) AS c`, ['', key]) > 0;
      if (owed) cache.owed.add(key);
      else cache.owed.delete(key);
    }
  }

  private privateKeys(): string {
    return this.keys('SELECT key FROM conversations WHERE private ORDER BY key', []).join('\n');
  }

  private keys(sql: string, params: string[]): string[] {
    return this.store.all<{ key: string }>(sql, params).map(({ key }) => key);
  }
}
