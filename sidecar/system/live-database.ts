import { closeSync, openSync, readSync } from 'node:fs';
import { WaymarkError, systemErrorCode } from '../protocol/errors';
import { statIfPresent } from './files';
import { type Connect, loadReadOnlySqlite, type ReadOnlyConnection, type SqliteRow } from './read-only-sqlite';

const MAX_ATTEMPTS = 20;
/** Where things are in SQLite's files, as offset and length. See sqlite.org/walformat.html. */
const LOG_HEADER = [0, 32] as const;
const LAST_COMMIT = [0, 48] as const;
const CHECKPOINT_BEGUN = [128, 4] as const;

let engine: Promise<Connect> | undefined;

/**
 * Reads an SQLite database that another program has open and is writing, without a lock and without holding that
 * program up. Commits only append to the log, so what a query sees stays whole until a checkpoint moves pages into the
 * main file or starts the log afresh. A query that one overlaps is run again.
 */
export class LiveDatabase {
  private open?: { connection: ReadOnlyConnection; checkpoint: string; commit: string };

  private constructor(
    readonly path: string,
    private readonly connect: Connect,
  ) {}

  static async at(path: string): Promise<LiveDatabase> {
    return new LiveDatabase(path, await (engine ??= loadReadOnlySqlite()));
  }

  /** Lets later queries see what has been committed by now, and returns the database's stamp. */
  catchUp(): string | undefined {
    const stamp = databaseStamp(this.path);
    if (this.open?.commit !== stamp) this.close();
    return stamp;
  }

  /** The rows as of one commit. Throws `bad-input` if SQLite cannot read the file or run the query. */
  all(sql: string, values?: (string | number)[]): SqliteRow[] {
    const { path } = this;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const checkpoint = checkpointStamp(path);
      if (this.open?.checkpoint !== checkpoint) this.close();
      try {
        this.open ??= { checkpoint, commit: databaseStamp(path) ?? '', connection: this.connect(path) };
        const rows = this.open.connection.all(sql, values);
        if (checkpointStamp(path) === checkpoint) return rows;
      } catch (error) {
        this.close();
        if (checkpointStamp(path) === checkpoint) throw systemErrorCode(error) ? error : this.unreadable(error);
      }
    }
    throw new WaymarkError('file-error', `${path} is being rewritten. Try again when its program is idle.`);
  }

  private close(): void {
    this.open?.connection.close();
    this.open = undefined;
  }

  private unreadable(error: unknown): WaymarkError {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/^.*result code \d+: /, '');
    const advice = 'It is damaged, or its program has changed its format.';
    return new WaymarkError('bad-input', `${this.path} cannot be read (${cause}). ${advice}`);
  }
}

/** Changes with every commit. Undefined when the database is gone. */
export function databaseStamp(path: string): string | undefined {
  const [main, log] = [statStamp(path), statStamp(`${path}-wal`)];
  return main && [main, log, log && bytesAt(`${path}-shm`, LAST_COMMIT)].join(' ');
}

/** Changes when pages that are already written may have. File times alone are too coarse for that. */
function checkpointStamp(path: string): string {
  return [statStamp(path), bytesAt(`${path}-wal`, LOG_HEADER), bytesAt(`${path}-shm`, CHECKPOINT_BEGUN)].join(' ');
}

function statStamp(path: string): string | undefined {
  const stat = statIfPresent(path);
  return stat && `${stat.size}:${stat.mtimeMs}:${stat.ino}`;
}

/** In hex. Empty if the file is missing, as these are whenever the owner has closed the database. */
function bytesAt(path: string, [offset, length]: readonly [number, number]): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const bytes = Buffer.alloc(length);
    return bytes.toString('hex', 0, readSync(descriptor, bytes, 0, length, offset));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
