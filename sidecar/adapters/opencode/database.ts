/** OpenCode keeps every session in one SQLite file. The path of one of them is `FILE#SESSION_ID`. */
import { basename } from 'node:path';
import { WaymarkError } from '../../protocol/errors';
import { databaseStamp, LiveDatabase } from '../../system/live-database';
import type { SqliteRow } from '../../system/read-only-sqlite';
import { giveWay } from '../../system/time-slices';
import { type JsonObject, isJsonObject, parseJson } from '../../transcripts/json';
import type { ParsedRecord } from '../../transcripts/records';
import type { HistoryDatabase } from '../adapter';

const SESSION_PATH = /^(.+)#(ses[\w-]*)$/s;
/** Few enough that reading them does not delay a recall. */
const MESSAGES_AT_ONCE = 25;
/** While OpenCode writes, a scan would list the sessions again for each one's stamp. A list lasts this many times its cost. */
const LIST_REUSE = 10;

/** `event_sequence` counts the changes to each session. Early databases have only the time of the last. */
const sessionsQuery = (counted: boolean) => `
  SELECT id, parent_id IS NULL AS own, time_created AS createdAt,
    time_updated || ' ' || ${counted ? 'ifnull((SELECT seq FROM event_sequence WHERE aggregate_id = id), 0)' : '0'} AS stamp
  FROM session ORDER BY time_created, id`;
const MESSAGES = `SELECT id, time_created, data FROM message WHERE session_id = ?1 AND (time_created, id) > (?2, ?3)
  ORDER BY time_created, id LIMIT ${MESSAGES_AT_ONCE}`;
const PARTS = 'SELECT id, data FROM part WHERE message_id = ? ORDER BY id';
const NEWER_MESSAGES = `SELECT 'session_message' AS type FROM session_message WHERE session_id = ? AND type = 'user' LIMIT 1`;

interface Session {
  /** False for a subagent's. */
  own: boolean;
  createdAt: number;
  stamp: string;
}

class SessionStore {
  private listed?: { stamp?: string; sessions: Map<string, Session> };
  private reusedUntil = 0;
  private tables = new Set<unknown>();

  constructor(private readonly live: LiveDatabase) {}

  /** Oldest first. */
  sessions(): Map<string, Session> {
    const startedAt = performance.now();
    const stamp = this.live.catchUp();
    if (!this.listed || this.listed.stamp !== stamp)
      this.listed = { stamp, sessions: new Map(stamp ? this.list() : []) };
    this.reusedUntil = performance.now() + LIST_REUSE * (performance.now() - startedAt);
    return this.listed.sessions;
  }

  session(id: string): Session | undefined {
    return (this.listed && performance.now() < this.reusedUntil ? this.listed.sessions : this.sessions()).get(id);
  }

  *records(id: string): Generator<ParsedRecord[]> {
    const { live } = this;
    live.catchUp();
    const [session] = live.all('SELECT * FROM session WHERE id = ?', [id]);
    if (!session) throw new WaymarkError('file-error', `${live.path} has no session ${id}. It may have been deleted.`);
    const { directory, parent_id: parentID, permission } = session;
    yield [{ place: 'the session', record: { info: { id, directory, parentID, permission: jsonIn(permission) } } }];

    let last: SqliteRow | undefined;
    for (;;) {
      const rows = live.all(MESSAGES, [id, Number(last?.time_created ?? -1), String(last?.id)]);
      if (rows.length === 0) break;
      last = rows.at(-1);
      for (const row of rows) yield this.message(row);
    }
    // OpenCode has begun a second layout. A session in it is reported, rather than passed over as empty.
    if (!last && this.tables.has('session_message'))
      yield live.all(NEWER_MESSAGES, [id]).map((record) => ({ place: 'the session', record }));
  }

  private message(row: SqliteRow): ParsedRecord[] {
    const faults: ParsedRecord[] = [];
    const parsed = ({ id, data }: SqliteRow): JsonObject[] => {
      const value = jsonIn(data);
      if (isJsonObject(value)) return [{ ...value, id }];
      faults.push({ place: `row ${String(id)}`, fault: 'is not a JSON object' });
      return [];
    };
    const parts = this.live.all(PARTS, [String(row.id)]).flatMap(parsed);
    const records = parsed(row).map((info) => ({ place: `row ${String(row.id)}`, record: { info, parts } }));
    return [...faults, ...records];
  }

  private list(): [string, Session][] {
    const { live } = this;
    this.tables = new Set(live.all(`SELECT name FROM sqlite_schema WHERE type = 'table'`).map(({ name }) => name));
    // Plugins keep databases of their own in the same folder.
    if (!this.tables.has('session') && (this.tables.size === 0 || basename(live.path) !== 'opencode.db')) return [];
    return live
      .all(sessionsQuery(this.tables.has('event_sequence')))
      .map(({ id, own, createdAt, stamp }) => [
        String(id),
        { own: own === 1, createdAt: Number(createdAt), stamp: String(stamp) },
      ]);
  }
}

const jsonIn = (column: unknown) => (typeof column === 'string' ? parseJson(column) : undefined);

const stores = new Map<string, SessionStore>();

async function storeAt(file: string): Promise<SessionStore> {
  const store = stores.get(file) ?? new SessionStore(await LiveDatabase.at(file));
  stores.set(file, store);
  return store;
}

function split(path: string): [file: string, id: string] {
  const [, file = '', id = ''] = SESSION_PATH.exec(path) ?? [];
  return [file, id];
}

export const database: HistoryDatabase = {
  file: /^opencode.*\.db$/,
  holds: (path) => path.includes('#') && SESSION_PATH.test(path),

  async list(file) {
    const sessions = [...(await storeAt(file)).sessions()];
    return sessions.flatMap(([id, { own }]) => (own && SESSION_PATH.test(`${file}#${id}`) ? `${file}#${id}` : []));
  },

  /** Until the database has been opened, its own stamp stands for each session's. */
  stamp(path) {
    const [file, id] = split(path);
    const store = stores.get(file);
    return store ? store.session(id)?.stamp : databaseStamp(file);
  },

  createdAt(path) {
    const [file, id] = split(path);
    return stores.get(file)?.session(id)?.createdAt;
  },

  async *records(path) {
    const [file, id] = split(path);
    const store = await storeAt(file);
    // Queries never wait for the disk, so a scan of many sessions would otherwise hold the thread throughout.
    await giveWay();
    store.session(id);
    yield* store.records(id);
  },
};
