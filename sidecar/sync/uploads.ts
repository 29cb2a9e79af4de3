import type { Memory } from '../memory/memory';
import type { TableChange } from '../store/changes';
import type { Store } from '../store/store';
import type { ServerLink, TeamLink } from './link-file';
import { CONVERSATION_TABLES, pendingBackupRemovals } from './personal/upload-backups';
import { describeAddress } from './remote/connection-string';
import { resendBackupRemovals, type StreamPosition } from './stream-position';

/** The tables that record what was erased from notes. */
const ERASURE_TABLES = ['tombstones', 'erased_versions'];

/** A server, or a former team, that holds uploads. */
export interface Holder {
  kind: 'server' | 'team';
  /** The salt of its space. */
  space: string;
  /** Empty, like `space`, if only its stream is known. */
  name: string;
}

const nameOf = ({ url, schema }: ServerLink) => `${describeAddress(url)}, schema ${schema}`;

/**
 * Where this machine's stores have been uploaded, and whether an erasure has yet to get there. It outlasts the links
 * and every setting, since the uploads do.
 */
export class Uploads {
  /** Erasures per store, to detect one made while others are being sent. */
  private readonly erasureCounts = new Map<string, number>();

  constructor(private readonly machine: Store) {}

  /** The streams that a store has synced with, the latest first. */
  streamsOf(store: string, { salt }: ServerLink): string[] {
    const sql = `SELECT stream FROM uploads WHERE store = ? AND space IN (?, '') ORDER BY position DESC`;
    return this.machine.all<{ stream: string }>(sql, [store, salt]).map(({ stream }) => stream);
  }

  /** Makes a stream the store's latest. It may hold what the store has erased, so that is checked. */
  record({ id, store }: Memory, stream: string, link?: ServerLink): void {
    this.machine.run(
      'INSERT OR REPLACE INTO uploads SELECT ?, ?, ?, ?, coalesce(max(position), 0) + 1, ? FROM uploads',
      [id, stream, link?.salt ?? '', link ? nameOf(link) : '', hasErasures(store)],
    );
  }

  /** The stores whose stream is known only to themselves, as it was in format 1. */
  unlisted(): string[] {
    return this.machine.all<{ store: string }>('SELECT store FROM unlisted_uploads').map(({ store }) => store);
  }

  /** Lists the stream of such a store. `memory` is undefined if the store does not exist. */
  adopt(id: string, memory: Memory | undefined, link?: ServerLink): void {
    if (this.machine.count('SELECT 1 FROM unlisted_uploads WHERE store = ?', [id]) === 0) return;
    const position = memory?.store.all<StreamPosition>('SELECT * FROM stream')[0];
    this.machine.transact(() => {
      this.machine.run('DELETE FROM unlisted_uploads WHERE store = ?', [id]);
      if (position) this.record(memory, position.id, position.link === link?.id ? link : undefined);
    });
    if (position) resendBackupRemovals(memory.store);
  }

  /** Call after a store's commit. Returns true if it erased something that may have been uploaded. */
  onCommit(memory: Memory, changes: readonly TableChange[], link?: ServerLink): boolean {
    const { id, store } = memory;
    const touches = (tables: string[]) => changes.some(({ table }) => tables.includes(table));
    if (!touches([...ERASURE_TABLES, ...CONVERSATION_TABLES])) return false;
    this.adopt(id, memory, link);
    for (const [note] of changes.find(({ table }) => table === 'tombstones')?.rows ?? []) {
      if (typeof note === 'string')
        this.machine.run('UPDATE left_shares SET pending = 1 WHERE project = ? AND note = ?', [id, note]);
    }
    if (this.machine.count('SELECT 1 FROM uploads WHERE store = ?', [id]) === 0) return false;
    if (!touches(ERASURE_TABLES) && pendingBackupRemovals(store).length === 0) return false;
    this.erasureCounts.set(id, (this.erasureCounts.get(id) ?? 0) + 1);
    this.machine.run('UPDATE uploads SET pending = 1 WHERE store = ? AND NOT pending', [id]);
    return true;
  }

