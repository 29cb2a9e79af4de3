import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import initSqlJs, { type Database as Engine, type SqlJsStatic, type Statement } from 'sql.js';

export type Value = string | number | Uint8Array | null;
export type Parameter = Value | boolean | undefined;

/** One SQLite database in memory, with its statements cached. */
export interface Database {
  /** `Row` is not validated, since it describes our own tables. */
  all<Row>(sql: string, params?: readonly Parameter[]): Row[];
  values(sql: string, params?: readonly Parameter[]): Value[][];
  /** Returns the number of rows changed. */
  run(sql: string, params?: readonly Parameter[]): number;
  script(sql: string): void;
  define(name: string, body: (a: Value, b: Value) => void): void;
  /** The whole database as a file. Functions and temporary triggers are gone afterwards. */
  export(): Buffer<ArrayBuffer>;
  close(): void;
}

const PRAGMAS = `PRAGMA secure_delete = ON; PRAGMA journal_mode = MEMORY; PRAGMA recursive_triggers = ON;
  PRAGMA locking_mode = EXCLUSIVE`;

let engine: Promise<SqlJsStatic> | undefined;

/** Compiles SQLite once, and returns a function that opens a database image, or an empty database. */
export async function loadSqlite(): Promise<(image?: Buffer) => Database> {
  // A bundle has the binary beside it. Unbundled, sql.js finds its own.
  const binary = join(__dirname, 'sql-wasm.wasm');
  engine ??= initSqlJs(existsSync(binary) ? { wasmBinary: new Uint8Array(readFileSync(binary)).buffer } : {});
  const sqlite = await engine;
  return (image) => wrap(new sqlite.Database(image));
}

/** sql.js would cut text at a NUL and garble half a surrogate pair. */
function toStorableText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\ufffd');
}

function toSqlValue(param: Parameter): Value {
  if (typeof param === 'string') return toStorableText(param);
  return typeof param === 'boolean' ? Number(param) : (param ?? null);
}

/**
 * Rewrites `?` as `+?`. SQLite recompiles a statement for each new value of a parameter that affects a partial index or
 * a LIMIT, which costs many times the query. A unary plus hides the parameter from the planner and changes no value.
 */
function withOpaqueParameters(sql: string): string {
  return sql.replace(/'[^']*'|"[^"]*"|--.*|\?/g, (token) => (token === '?' ? '+?' : token));
}

function wrap(db: Engine): Database {
  const statements = new Map<string, Statement>();
  /** Cached by statement, since fetching them costs about as much as reading a row. A script may change the schema. */
  const columnNames = new Map<string, string[]>();
  db.exec(PRAGMAS);

  function withStatement<T>(sql: string, params: readonly Parameter[], use: (statement: Statement) => T): T {
    const statement = statements.get(sql) ?? db.prepare(withOpaqueParameters(sql));
    statements.set(sql, statement);
    try {
      statement.bind(params.map(toSqlValue));
      return use(statement);
    } finally {
      statement.reset();
    }
  }

  return {
    all: <Row>(sql: string, params: readonly Parameter[] = []) =>
      withStatement(sql, params, (statement) => {
        const rows: Record<string, Value | undefined>[] = [];
        let columns = columnNames.get(sql);
        while (statement.step()) {
          const values = statement.get();
          const row: (typeof rows)[number] = {};
          if (columns?.length !== values.length) columnNames.set(sql, (columns = statement.getColumnNames()));
          columns.forEach((column, index) => (row[column] = values[index]));
          rows.push(row);
        }
        return rows as Row[];
      }),
    values: (sql, params = []) =>
      withStatement(sql, params, (statement) => {
        const rows: Value[][] = [];
        while (statement.step()) rows.push(statement.get());
        return rows;
      }),
    run: (sql, params = []) =>
      withStatement(sql, params, (statement) => {
        statement.step();
        return db.getRowsModified();
      }),
    script(sql) {
      columnNames.clear();
      db.exec(sql);
    },
    define: (name, body) => void db.create_function(name, body),
    export() {
      statements.clear();
      const image = db.export();
      db.exec(PRAGMAS);
      return Buffer.from(image.buffer as ArrayBuffer, image.byteOffset, image.byteLength);
    },
    close: () => db.close(),
  };
}
