/**
 * SQLite over real files, a page at a time. Its file layer here can only read: it takes no lock, and has no way to
 * write, make or delete a file. sql.js cannot do this job, since it holds a whole database in memory and ignores the
 * write-ahead log.
 */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Sqlite3Static, SqlValue } from '@sqlite.org/sqlite-wasm';
import { ifPresent } from './files';

/** No query here uses a blob. */
export type SqliteRow = Record<string, string | number | bigint | null>;

/** Sees the database as it was at the first query. No file stays open between queries. */
export interface ReadOnlyConnection {
  all(sql: string, values?: SqlValue[]): SqliteRow[];
  close(): void;
}

export type Connect = (path: string) => ReadOnlyConnection;

const VFS = 'read-only';
/** The names by which SQLite knows the files of every connection. */
const [MAIN, LOG] = ['main', 'main-wal'];
/** In exclusive mode SQLite indexes the log in its own memory, and so leaves the owner's `-shm` file alone. */
const SETUP = 'PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -2000';

/** The descriptors of the query that is running, by SQLite's names. A log that does not exist reads as empty. */
let descriptors: Record<string, number | undefined> = {};

/** Compiles SQLite. Call it once. */
export async function loadReadOnlySqlite(): Promise<Connect> {
  // It would print each error that it throws.
  Object.assign(globalThis, { sqlite3ApiConfig: { warn: () => undefined } });
  const sqlite = await (await import('@sqlite.org/sqlite-wasm')).default();
  installFileLayer(sqlite);
  return (path) => {
    const database = withFiles(path, () => new sqlite.oo1.DB(MAIN, 'r', VFS));
    let setup: string | undefined = SETUP;
    return {
      all: (sql, values) =>
        withFiles(path, () => {
          if (setup) database.exec(setup);
          setup = undefined;
          return database.selectObjects(sql, values) as SqliteRow[];
        }),
      close: () => database.close(),
    };
  };
}

function withFiles<Result>(path: string, work: () => Result): Result {
  try {
    descriptors[MAIN] = openSync(path, 'r');
    descriptors[LOG] = ifPresent(() => openSync(`${path}-wal`, 'r'));
    return work();
  } finally {
    for (const descriptor of Object.values(descriptors)) if (descriptor !== undefined) closeSync(descriptor);
    descriptors = {};
  }
}

function installFileLayer({ capi, wasm, vfs }: Sqlite3Static): void {
  const names = new Map<number, string>();
  const descriptorOf = (file: number) => descriptors[names.get(file) ?? ''];
  /** An exception must not pass through SQLite's own frames. */
  const attempt = (work: () => boolean) => {
    try {
      return work() ? capi.SQLITE_OK : capi.SQLITE_IOERR_SHORT_READ;
    } catch {
      return capi.SQLITE_IOERR;
    }
  };
  const answer = (pointer: number, value: number) => attempt(() => Boolean(wasm.poke32(pointer, value)));

  const io = Object.assign(new capi.sqlite3_io_methods(), { $iVersion: 1 });
  const layer = Object.assign(new capi.sqlite3_vfs(), { $iVersion: 1, $szOsFile: 8, $mxPathname: 64 });
  // Methods that share one function would share its WebAssembly signature too.
  vfs.installVfs({
    io: {
      struct: io,
      methods: {
        xRead: (file, buffer, bytes, offset) =>
          attempt(() => {
            const target = wasm.heap8u().subarray(buffer, buffer + bytes);
            const descriptor = descriptorOf(file);
            const read = descriptor === undefined ? 0 : readSync(descriptor, target, 0, bytes, offset);
            target.fill(0, read);
            return read === bytes;
          }),
        xFileSize: (file, size) =>
          attempt(() => {
            const descriptor = descriptorOf(file);
            return Boolean(wasm.poke64(size, BigInt(descriptor === undefined ? 0 : fstatSync(descriptor).size)));
          }),
        xClose: (file) => (names.delete(file), capi.SQLITE_OK),
        xCheckReservedLock: (_file, result) => answer(result, 0),
        xFileControl: () => capi.SQLITE_NOTFOUND,
        xDeviceCharacteristics: () => 0,
        xLock: () => capi.SQLITE_OK,
        xUnlock: () => capi.SQLITE_OK,
        xSync: () => capi.SQLITE_OK,
        xWrite: () => capi.SQLITE_READONLY,
        xTruncate: () => capi.SQLITE_READONLY,
      },
    },
    vfs: {
      struct: layer,
      name: VFS,
      methods: {
        xOpen: (_layer, name, file, _flags, openedAs) => {
          names.set(file, wasm.cstrToJs(name) ?? '');
          wasm.pokePtr(file, io.pointer);
          return openedAs ? answer(openedAs, capi.SQLITE_OPEN_READONLY) : capi.SQLITE_OK;
        },
        xAccess: (_layer, name, _flags, exists) =>
          answer(exists, Number(descriptors[wasm.cstrToJs(name) ?? ''] !== undefined)),
        xFullPathname: (_layer, name, room, full) => (wasm.cstrncpy(full, name, room), capi.SQLITE_OK),
        xDelete: () => capi.SQLITE_OK,
      },
    },
  });
}
