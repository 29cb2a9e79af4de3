import * as z from 'zod';
import type { Database, Value } from './database';

const Cell = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
type Cell = z.infer<typeof Cell>;

/** What one transaction did to one table: the keys of rows that are gone, and whole rows that are new or changed. */
export const TableChange = z.object({ table: z.string(), gone: z.array(z.array(Cell)), rows: z.array(z.array(Cell)) });
export type TableChange = z.infer<typeof TableChange>;

interface Table {
  name: string;
  columns: string[];
  key: string[];
}

function tablesOf(db: Database): Map<string, Table> {
  const names = db.all<{ name: string }>(
    `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_*'`,
  );
  return new Map(
    names.map(({ name }) => {
      const columns = db.all<{ name: string; pk: number }>('SELECT name, pk FROM pragma_table_info(?)', [name]);
      const key = columns.filter((column) => column.pk > 0).map((column) => `"${column.name}"`);
      if (key.length === 0) throw new Error(`Table ${name} needs a primary key to be journalled`);
      return [name, { name, columns: columns.map((column) => `"${column.name}"`), key }];
    }),
  );
}

const byKey = (table: Table) =>
  `FROM "${table.name}" WHERE ${table.key.map((column) => `${column} = ?`).join(' AND ')}`;
const toCell = (value: Value): Cell =>
  value instanceof Uint8Array ? { base64: Buffer.from(value).toString('base64') } : value;
const toValue = (cell: Cell): Value =>
  cell !== null && typeof cell === 'object' ? Buffer.from(cell.base64, 'base64') : cell;

/**
 * The rows with some keys, given as a JSON list, and at their positions in it. One JSON string is much faster to read out
 * of SQLite than many rows, but it cannot hold a blob or all of a real's digits, so rows with those are left out.
 */
function plainRowsOf(db: Database, { name, columns, key }: Table, keys: string): (Cell[] | undefined)[] {
  const sql = `SELECT json_group_array(json_array(wanted.key, ${columns.map((column) => `own.${column}`).join()}))
    FROM json_each(?) AS wanted CROSS JOIN "${name}" AS own
    ON ${key.map((column, at) => `own.${column} = wanted.value ->> ${at}`).join(' AND ')}
    WHERE ${columns.map((column) => `typeof(own.${column}) NOT IN ('blob', 'real')`).join(' AND ')}`;
  const rows: Cell[][] = [];
  for (const [at, ...row] of JSON.parse(String(db.values(sql, [keys])[0]?.[0])) as [number, ...Cell[]][])
    rows[at] = row;
  return rows;
}

/**
 * Tracks changed rows with triggers, since SQLite's update hook misses an unqualified DELETE and tables without a
 * rowid. The returned function takes the changes made since its last call.
 */
export function captureChanges(db: Database): () => TableChange[] {
  const tables = tablesOf(db);
  const touched = new Map<string, Set<string>>();
  db.define('touched', (table, key) => {
    const keys = touched.get(String(table)) ?? new Set();
    touched.set(String(table), keys.add(String(key)));
  });

  for (const { name, key } of tables.values()) {
    const touch = (row: string) => `SELECT touched('${name}', json_array(${key.map((c) => `${row}.${c}`).join()}));`;
    const bodies = { INSERT: touch('NEW'), UPDATE: touch('OLD') + touch('NEW'), DELETE: touch('OLD') };
    for (const [event, body] of Object.entries(bodies)) {
      db.script(`CREATE TEMP TRIGGER IF NOT EXISTS "${name} ${event}" AFTER ${event} ON "${name}" BEGIN ${body} END`);
    }
  }

  return () => {
    const changes: TableChange[] = [];
    for (const table of tables.values()) {
      const keys = touched.get(table.name);
      if (!keys) continue;
      const change: TableChange = { table: table.name, gone: [], rows: [] };
      const select = `SELECT * ${byKey(table)}`;
      const wanted = `[${[...keys].join()}]`;
      const plainRows = keys.size > 1 ? plainRowsOf(db, table, wanted) : [];
      (JSON.parse(wanted) as (string | number)[][]).forEach((key, at) => {
        const row = plainRows[at] ?? db.values(select, key)[0]?.map(toCell);
        if (row) change.rows.push(row);
        else change.gone.push(key);
      });
      changes.push(change);
    }
    touched.clear();
    return changes;
  };
}

/** Replays transactions in order, on a database of the format that they were written in. */
export function applyChanges(db: Database, transactions: TableChange[][]): void {
  if (transactions.length === 0) return;
  const tables = tablesOf(db);
  // The journal already holds what the store's triggers did, so REPLACE must not fire delete triggers again.
  db.script('PRAGMA recursive_triggers = OFF; BEGIN');
  for (const change of transactions.flat()) {
    const table = tables.get(change.table);
    if (!table) throw new Error(`The journal names a table that the store lacks: ${change.table}`);
    const put = `INSERT OR REPLACE INTO "${table.name}" VALUES (${table.columns.map(() => '?').join()})`;
    for (const key of change.gone) db.run(`DELETE ${byKey(table)}`, key.map(toValue));
    for (const row of change.rows) db.run(put, row.map(toValue));
  }
  db.script('COMMIT; PRAGMA recursive_triggers = ON');
}