  /** The stores that have been uploaded anywhere. */
  stores(): string[] {
    return this.machine.all<{ store: string }>('SELECT DISTINCT store FROM uploads').map(({ store }) => store);
  }

  /** The stores with an erasure to send through a link. */
  pendingStores({ salt }: ServerLink): string[] {
    const sql = `SELECT DISTINCT store FROM uploads WHERE pending AND space IN (?, '')`;
    return this.machine.all<{ store: string }>(sql, [salt]).map(({ store }) => store);
  }

  /** Call before sending a store's erasures, and call the returned function once every copy has them. */
  beginErasing(store: string, { salt }: ServerLink): () => void {
    const before = this.erasureCounts.get(store);
    return () => {
      if (this.erasureCounts.get(store) !== before) return;
      this.machine.run(`UPDATE uploads SET pending = 0 WHERE store = ? AND space IN (?, '')`, [store, salt]);
    };
  }

  /** Those that an erasure in any of the stores has yet to reach. */
  unerased(stores: string[]): Holder[] {
    return this.machine.all(
      `SELECT 'server' AS kind, space, server AS name FROM uploads WHERE pending AND store IN (SELECT value FROM json_each(?1))
       UNION SELECT 'team', space, team FROM left_shares WHERE pending AND project IN (SELECT value FROM json_each(?1))`,
      [JSON.stringify(stores)],
    );
  }

  /** Those that hold a store's uploads, or with no store any of this machine's. */
  holders(store?: string): Holder[] {
    return this.machine.all(
      `SELECT 'server' AS kind, space, server AS name FROM uploads WHERE store = coalesce(?1, store)
       UNION SELECT 'team', space, team FROM left_shares WHERE project = coalesce(?1, project)`,
      [store],
    );
  }

  /** Call after a setup. The database may have moved. */
  relink(link: ServerLink): void {
    this.machine.transact(() => {
      // Another salt at the same address means that the earlier space was erased.
      this.machine.run('DELETE FROM uploads WHERE server = ? AND space != ?', [nameOf(link), link.salt]);
      this.machine.run('UPDATE uploads SET server = ? WHERE space = ?', [nameOf(link), link.salt]);
    });
  }

  /** Has all of a store's erasures sent again, since the database may have been restored from before them. */
  resendErasures({ id, store }: Memory, { salt }: ServerLink): void {
    if (hasErasures(store))
      this.machine.run('UPDATE uploads SET pending = 1 WHERE store = ? AND space = ?', [id, salt]);
  }

  /** Stops tracking a store's uploads in a space, or with no store everyone's. */
  drop({ salt }: ServerLink, store?: string): void {
    this.machine.run(`DELETE FROM uploads WHERE space IN (?, '') AND store = coalesce(?, store)`, [salt, store]);
  }

  /** Records the notes that stay with a team which the project is leaving. */
  leaveShares({ id, store }: Memory, { salt, space }: TeamLink): void {
    const shares = store.all<{ note: string; gone: number }>(
      `SELECT note, version IS NULL OR note NOT IN (SELECT id FROM notes) AS gone FROM shares WHERE sent != ''`,
    );
    this.machine.transact(() => {
      for (const { note, gone } of shares)
        this.machine.run('INSERT OR REPLACE INTO left_shares VALUES (?, ?, ?, ?, ?)', [id, note, salt, space, gone]);
    });
  }

  /** Call on joining a team, whose sync tracks those notes again. */
  rejoinTeam(project: string, { salt }: TeamLink): void {
    this.machine.run('DELETE FROM left_shares WHERE project = ? AND space = ?', [project, salt]);
  }
}

function hasErasures(store: Store): boolean {
  const hasRows = (table: string) => store.count(`SELECT 1 FROM ${table} LIMIT 1`) > 0;
  const hasPrivate = store.count('SELECT 1 FROM conversations WHERE private LIMIT 1') > 0;
  return hasPrivate || [...ERASURE_TABLES, 'deleted_conversations'].some(hasRows);
}
